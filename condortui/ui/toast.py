"""A notification that cannot freeze the console."""

from textual.notifications import Notification

_SHORTEST = 0.5  # Seconds.


class SafeNotification(Notification):
    """Textual checks that one has not expired, and a moment later sets its toast's timer to `time_left`.

    If it has expired in between, that is negative, and such a timer never gives the event loop back.
    """

    @property
    def time_left(self) -> float:
        return max(_SHORTEST, super().time_left)

    @property
    def has_expired(self) -> bool:
        return super().time_left <= 0
