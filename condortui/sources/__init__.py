"""Where bytes come from. Unmasked text never leaves this package."""
