"""Where names stand in a host's answers, and how to replace them so that the answer can still be read."""

import re
from dataclasses import replace

from condortui.answers.rows import printed_rows, rows
from condortui.answers.vitals import fair_share
from condortui.export.anonymize.anonymize_logs import PlacedNames
from condortui.export.anonymize.anonymize_text import TextAnonymizer
from condortui.model.answer import Question, Reply, UnreadableReply
from condortui.model.logs.address import machine_name, peer_name

# These hold HTCondor's own words, which must survive a host that is called `scheduler`.
_KEYWORD_COLUMNS = ("MyType", "State", "Activity", "SlotType", "SurplusPolicy")
_SLOT_COLUMNS = ("Machine", "RemoteHost", "LastRemoteHost")
_GRID_HOST = re.compile(r"(?<![\w./-])(?:\w+://)?(?P<host>[\w-]+(?:\.[\w-]+)+)")
_ESCAPED_SPACE = re.compile(r"\\(?P<character>.)")
_PROCESS = re.compile(
    r"^(?P<figures> *\d+ +\d+ +[\d:-]+ +\S{1,6} )?(?P<rest>.+)", re.MULTILINE
)  # Its state is no word.

_KNOB = re.compile(r"^(?P<knob>[\w.+]+) = (?P<value>.+)$", re.MULTILINE)
_KNOB_NAME = re.compile(r"^[\w.+-]+(?= =)", re.MULTILINE)  # A stand-in may bring it a dash, which it cannot have.
_QUOTA_KNOB = re.compile(r"GROUP_QUOTA_(?:DYNAMIC_)?(?!MAX_ALLOCATION_ROUNDS|ROUND_ROBIN_RATE)(?P<group>.+)")
_TITLE_KNOBS = ("COLLECTOR_NAME", "PRIVATE_NETWORK_NAME")
_DAEMON_KNOB = re.compile(r"DAEMON_LIST|(?:.*\.)?(?:SCHEDD|STARTD)_NAME|\w+_ARGS")
_HOST_KNOB = re.compile(r".*(?:_HOST|HOSTNAME|_SERVER|CCB_ADDRESS|FLOCK_TO|FLOCK_FROM)")
_ACCESS_KNOB = re.compile(r"(?:.*[._])?(?:HOST)?(?:ALLOW|DENY)_(?:READ|WRITE|DAEMON|ADMIN|NEGOT|ADVERT|CONFIG|OWNER).*")
_USER_KNOB = re.compile(r".*(?:_USERS?|CONDOR_ADMIN)")
_PLAIN_NAME = re.compile(r"(?!(?:true|false)$)\w[\w.-]*", re.IGNORECASE)
# In an expression, such as `Machine == "ep2"`. Inside an ad's string, the quotes are escaped.
_COMPARED = r'\b(?:{}) *(?:==|=\?=|!=|=!=|is|isnt) *\\?"(?P<name>[\w.@-]+)'
_COMPARED_MACHINE = re.compile(_COMPARED.format("Machine|Name"), re.IGNORECASE)
_COMPARED_USER = re.compile(_COMPARED.format("Owner|User|RemoteOwner|AcctGroupUser"), re.IGNORECASE)
_COMPARED_DOMAIN = re.compile(_COMPARED.format("UidDomain|FileSystemDomain"), re.IGNORECASE)


def names_in(reply: Reply) -> PlacedNames:
    names = PlacedNames(daemons=[reply.subject])
    if reply.question is Question.CONFIG:
        for found in _KNOB.finditer(reply.output):
            _note_knob(names, found["knob"].upper(), found["value"].strip())
    elif reply.columns:
        _note_ads(names, reply)
    names.machines += map(machine_name, _COMPARED_MACHINE.findall(reply.output))
    names.domains += _COMPARED_DOMAIN.findall(reply.output)
    names.users += map(_user_name, _COMPARED_USER.findall(reply.output))
    return replace(names, machines=_plain(names.machines), domains=_plain(names.domains), users=_plain(names.users))


