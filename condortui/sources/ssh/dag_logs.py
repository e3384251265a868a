"""Which failed DAGs' logs are still to be asked for. Each is asked for once."""

from condortui.answers.dag_log import query_for
from condortui.answers.query import Query
from condortui.model.ads import JobAd

_AT_ONCE = 10


class DagLogs:
    def __init__(self) -> None:
        self._wanted: list[Query] = []
        self._seen: set[Query] = set()  # In the last history, which the next one overlaps.

    def note_history(self, ads: tuple[JobAd, ...]) -> None:
        """The history has the newest first, and those matter most."""
        queries = [query for query in map(query_for, ads) if query]
        fresh = [query for query in queries if query not in self._seen]
        self._wanted = [*fresh, *self._wanted][:_AT_ONCE]
        self._seen = set(queries)

    def take(self) -> list[Query]:
        wanted, self._wanted = self._wanted, []
        return wanted
