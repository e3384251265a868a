"""Rules for runs that fail."""
