"""The slot board, and how much of the pool is in use."""
