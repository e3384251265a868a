"""Where HTCondor writes the names of users, groups and hosts in its logs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_NAME = r"[A-Za-z0-9_][\w.-]{0,200}"


def _after(*places: str) -> tuple[re.Pattern[str], ...]:
    """A pattern for each place, because one that starts with fixed text is searched for far more quickly."""
    return tuple(re.compile(rf"{place}({_NAME})") for place in places)


_USERS = _after(
    r"> for (?!command |ccbid |target ccbid |shared port|updates\b)",
    "as user ",
    "by user ",
    r'wner(?<=[Oo]wner)(?: ?[=:]{1,2} ?| is |(?<=\b[Oo]wner) )"?',
    "RRL for ",
    "negotiating for ",
    'ser(?<=[Uu]ser) ?= ?"?',
    r"/home\w{0,20}/",
    "/[Uu]sers?/",
    r"\\Users\\",
    "accounting_group_user(?:: <| = )",
)
_GROUPS = _after(
    "Group (?=\\S{1,200} (?:- |is using its quota|with accept_surplus| allocated=))",
    "group= ",
    "subtree_usage at ",
    "quotas: (?:group|subtree) ",
    '(?:quota|specified) for group "?',
    "(?:ignoring|duplicate|undefined|ERROR:) group name ",
    "missing parent ",
    r'Group(?:(?<=AcctGroup)|(?<=(?:emote|ating|itter)Group)) ?=[=?!]{0,2} ?\\?"',
    "accounting_group(?:: <| = )",
)
_USUAL_GROUP = re.compile(r"(group_(?<![\w/]group_)(?!quota|names|accept|autoregroup|prio|sort|dynamic)\w{1,200})")
_SUBMITTERS = _after(r'AccountingGroup ?=[=?!]{0,2} ?\\?"')
# What follows these is a host, even if it has no dot.
_MACHINES = _after(
    "alias(?:=|%3[dD])",
    "access point ",
    r'Machine(?<!\wMachine) ?==? ?\\?"',
    'GlobalJobId(?: = "| \\( )',
    'machine is "',
)
_HOSTS = _after(
    "PrivNet=", '[Dd]omain = "', "trust domain ", "collector ", "CCB server ", '"< ', r"hostname \(?", "host:? "
)
_URL_HOSTS = _after(r"://(?:\*\*\*@)?")
_NETWORKS = _after("PrivNet(?:=|%3[dD])")
_IDENTIFIERS = re.compile(r"identifiers used for this host: (\S+)")
_POOL_NAME = re.compile(r"""CollectorAd {0,9}: [^"\n]{0,20}"< ([^@\n]{1,200})@""")

_AT = re.compile(rf"(?<![\w.-])({_NAME})@(?:({_NAME})@)?({_NAME})")  # In the middle is the name of a second startd.
_DOTTED = re.compile(
    r"(?:(?<![\w./\\-])|(?<=host/))(?:[A-Za-z0-9-]{1,63}\.){1,10}"
    r"(?:com|org|net|edu|gov|int|mil|io|info|cloud|local|localdomain|lan|internal|cluster|private|corp|test|[a-z]{2}"
    r"|COM|ORG|NET|EDU|GOV)(?![.(-]*+\w)"
)
_FILE_ENDINGS = (".so", ".sh", ".py", ".gz", ".xz", ".ad", ".cc", ".md", ".rc", ".db", "config.local")
_FILE_OR_COUNTRY = re.compile(r"[^.]*\.(?:pl|in)")  # With one dot, these are a script and its input.
SLOT = re.compile(r"(?:slot|vm|glidein|data|backfill)[\d_]*")
_BEFORE_A_MACHINE = re.compile(
    r"slot|(?:vm|data|backfill)\d|glidein|Dedicated"
)  # After these, `@` is followed by a host, not a domain.


@dataclass
class PlacedNames:
    """Names that only their place shows to be names: `ep7` or `carol` could be any word."""

    machines: list[str] = field(default_factory=list)
    domains: list[str] = field(default_factory=list)
    users: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    hosts_or_domains: list[str] = field(default_factory=list)  # Such as example.org, which may be either.
    daemons: list[str] = field(default_factory=list)  # Such as a second schedd's, which stands before an @.
    titles: list[str] = field(default_factory=list)  # Of a pool or a network. They may have spaces.


def names_in_log(text: str, words: list[str]) -> PlacedNames:
    """`words` has each piece of the text between spaces once. What needs no more context is looked for there."""
    names = PlacedNames(
        machines=list(_found(_MACHINES, text)),
        users=list(_found(_USERS, text)),
        groups=list(_found((*_GROUPS, _USUAL_GROUP), text)),
        hosts_or_domains=[name for name in _found(_HOSTS, text) if "." in name.strip(".")],
        titles=[*_POOL_NAME.findall(text), *_found(_NETWORKS, text)],
    )
    names.users += _found(_SUBMITTERS, text)
    for identifiers in dict.fromkeys(_IDENTIFIERS.findall(text)):
        names.machines += [name for name in identifiers.split(",") if re.fullmatch(_NAME, name)]
    for before, daemon, after in dict.fromkeys(_AT.findall(" ".join(word for word in words if "@" in word))):
        names.daemons.append(daemon)
        if not SLOT.fullmatch(before):
            names.users.append(before)
        if _BEFORE_A_MACHINE.match(before):
            names.machines.append(after)
        elif after.count(".") > 1:
            names.hosts_or_domains.append(after)
        else:
            names.domains.append(after)
    dotted = _DOTTED.findall(" ".join(word for word in words if "." in word))
    names.hosts_or_domains += [name for name in dotted if not _is_a_file(name)]
    names.hosts_or_domains += _found(_URL_HOSTS, text)
    return names


def _found(patterns: tuple[re.Pattern[str], ...], text: str) -> Iterator[str]:
    for pattern in patterns:
        yield from dict.fromkeys(pattern.findall(text))


def _is_a_file(name: str) -> bool:
    return name.endswith(_FILE_ENDINGS) or bool(_FILE_OR_COUNTRY.fullmatch(name))
