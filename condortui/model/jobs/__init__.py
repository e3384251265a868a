"""Jobs, their batches and DAGs, and how they end."""
