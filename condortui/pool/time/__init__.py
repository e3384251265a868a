"""Each host's clock and zone, and the order of events across hosts."""
