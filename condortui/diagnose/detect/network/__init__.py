"""Rules for hosts that cannot reach or trust each other."""
