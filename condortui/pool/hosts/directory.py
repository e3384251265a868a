"""Which host a name or an address means."""

from collections import defaultdict

from condortui.model.condor.ce import is_ce
from condortui.model.condor.local_daemons import schedd_id
from condortui.model.logs.address import Address, is_ip, is_loopback, short_name
from condortui.model.logs.blanks import is_blanked


class Directory:
    """Answers only when the logs agree: an address that two hosts claim names neither."""

    def __init__(self) -> None:
        self._watched: defaultdict[str, set[str]] = defaultdict(set)  # By short name.
        self._owners: defaultdict[str, set[str]] = defaultdict(set)  # By name or IP: the hosts whose banners give it.
        self._aliases: defaultdict[str, set[str]] = defaultdict(set)  # By IP: the names that peers give it.
        self._own_names: defaultdict[str, set[str]] = defaultdict(set)  # By host: the names and IPs in its banners.
        self._schedds: defaultdict[str, set[str]] = defaultdict(set)  # By host: the names of its other schedds.
        self._heard: set[Address] = set()
        self._answers: dict[str, str] = {}
        self._learned = False

    def watch(self, host: str) -> None:
        self._add(self._watched, short_name(host).lower(), host)

    def own(self, host: str, address: Address) -> None:
        """Learns an address that a host gives as its own."""
        for name in filter(None, (address.ip, address.alias, *address.others)):
            if not is_loopback(name) and not is_blanked(name):
                self._add(self._owners, name, host)
                self._add(self._own_names, host, name)

    def own_schedd(self, host: str, name: str) -> None:
        self._add(self._schedds, host, name)

    def hear(self, address: Address, name: str | None = None) -> None:
        """Learns an address that a host gives for a peer."""
        if name and not is_blanked(name):
            address = address._replace(alias=address.alias or name)
        if address.alias and not address.brokered and address not in self._heard:
            self._heard.add(address)
            for ip in (address.ip, *address.others):
                if not is_loopback(ip) and not is_blanked(ip):
                    self._add(self._aliases, ip, address.alias)

    def resolve(self, name: str) -> str:
        """A watched host's name, else the best name that the logs give. Only a second schedd keeps its `name@`."""
        try:
            return self._answers[name]
        except KeyError:
            answer = self._answers[name] = self._look_up(name)
            return answer

    def names_of(self, host: str) -> set[str]:
        return self._own_names.get(host, set())

    def known(self) -> set[str]:
        """Every watched host, and every peer that has been looked up."""
        return set(self._answers.values()).union(*self._watched.values())

    def refresh(self) -> bool:
        """Whether anything learned since the last call changes an answer already given."""
        if not self._learned:
            return False
        before, self._learned = self._answers, False
        self._answers = {name: self._look_up(name) for name in before}
        return self._answers != before

    @property
    def size(self) -> int:
        return max(len(self._answers), len(self._heard))

    def keep_only(self, hosts: set[str]) -> None:
        """Forgets every other peer. If one comes back, its next line teaches its address again."""
        aliases: defaultdict[str, set[str]] = defaultdict(set)
        for ip, names in self._aliases.items():
            if kept := {name for name in names if self.resolve(name) in hosts}:
                aliases[ip] = kept
        self._aliases = aliases
        self._answers = {name: answer for name, answer in self._answers.items() if answer in hosts}
        self._heard.clear()

    def _add(self, table: defaultdict[str, set[str]], key: str, value: str) -> None:
        if value not in table[key]:
            table[key].add(value)
            self._learned = True

    def _look_up(self, name: str) -> str:
        if name in self._watched.get(short_name(name).lower(), ()):
            return name
        daemon, _, machine = name.rpartition("@")
        host = self._look_up_host(machine)
        return schedd_id(host, daemon) if daemon in self._schedds.get(host, ()) else host

    def _look_up_host(self, name: str) -> str:
        if name in self._watched.get(short_name(name).lower(), ()):
            return name
        if owner := self._owner(name):
            return owner
        name = _only(self._aliases.get(name)) or name
        if owner := self._owner(name):
            return owner
        namesakes = self._watched.get(short_name(name).lower(), set())
        if name in namesakes:
            return name
        return _only({host for host in namesakes if self._may_be(host, name)}) or name

    def _owner(self, name: str) -> str | None:
        """A CE shares its host's addresses. Other hosts' logs nearly always mean the host's own HTCondor."""
        owners = self._owners.get(name, set())
        return _only({owner for owner in owners if not is_ce(owner)} or owners)

    def _may_be(self, host: str, name: str) -> bool:
        """Whether a host with the same short name may be the one meant: submit.a.org is not submit.b.org."""
        full_names = {own for own in (host, *self.names_of(host)) if "." in own and not is_ip(own)}
        return "." not in name or not full_names or name.lower() in map(str.lower, full_names)


def _only(names: set[str] | None) -> str | None:
    return next(iter(names)) if names and len(names) == 1 else None
