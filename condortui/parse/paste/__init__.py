"""Repairs logs that were pasted or edited."""
