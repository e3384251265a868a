"""Hosts, their names, their answers and their slots."""
