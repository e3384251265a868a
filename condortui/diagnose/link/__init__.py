"""Hangs each symptom beneath its cause."""
