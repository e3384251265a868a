"""The pool as the logs describe it: hosts, clocks, slots, jobs and runs."""
