"""Replaces names, paths and free text throughout a report."""
