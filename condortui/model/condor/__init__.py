"""HTCondor's own things: ads, config, daemons and codes."""
