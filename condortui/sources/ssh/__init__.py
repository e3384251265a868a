"""Reading a host over SSH. Nothing is installed or written there."""
