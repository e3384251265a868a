"""Masks secrets as the bytes come in."""
