"""How things stand, worked out from the pool. It writes no sentences."""
