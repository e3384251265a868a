"""The memory of a pool: one SQLite file, which the console, `watch` and live snapshots all write to."""
