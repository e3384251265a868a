"""The made-up name for each real one, and the replacing of the names in one word."""

import re
from collections.abc import Iterable, Iterator
from string import ascii_lowercase

from condortui.export.anonymize.anonymize_logs import SLOT, PlacedNames
from condortui.export.anonymize.vocabulary import is_own, shape_of
from condortui.model.logs.address import is_ip

# A stand-in is put between these while its text is worked on. Text that has come in has no control characters.
KEEP, END_OF_KEPT = "\x02", "\x03"
KEPT = f"{KEEP}[^{END_OF_KEPT}]*{END_OF_KEPT}"

_SEPARATOR = re.compile(r"([._-])")
_AN_ATTRIBUTE = re.compile(r"(?:[A-Z][a-z]+){2,}")
_MOST_PIECES = 15  # Of one name, with its separators: `gpu-node-01` has five.
_LONGEST_DOMAIN = 253

# HTCondor's own words. A user or host that has one for a name is replaced only where it is plainly a name.
_VOCABULARY = frozenset(
    """condor root nobody unknown unauthenticated unmapped undefined password family parent child matchsession user
    submit-side execute-side submit execute master collector negotiator schedd startd starter shadow daemon job slot
    host localhost dedicatedscheduler gsi ssl none is at to for from in of on the and or not has with was failed
    failure error update address port policy state idle unclaimed claimed matched owner test log logs server client
    local tool admin node input output file stdin machine pool list true false negotiator-side
    condor_pool""".split()  # noqa: SIM905
)
_NEVER_A_USER = _VOCABULARY - {"admin", "test"}


