"""Turns what the rules found into words."""
