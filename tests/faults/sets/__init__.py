"""Each module is one set of faults, for the HTCondor that its VERSION names."""
