"""Runs the read-only commands on a host, and decides when."""
