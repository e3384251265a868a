"""Rules find signs of faults."""
