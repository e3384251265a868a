"""Where bytes come from. Only this package has threads, and unmasked text never leaves it."""
