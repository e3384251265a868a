"""Replaces users, hosts, domains and addresses in the logs and answers, so every format and the diagnosis agree."""

import ipaddress
import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from string import ascii_lowercase
from typing import Any

from condortui.answers.reading import answer_to
from condortui.export.anonymize_answers import Names, names_in, rewritten
from condortui.export.bundle import replies_of, zone_of
from condortui.model.address import is_ip, is_loopback
from condortui.model.answer import Answer
from condortui.model.finding import Finding
from condortui.model.intake import Chunk, HostReport
from condortui.model.silence import Silence
from condortui.pool.host import Host
from condortui.pool.pool import Pool
from condortui.views.hosts import shown_hosts

_NAME = r"[A-Za-z0-9_][\w.-]{0,200}"

# Where HTCondor writes a user, a host or an address. Each pattern with a group captures the name.
_USERS = re.compile(
    r"(?:> for (?!command )|as user |by user |[Oo]wner[ =:]+(?:is )?\"?|RRL for |negotiating for |[Uu]ser ?= ?\"?"
    rf"|/home\w*/|/[Uu]sers?/|\\Users\\)({_NAME})"
)
_AT = re.compile(rf"(?<![\w.-])({_NAME})@({_NAME})")
_HOSTS = re.compile(
    r"(?:alias(?:=|%3[dD])|PrivNet=|machine is \"|[Dd]omain = \"|trust domain |access point |collector "
    rf"|CCB server |\"< |hostname \(?|host:? )({_NAME})"
)
_DOTTED = re.compile(
    r"(?<![\w./\\-])(?:[A-Za-z0-9-]{1,63}\.){1,10}(?:com|org|net|edu|gov|int|mil|io|local|lan|internal|test|[a-z]{2})(?![\w.(-]*\w)"
)
_NOT_A_DOMAIN = (".so", ".sh", ".py", ".pl", ".gz", ".xz", ".ad", ".cc", ".in", ".md", ".rc", ".db", "config.local")
_URL_HOST = re.compile(rf"://(?:\*\*\*@)?({_NAME})")
_ACCESS_POINT = re.compile(rf"access point ({_NAME})")
# The second form of each is how a sinful string spells it: after an escaped character, or with dashes.
_IPV4 = re.compile(r"(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)|(?<=%[23][0cCdD])(?:\d{1,3}\.){3}\d{1,3}")
_IPV6 = re.compile(
    r"(?<![\w:])[0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{0,4}){2,7}(?![\w:])|(?<=\[)[0-9a-f]{1,4}(?:-[0-9a-f]{0,4}){2,7}(?=\])"
)
_IPV4_PATTERN = re.compile(r"(?<![\w.])(?:\d{1,3}\.){1,3}\*")  # As in ALLOW_WRITE = 192.0.2.*
_SUBJECT = re.compile(r"(?<=CN=)[^/,\n\"')]+")  # Of a certificate.
_WORD = re.compile(r"(?P<escape>(?:%[0-9a-fA-F]{2})?)[A-Za-z0-9][\w.-]*")
_HOME = re.compile(r"(?:/home\w*|/[Uu]sers?)/(?P<inside>[^\s'\"),:;|]+)")
_SLOT = re.compile(r"(?:slot|vm|glidein)[\d_]*")
_BEFORE_A_MACHINE = re.compile(r"slot|vm\d|glidein|Dedicated")  # After these, `@` is followed by a host, not a domain.
_AFTER_A_USER = re.compile(r"@|,? \(|\)")
_LOGIN_OR_FOLDER = re.compile(r"(?<=refused for )\S+|/\S*/")  # In the reason why a host could not be read.
_FIRST_IPV4 = ipaddress.ip_address("10.0.0.0")
_FIRST_IPV6 = ipaddress.ip_address("2001:db8:ffff::")

# HTCondor's own words. A user or host that has one for a name is replaced only where it is plainly a name.
_VOCABULARY = frozenset(
    """condor root nobody unknown unauthenticated unmapped undefined password family parent child matchsession user
    submit-side execute-side submit execute master collector negotiator schedd startd starter shadow daemon job slot
    host localhost dedicatedscheduler gsi ssl none is at to for from in of on the and or not has with was failed
    failure error update address port policy state idle unclaimed claimed matched owner test log logs server client
    local tool admin node input output file stdin machine pool list""".split()  # noqa: SIM905
)
_NEVER_A_USER = _VOCABULARY - {"admin", "test"}


