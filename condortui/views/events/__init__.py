"""The stream of events, and its filters."""
