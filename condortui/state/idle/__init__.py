"""Why jobs are idle. `waits.py` gives the one answer for each group of them."""
