"""Rules for daemons and the hosts that they run on."""
