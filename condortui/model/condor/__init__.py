"""HTCondor's own things: ads, jobs, DAGs, config and codes."""
