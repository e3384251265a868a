"""Watch an HTCondor pool's logs, and see why jobs do not run."""

__version__ = "0.1.0"
