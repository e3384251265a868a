"""The journal's samples as plots."""
