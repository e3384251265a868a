"""Reads what HTCondor's tools and systemd print, when someone pastes it. `printed.py` has the list of readers."""
