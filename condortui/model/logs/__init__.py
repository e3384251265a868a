"""Logs, their records, and the names that stand in them."""
