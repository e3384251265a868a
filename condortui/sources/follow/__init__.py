"""Follows growing logs across their rotations."""
