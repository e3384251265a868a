"""Known problems: the file of silences, and what it means for a pool's findings."""
