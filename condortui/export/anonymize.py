"""Replaces users, hosts, domains and addresses in the logs themselves, so every format and the diagnosis agree."""

import ipaddress
import re
from collections.abc import Iterator
from dataclasses import replace

from condortui.export.bundle import zone_of
from condortui.model.address import is_ip, is_loopback
from condortui.model.intake import Chunk, HostReport
from condortui.pool.pool import Pool
from condortui.views.hosts import shown_hosts

_NAME = r"[A-Za-z0-9_][\w.-]{0,200}"
_USERS = re.compile(
    r"(?:> for |as user |by user |[Oo]wner[ =:]+(?:is )?\"?|RRL for |negotiating for |[Uu]ser ?= ?\"?|/home\w*/"
    rf"|/[Uu]sers?/|\\Users\\)({_NAME})"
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
_IPV4 = re.compile(r"(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)|(?<=%[23][0cCdD])(?:\d{1,3}\.){3}\d{1,3}")
_IPV6 = re.compile(
    r"(?<![\w:])[0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{0,4}){2,7}(?![\w:])|(?<=\[)[0-9a-f]{1,4}(?:-[0-9a-f]{0,4}){2,7}(?=\])"
)
_SUBJECT = re.compile(r"(?<=CN=)[^/,\n\"')]+")
_WORD = re.compile(r"(?:%[0-9a-fA-F]{2})?[A-Za-z0-9][\w.-]*")
_HOME = re.compile(r"(/home\w*|/[Uu]sers?)/[^\s'\"),:;|]+")

# HTCondor's own words. A user or host that has one for a name is replaced only where it is plainly a name.
_VOCABULARY = frozenset(
    """condor root nobody unknown unauthenticated unmapped undefined password family parent child matchsession user
    submit-side execute-side submit execute master collector negotiator schedd startd starter shadow daemon job slot
    host localhost dedicatedscheduler gsi ssl none is at to for from in of on the and or not has with was failed
    failure error update address port policy state idle unclaimed claimed matched owner test log logs server client
    local tool admin node input output file stdin machine pool""".split()  # noqa: SIM905
)


class Anonymizer:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._users: dict[str, str] = {}
        self._hosts: dict[str, str] = {}
        self._domains: dict[str, str] = {}
        self._addresses: dict[str, str] = {}
        self._subjects: dict[str, str] = {}
        self._words: dict[str, str] = {}
        for name in sorted(pool.hosts):
            self._learn_host(name.partition(":")[0] if not is_ip(name) or "/" in name else name)
        for job in pool.jobs.by_id.values():
            self._learn_user(job.owner or "")
        for _, log in sorted(pool.raw.logs.items()):
            self._learn(log.text)
        self._learn(" ".join(host.report.error or "" for host in pool.hosts.values()))

    def deliveries(self) -> Iterator[Chunk | HostReport]:
        """The same logs, to be read again."""
        reports = []
        for host in shown_hosts(self._pool):
            report = host.report
            error = report.error and self.text(re.sub(r"(?<=refused for )\S+|/\S*/", "…", report.error))
            unreadable = {self.text(name): why for name, why in report.unreadable.items()}
            reports.append(
                replace(
                    report, host=self._host(host.name), error=error, zone=zone_of(host), unreadable=unreadable, notes=()
                )
            )
        yield from reports
        for (name, file), log in sorted(self._pool.raw.logs.items()):
            yield Chunk(self._host(name), self.text(file), self.text(log.text), log.written, final=True)

    def text(self, text: str) -> str:
        text = _SUBJECT.sub(lambda found: _numbered(self._subjects, found[0], "subject"), text)
        text = _HOME.sub(self._home, text)
        text = _WORD.sub(self._word, text)
        text = _IPV4.sub(self._address, text)
        return _IPV6.sub(self._address, text)

    def _host(self, name: str) -> str:
        head, colon, _ = name.partition(":/")
        new = self._hosts.get(head.lower()) or self.text(head)
        return f"{new}-{sorted(self._pool.hosts).index(name)}" if colon or "/" in name else new

    def _learn(self, text: str) -> None:
        for user, place in dict.fromkeys(_AT.findall(text)):
            if not re.fullmatch(r"(?:slot|vm|glidein)[\d_]*", user):
                self._learn_user(user)
            is_machine = re.match(r"slot|vm\d|glidein|Dedicated", user) or place.count(".") > 1
            self._learn_host(place) if is_machine else self._learn_domain(place)
        for user in dict.fromkeys(_USERS.findall(text)):
            self._learn_user(user)
        named = (name for name in _HOSTS.findall(text) if "." in name.strip("."))
        dotted = (name for name in _DOTTED.findall(text) if not name.endswith(_NOT_A_DOMAIN))
        for name in dict.fromkeys(
            (*named, *dotted, *_URL_HOST.findall(text), *re.findall(rf"access point ({_NAME})", text))
        ):
            self._learn_host(name)

    def _learn_user(self, name: str) -> None:
        name = name.strip(".")
        if name and name.lower() not in _VOCABULARY - {"admin", "test"} and not name.isdigit():
            _numbered(self._users, name, "user")

    def _learn_host(self, name: str) -> None:
        name = name.strip(".").lower()
        if name and not is_ip(name) and name != "localhost" and name not in self._domains:
            short, _, domain = name.partition(".")
            if "." not in domain and domain:
                return self._learn_domain(name)
            _numbered(self._hosts, short, "host")
            self._learn_domain(domain)
        return None

    def _learn_domain(self, name: str) -> None:
        name = name.strip(".").lower()
        if name and name not in _VOCABULARY and not is_ip(name):
            self._domains.setdefault(name, f"site{len(self._domains) + 1}.example")

    def _word(self, found: re.Match[str]) -> str:
        word = found[0]
        if word in self._users and (
            word not in _VOCABULARY or re.match(r"@|,? \(|\)", found.string[found.end() : found.end() + 3])
        ):
            return self._users[word]
        if (new := self._words.get(word)) is None:
            escape = word[:3] if word[0] == "%" else ""
            bare = word[len(escape) :].rstrip(".")
            new = self._words[word] = escape + self._replaced(bare) + word[len(escape) + len(bare) :]
        return new

    def _replaced(self, word: str) -> str:
        lower = word.lower()
        if lower in _VOCABULARY or (word[0].isdigit() and lower.replace(".", "").replace("-", "").isdigit()):
            return word
        if whole := self._users.get(word) or self._domains.get(lower) or self._hosts.get(lower):
            return whole
        short, _, domain = lower.partition(".")
        if domain in self._domains:
            return f"{_numbered(self._hosts, short, 'host')}.{self._domains[domain]}"
        # Names run together, as in the collector's `example.orgap1.example.org`, or inside a file's name.
        for domain in sorted(self._domains, key=len, reverse=True):
            if "." in domain and (at := lower.find(domain)) >= 0:
                before, after = word[:at], word[at + len(domain) :]
                head = f"{_numbered(self._hosts, before.lower().rstrip('.'), 'host')}." if before else ""
                return head + self._domains[domain] + (self._replaced(after) if after else "")
        pieces = re.split(r"([._-])", word)
        return "".join(
            p if p.lower() in _VOCABULARY else self._users.get(p) or self._hosts.get(p.lower(), p) for p in pieces
        )

    def _home(self, found: re.Match[str]) -> str:
        """The folders between the home and the file may name a project or a person."""
        user, *rest = found[0][len(found[1]) + 1 :].split("/")
        return "/".join(["/home", self._users.get(user, "user"), *["dir"] * (len(rest) > 1), *rest[-1:]])

    def _address(self, found: re.Match[str]) -> str:
        text = found[0]
        try:
            address = ipaddress.ip_address(text.replace("-", ":"))
        except ValueError:
            return text
        if is_loopback(str(address)) or address.is_unspecified:
            return text
        number = len(self._addresses) + 1
        fresh = ipaddress.ip_address("10.0.0.0" if address.version == 4 else "2001:db8:ffff::") + number
        new = self._addresses.setdefault(str(address), str(fresh))
        return new.replace(":", "-") if "-" in text else new


def _numbered(names: dict[str, str], name: str, noun: str) -> str:
    return names.setdefault(name, f"{noun}-{_letters(len(names))}")


def _letters(number: int) -> str:
    """Letters, since real hosts are called host1 and real users user1."""
    return (_letters(number // 26 - 1) if number >= 26 else "") + chr(ord("a") + number % 26)
