"""Rules for jobs that do not get a slot."""
