"""Rows and filters, shared by the screen and the exports so that they cannot disagree."""
