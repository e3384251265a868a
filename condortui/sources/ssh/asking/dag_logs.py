"""Which failed DAGs' logs are still to be asked for. Each is asked for once, when the history first tells of it."""

from condortui.answers.dag_log import query_for
from condortui.answers.query import Query
from condortui.model.condor.ads import JobAd

_AT_ONCE = 10


class DagLogs:
    def __init__(self) -> None:
        self._wanted: list[Query] = []

    def note_history(self, ads: tuple[JobAd, ...], schedd_name: str) -> None:
        """The history has the newest first, and those matter most."""
        fresh = [query for ad in ads if (query := query_for(ad, schedd_name))]
        self._wanted = [*fresh, *self._wanted][:_AT_ONCE]

    def take(self) -> list[Query]:
        wanted, self._wanted = self._wanted, []
        return wanted
