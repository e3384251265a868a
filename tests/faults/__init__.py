"""Faults that are caused once on a live pool, and then tested from their bundles. See docs/development/testing.md."""
