"""What every screen builds on, and the dialogs."""