class Anonymizer:
    """First learns the names in all the logs, then replaces each the same way wherever it appears."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._users: dict[str, str] = {}
        self._hosts: dict[str, str] = {}
        self._domains: dict[str, str] = {}
        self._addresses: dict[str, str] = {}
        self._subjects: dict[str, str] = {}
        self._words: dict[str, str] = {}
        self._networks: dict[str, str] = {}
        self._machines: set[str] = set()  # Names that are surely a host's, though they may look like a domain.
        self._replies = [reply for host in shown_hosts(pool) for reply in replies_of(host)]
        answered = [names_in(reply) for reply in self._replies]
        self._machines.update(name.lower() for names in answered for name in names.machines)
        for name in sorted(pool.hosts):
            self._learn_host(_without_folder(name))
        for job in pool.jobs.by_id.values():
            self._learn_user(job.owner or "")
        for names in answered:
            self._learn_names(names)
        for _, log in sorted(pool.raw.logs.items()):
            self._learn(log.text)
        for reply in self._replies:
            self._learn(f"{reply.output}\n{reply.error}")
        self._learn(" ".join(host.report.error or "" for host in pool.hosts.values()))

    def deliveries(self) -> Iterator[Chunk | HostReport | Answer[Any]]:
        """The same logs and answers, to be read again."""
        yield from [self._report(host) for host in shown_hosts(self._pool)]
        for reply in self._replies:
            yield answer_to(rewritten(reply, self.host(reply.host), self.text))
        for (name, file), log in sorted(self._pool.raw.logs.items()):
            yield Chunk(self.host(name), self.text(file), self.text(log.text), log.written, final=True)

    def silences(self, anonymized: list[Finding]) -> list[Silence]:
        """The pool's silences, for the anonymized findings. Those have other ids, and a reason may name anyone."""
        silences = {
            _likeness(root, map(self.host, root.hosts)): root.silence
            for root in self._pool.findings
            if root.caused_by is None and root.silenced
        }
        return [
            Silence(root.id, silence.until, "the reason is hidden", hosts=root.hosts)
            for root in anonymized
            if root.caused_by is None and (silence := silences.get(_likeness(root, root.hosts)))
        ]

    def text(self, text: str) -> str:
        text = _SUBJECT.sub(lambda found: _numbered(self._subjects, found.group(), "subject"), text)
        text = _HOME.sub(self._home, text)
        text = _WORD.sub(self._word, text)
        text = _IPV4_PATTERN.sub(self._network, text)
        text = _IPV4.sub(self._address, text)
        return _IPV6.sub(self._address, text)

    def _report(self, host: Host) -> HostReport:
        report = host.report
        error = None
        if report.error:
            error = self.text(_LOGIN_OR_FOLDER.sub("…", report.error))
        unreadable = {self.text(name): why for name, why in report.unreadable.items()}
        name = self.host(host.name)
        transient = report.transient or self._pool.settings.is_transient(host.name)  # No glob fits its new name.
        zone = zone_of(host)
        return replace(report, host=name, error=error, zone=zone, unreadable=unreadable, notes=(), transient=transient)

    def host(self, name: str) -> str:
        """A source named with a folder gets a number in its place, so that two folders of one host stay apart."""
        machine, _, _ = name.partition(":/")
        new = self._hosts.get(machine.lower()) or self.text(machine)
        if "/" in name:
            return f"{new}-{sorted(self._pool.hosts).index(name)}"
        return new

    def _learn(self, text: str) -> None:
        for before, after in dict.fromkeys(_AT.findall(text)):
            if not _SLOT.fullmatch(before):
                self._learn_user(before)
            if _BEFORE_A_MACHINE.match(before) or after.count(".") > 1:
                self._learn_host(after)
            else:
                self._learn_domain(after)
        for user in dict.fromkeys(_USERS.findall(text)):
            self._learn_user(user)
        hosts = [name for name in _HOSTS.findall(text) if "." in name.strip(".")]
        hosts += [name for name in _DOTTED.findall(text) if not name.endswith(_NOT_A_DOMAIN)]
        hosts += _URL_HOST.findall(text)
        hosts += _ACCESS_POINT.findall(text)
        for name in dict.fromkeys(hosts):
            self._learn_host(name)

    def _learn_names(self, names: Names) -> None:
        for machine in names.machines:
            self._learn_host(machine)
        for domain in names.domains:
            self._learn_domain(domain)
        for user in names.users:
            self._learn_user(user)

    def _learn_user(self, name: str) -> None:
        name = name.strip(".")
        if name and name.lower() not in _NEVER_A_USER and not name.isdigit():
            _numbered(self._users, name, "user")

    def _learn_host(self, name: str) -> None:
        name = name.strip(".").lower()
        if not name or is_ip(name) or name == "localhost" or name in self._domains:
            return
        if name.count(".") == 1 and name not in self._machines:  # Such as example.org.
            self._learn_domain(name)
            return
        short, _, domain = name.partition(".")
        _numbered(self._hosts, short, "host")
        self._learn_domain(domain)

    def _learn_domain(self, name: str) -> None:
        name = name.strip(".").lower()
        if name and name not in _VOCABULARY and name not in self._machines and not is_ip(name):
            self._domains.setdefault(name, f"site{len(self._domains) + 1}.example")

    def _word(self, found: re.Match[str]) -> str:
        word = found.group()
        if word in self._users and (word not in _VOCABULARY or _AFTER_A_USER.match(found.string, found.end())):
            return self._users[word]
        if word not in self._words:
            escape = found["escape"]
            rest = word.removeprefix(escape)
            bare = rest.rstrip(".")
            full_stops = rest.removeprefix(bare)
            self._words[word] = escape + self._replaced(bare) + full_stops
        return self._words[word]

    def _replaced(self, word: str) -> str:
        lower = word.lower()
        if lower in _VOCABULARY or _is_number(word):
            return word
        if whole := self._users.get(word) or self._domains.get(lower) or self._hosts.get(lower):
            return whole
        short, _, domain = lower.partition(".")
        if domain in self._domains:
            return f"{_numbered(self._hosts, short, 'host')}.{self._domains[domain]}"
        for domain in sorted(self._domains, key=len, reverse=True):
            if "." in domain and domain in lower:
                return self._replaced_around(word, domain)
        return "".join(map(self._replaced_piece, re.split(r"([._-])", word)))

    def _replaced_around(self, word: str, domain: str) -> str:
        """For names that run together, as in the collector's `example.orgap1.example.org` or in a file's name."""
        start = word.lower().index(domain)
        before, after = word[:start], word[start + len(domain) :]
        new = self._domains[domain]
        if before:
            host = _numbered(self._hosts, before.lower().rstrip("."), "host")
            new = f"{host}.{new}"
        if after:
            new += self._replaced(after)
        return new

    def _replaced_piece(self, piece: str) -> str:
        if piece.lower() in _VOCABULARY:
            return piece
        return self._users.get(piece) or self._hosts.get(piece.lower(), piece)

    def _home(self, found: re.Match[str]) -> str:
        """The folders between the home and the file may name a project or a person, so they become `dir`."""
        user, *below = found["inside"].split("/")
        parts = ["/home", self._users.get(user, "user")]
        if len(below) > 1:
            parts.append("dir")
        if below:
            parts.append(below[-1])
        return "/".join(parts)

    def _network(self, found: re.Match[str]) -> str:
        return self._networks.setdefault(found.group(), f"10.255.{len(self._networks)}.*")

    def _address(self, found: re.Match[str]) -> str:
        text = found.group()
        try:
            address = ipaddress.ip_address(text.replace("-", ":"))
        except ValueError:
            return text
        if is_loopback(str(address)) or address.is_unspecified:
            return text
        first = _FIRST_IPV4 if isinstance(address, ipaddress.IPv4Address) else _FIRST_IPV6
        unused = first + len(self._addresses) + 1
        new = self._addresses.setdefault(str(address), str(unused))
        return new.replace(":", "-") if "-" in text else new


def _likeness(finding: Finding, hosts: Iterable[str]) -> Hashable:
    """What anonymizing leaves of a finding, with its hosts' new names."""
    return finding.kind, finding.count, finding.first_seen, finding.last_seen, len(finding.jobs), frozenset(hosts)


def _without_folder(source: str) -> str:
    """`ep1` of `ep1:/var/log/condor`. The colons of a bare IPv6 address are its own."""
    if is_ip(source) and "/" not in source:
        return source
    host, _, _ = source.partition(":")
    return host


def _is_number(word: str) -> bool:
    """Dates, versions and IPv4 addresses count."""
    return word[0].isdigit() and word.replace(".", "").replace("-", "").isdigit()


def _numbered(names: dict[str, str], name: str, noun: str) -> str:
    """The stand-in for a name, such as `host-c`. A new name gets the next one."""
    return names.setdefault(name, f"{noun}-{_letters(len(names))}")


def _letters(number: int) -> str:
    """a to z, then aa. Digits would not do, since real hosts are called host1 and real users user1."""
    rounds, place = divmod(number, len(ascii_lowercase))
    letter = ascii_lowercase[place]
    return _letters(rounds - 1) + letter if rounds else letter
