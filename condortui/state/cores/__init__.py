"""Where every core is."""
