"""Hosts and jobs as people read them: by a host's short name, wherever no other host shares it."""

from collections import Counter

from condortui.model.address import short_name
from condortui.pool.directory import Directory


class Names:
    def __init__(self, directory: Directory) -> None:
        self._directory = directory
        self._namesakes = Counter[str]()

    def refresh(self) -> None:
        """Takes in the hosts that the logs have named since the last call."""
        self._namesakes = Counter(short_name(name).lower() for name in self._directory.known())

    def host(self, name: str) -> str:
        short = short_name(name)
        return short if short and self._namesakes[short.lower()] <= 1 else name

    def job(self, job_id: str) -> str:
        schedd, _, number = job_id.rpartition("#")
        return f"{self.host(schedd)}#{number}" if schedd else number
