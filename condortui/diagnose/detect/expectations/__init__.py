"""Faults that no line tells of: a measure of the pool is not what it should be, and stays so."""
