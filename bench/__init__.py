"""Benchmarks. docs/development/performance.md has the method and the current figures."""