def rewritten(reply: Reply, host: str, anonymizer: TextAnonymizer) -> Reply:
    hide = anonymizer.text
    if reply.columns:
        table = printed_rows(reply.output, len(reply.columns))
        output = "\n".join(_row(values, reply.columns, anonymizer) for values in table)
    elif reply.question is Question.CONFIG:
        output = _KNOB_NAME.sub(lambda knob: knob.group().replace("-", "_"), hide(reply.output))
    elif reply.question is Question.ERROR_FILE:
        output = ""  # It is all a user's own text.
    elif reply.question is Question.PROCESSES:
        output = _PROCESS.sub(lambda line: (line["figures"] or "") + hide(line["rest"]), reply.output)
    else:
        output = hide(reply.output)
    return replace(
        reply,
        host=host,
        command=hide(reply.command),
        output=output,
        error=hide(reply.error),
        subject=hide(reply.subject),
        columns=tuple(hide(one) if " " in one else one for one in reply.columns),  # Those have a clause or a name.
    )


def _note_ads(names: PlacedNames, reply: Reply) -> None:
    try:
        for row in rows(reply):
            names.machines += [machine_name(row.text(column) or "") for column in _SLOT_COLUMNS]
            schedd, _, _ = (row.text("GlobalJobId") or "").partition("#")
            names.machines.append(machine_name(schedd))
            _grid_type, _, services = (row.text("GridResource") or "").partition(" ")
            names.machines += _GRID_HOST.findall(services)
            names.users += [_user_name(row.text(column) or "") for column in ("Owner", "RemoteOwner")]
            names.groups += _plain([row.text("AcctGroup") or ""])
            if row.text("MyType") == "Accounting":
                share = fair_share(row)
                (names.groups if share.is_group else names.users).extend(_plain([share.user]))
    except UnreadableReply:
        return  # The rest is not ads. Its names are found as a log's are.


def _note_knob(names: PlacedNames, knob: str, value: str) -> None:
    words = re.findall(r"[^\s,]+", value)
    if knob == "GROUP_NAMES":
        names.groups += _plain(words)
    elif quota := _QUOTA_KNOB.fullmatch(knob):
        names.groups.append(quota["group"])
    elif _DAEMON_KNOB.fullmatch(knob):
        names.daemons += [word.partition("@")[0] for word in words]
    elif knob in _TITLE_KNOBS and value:
        names.titles.append(value)
    elif knob.endswith(("_DOMAIN", "_DOMAIN_NAME")):
        names.domains += words
    elif _HOST_KNOB.fullmatch(knob):
        for word in words:
            _note_place(names, word)
    elif _USER_KNOB.fullmatch(knob):
        names.users += map(_user_name, words)
    elif _ACCESS_KNOB.fullmatch(knob):
        for word in words:
            identity, _, place = word.rpartition("/")
            _note_place(names, place)
            if identity:
                names.users.append(_user_name(identity))


def _note_place(names: PlacedNames, word: str) -> None:
    """A host with or without a port, or a pattern such as `*.example.org`."""
    if "*" in word:
        _, _, domain = word.rpartition("*")
        names.domains.append(domain.removeprefix("."))
    elif "@" not in word:
        names.machines.append(peer_name(word) or "")


def _user_name(identity: str) -> str:
    user, _, _domain = identity.partition("@")
    return user


def _plain(names: list[str]) -> list[str]:
    """Each name once, without patterns, macros and numbers."""
    return [name for name in dict.fromkeys(names) if _PLAIN_NAME.fullmatch(name) and not name.isdigit()]


def _row(values: list[str], columns: tuple[str, ...], anonymizer: TextAnonymizer) -> str:
    if len(values) != len(columns):
        return anonymizer.text("\t".join(values))
    hidden = []
    for column, value in zip(columns, values, strict=True):
        if column in _KEYWORD_COLUMNS or value in ("undefined", "true", "false") or value.isdigit():
            hidden.append(value)
        elif value.startswith('"'):
            text = _ESCAPED_SPACE.sub(_as_a_space, value[1:].removesuffix('"')).replace("\n", " ")
            hidden.append(f'"{anonymizer.string_of(_attribute(column), text)}"')
        else:
            hidden.append(anonymizer.text(value))
    return "\t".join(hidden)


def _attribute(column: str) -> str:
    """An analysis has columns such as `slot Memory`, and others that hold expressions or lists of names."""
    kind, _, attribute = column.partition(" ")
    if kind in ("slot", "job"):
        return attribute
    if column == "FalseStart":
        return "Start"
    return "Requirements" if attribute or column.endswith("Names") else column


def _as_a_space(escape: re.Match[str]) -> str:
    """The `n` of an escaped newline would pass for the first letter of the name after it."""
    return " " if escape["character"] in "ntr" else escape.group()
