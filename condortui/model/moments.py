"""How close two times must be to count as one moment, in seconds.

Stamps and the ages of processes are whole seconds, and no two hosts' clocks are quite together.
"""

ONE_STAMP = 0.5
"""Added to a time, this takes in everything with the same stamp."""

ONE_MESSAGE = 1
"""Between two lines of one log that word the same fault differently."""

ONE_MOMENT = 2
"""Times this close prove nothing about what came first, in one log or in two."""

ONE_RUN = 3
"""Between the start or the end of one run in two logs."""

ONE_EVENT = 5
"""Between two daemons' reports of one hold, one failed claim or one starter's death."""

ONE_DEATH = 10
"""Between the first and the last witness of a daemon's death, of which the kernel may be one."""
