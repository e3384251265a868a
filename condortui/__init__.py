"""Watch an HTCondor pool's logs, and see why jobs do not run."""

import logging

__version__ = "0.1.0"

# With no handler, a logged error would be printed over the console. --debug-log adds the one that writes.
logging.getLogger(__name__).addHandler(logging.NullHandler())
