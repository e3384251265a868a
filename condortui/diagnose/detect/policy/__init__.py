"""Rules for jobs that a policy or a person stopped."""
