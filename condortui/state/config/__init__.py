"""What is new, odd, unsafe or not yet in force in a host's config."""