class StandIns:
    def __init__(self) -> None:
        self.users: dict[str, str] = {}
        self._kinds_of_user: dict[str, str] = {}
        self.hosts: dict[str, str] = {}
        self._groups: dict[str, str] = {}  # By each level of a group's name, so that `a.b` stays below `a`.
        self._domains: dict[str, str] = {}
        self._domain_lengths: list[int] = []  # The longest first.
        self._machines: set[str] = set()  # Names that are surely a host's, though they may look like a domain.

    def learn(self, found: list[PlacedNames], words: Iterable[str]) -> None:
        """`words` are all that will be replaced. A host's full name among them gives its short one away."""
        self._machines.update(name.lower() for names in found for name in names.machines)
        for names in found:
            for group in names.groups:
                self._learn_group(group)
        users = dict.fromkeys(user for names in found for user in names.users)
        submitters = {user for user in users if "." in user and user.lower().partition(".")[0] in self._groups}
        for names in found:
            for domain in names.domains:
                self._learn_domain(domain)
            for host in (*names.machines, *names.hosts_or_domains):
                if host not in submitters:  # The collector writes `group.user` where it writes hosts.
                    self._learn_host(host)
        daemons = {name.lower() for names in found for name in names.daemons}
        for user in users:
            if user.lower() not in daemons:  # `schedd2@ap1` looks like a user.
                self._learn_user(user)
        self._domain_lengths = sorted({len(domain) for domain in self._domains if "." in domain}, reverse=True)
        for word in words:
            self.replaced(word)

    def users_in_vocabulary(self) -> list[str]:
        return [user for user in self.users if user.lower() in _VOCABULARY]

    def replaced(self, word: str) -> str:
        """A word is letters, digits, dots, dashes and underscores. Each stand-in comes marked as `kept`."""
        lower = word.lower()
        if not word or lower in _VOCABULARY or _is_number(word):
            return word
        if whole := self._of_name(word) or self._domains.get(lower):
            return kept(whole)
        short, _, domain = lower.partition(".")
        if domain in self._domains and short not in self._groups:
            return kept(f"{numbered(self.hosts, short, 'host-')}.{self._domains[domain]}")
        if not domain or len(lower) != len(word):
            return self._replaced_pieces(word)
        # Names may run together, as in the collector's `example.orgap1.example.org` or in a file's name.
        parts, position = [], 0
        for start, end in self._domains_in(lower):
            if before := lower[position:start].rstrip("."):
                parts.append(kept(numbered(self.hosts, before, "host-")) + ".")
            parts.append(kept(self._domains[lower[start:end]]))
            position = end
        return "".join(parts) + self._replaced_pieces(word[position:])

    def _domains_in(self, word: str) -> Iterator[tuple[int, int]]:
        """The cost does not grow with the number of domains, only with how many lengths they have."""
        start = 0
        while start < len(word):
            ends = (start + length for length in self._domain_lengths if start + length <= len(word))
            if end := next((end for end in ends if word[start:end] in self._domains), None):
                yield start, end
            start = end or start + 1

    def _replaced_pieces(self, word: str) -> str:
        """In `GROUP_QUOTA_group_physics` or `node-12.log`, a name is some of the pieces. The longest name wins."""
        pieces = _SEPARATOR.split(word)
        parts, start = [], 0
        while start < len(pieces):
            for end in range(min(len(pieces), start + _MOST_PIECES), start, -2):
                if stand_in := self._of_name("".join(pieces[start:end])):
                    break
            parts += [kept(stand_in) if stand_in else pieces[start], *pieces[end : end + 1]]
            start = end + 1
        return "".join(parts)

    def _of_name(self, name: str) -> str | None:
        lower = name.lower()
        if lower in _VOCABULARY or _is_number(name):
            return None
        return self.users.get(name) or self._groups.get(lower) or self.hosts.get(lower)

    def _learn_group(self, name: str) -> None:
        for level in name.lower().split("."):
            if level and level not in _VOCABULARY and level not in self._groups:
                numbered(self._groups, level, "group_")  # A knob's name may hold it, and cannot hold a dash.

    def _learn_user(self, name: str) -> None:
        """A submitter's name may start with its accounting group."""
        name = name.strip(".")
        groups, _, last = name.rpartition(".")
        if groups.lower().partition(".")[0] in self._groups:
            self._learn_group(groups)
            name = last
        lower = name.lower()
        is_group_or_host = lower in self._groups or lower.partition(".")[2] in self._domains
        is_htcondors = lower in _NEVER_A_USER or (_AN_ATTRIBUTE.fullmatch(name) and is_own(name))
        if name and name not in self.users and not (is_htcondors or name.isdigit() or is_group_or_host):
            # Accounts such as slot users differ only in digits, and their faults are told as one.
            number = str(len(self.users) + 1) if any(map(str.isdigit, name)) else ""
            self.users[name] = numbered(self._kinds_of_user, shape_of(name) if number else name, "user-") + number

    def _learn_host(self, name: str) -> None:
        name = name.strip(".").lower()
        if not name or is_ip(name) or name == "localhost" or SLOT.fullmatch(name) or name in self._domains:
            return
        if name.count(".") == 1 and name not in self._machines:  # Such as example.org.
            self._learn_domain(name)
            return
        short, _, domain = name.partition(".")
        numbered(self.hosts, short, "host-")
        self._learn_domain(domain)

    def _learn_domain(self, name: str) -> None:
        name = name.strip(".").lower()[-_LONGEST_DOMAIN:]
        if name and name not in _VOCABULARY and name not in self._machines and not is_ip(name):
            self._domains.setdefault(name, f"site{len(self._domains) + 1}.example")


def kept(stand_in: str) -> str:
    return f"{KEEP}{stand_in}{END_OF_KEPT}"


def numbered(names: dict[str, str], name: str, prefix: str) -> str:
    """The stand-in for a name, such as `host-c`. A new name gets the next one."""
    if name not in names:
        names[name] = prefix + _letters(len(names))
    return names[name]


def _letters(number: int) -> str:
    """a to z, then aa. Digits would not do, since real hosts are called host1 and real users user1."""
    rounds, place = divmod(number, len(ascii_lowercase))
    letter = ascii_lowercase[place]
    return _letters(rounds - 1) + letter if rounds else letter


def _is_number(word: str) -> bool:
    """Dates, versions and IPv4 addresses count."""
    return word.replace(".", "").replace("-", "").isdigit()
