"""Hosts and jobs as people read them: by a host's short name, wherever that cannot mean another host."""

from collections import Counter
from collections.abc import Mapping

from condortui.model.condor.ce import is_ce, machine_of_ce
from condortui.model.logs.address import is_ip, short_name
from condortui.pool.hosts.directory import Directory
from condortui.pool.hosts.host import Host


class Names:
    def __init__(self, directory: Directory, hosts: Mapping[str, Host]) -> None:
        self._directory, self._hosts = directory, hosts
        self._namesakes = Counter[str]()
        self._home_domains: set[str] = set()
        self._any_host_is_named = False

    def refresh(self) -> None:
        """Takes in the hosts that the logs have named since the last call."""
        self._namesakes = Counter(short_name(name).lower() for name in self._directory.known())
        named = [name for name, host in self._hosts.items() if host.report.named]
        self._any_host_is_named = bool(named)
        own_names = (own for name in named for own in (name, *self._directory.names_of(name)))
        self._home_domains = {_domain(own) for own in own_names} - {""}

    def host(self, name: str) -> str:
        if is_ce(name):
            machine = machine_of_ce(name)
            return f"{self.host(machine)}'s CE" if machine else "the CE"
        short = short_name(name)
        is_unique = bool(short) and self._namesakes[short.lower()] <= 1
        return short if is_unique and self._is_of_this_pool(name) else name

    def job(self, job_id: str) -> str:
        schedd, _, number = job_id.rpartition("#")
        if is_ce(schedd):
            return job_id
        is_a_file = schedd in self._hosts and not self._hosts[schedd].report.named
        return f"{self.host(schedd)}#{number}" if schedd and not is_a_file else number

    def _is_of_this_pool(self, name: str) -> bool:
        """A host at another site keeps its whole name, because the domain is what tells the reader where it is."""
        return _domain(name) in self._home_domains if self._home_domains else self._any_host_is_named


def _domain(name: str) -> str:
    return "" if is_ip(name) else name.partition(".")[2].lower()
