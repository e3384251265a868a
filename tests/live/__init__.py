"""A real six-host HTCondor pool, and the tests that run against it. See docs/development/testing.md."""
