"""The work in the pool, by batch and by user: how it fares, what it is due, and what it really uses."""
