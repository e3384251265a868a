"""Tells of problems as they open and are resolved: for `condortui watch`, and for the `on_problem` command."""
