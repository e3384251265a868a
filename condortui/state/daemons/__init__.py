"""When each daemon ran, and why it does not."""
