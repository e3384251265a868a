"""What a PERMISSION DENIED line means, and how to end it without letting a stranger in or locking others out."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Sign, Story
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.phrases import opening, sentences
from condortui.diagnose.tell.remedies import RECONFIG
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice, Command
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind
from condortui.model.words import brief, listed

_LEVEL_OF_COMMAND = {
    "UPDATE_STARTD_AD": "ADVERTISE_STARTD",
    "UPDATE_STARTD_AD_WITH_ACK": "ADVERTISE_STARTD",
    "UPDATE_SCHEDD_AD": "ADVERTISE_SCHEDD",
    "UPDATE_SUBMITTOR_AD": "ADVERTISE_SCHEDD",
    "UPDATE_MASTER_AD": "ADVERTISE_MASTER",
    "CCB_REGISTER": "DAEMON",
    "REQUEST_CLAIM": "DAEMON",
}
_LEVELS_IN_VERSION_6 = {"MATCH_INFO": "NEGOTIATOR", "NEGOTIATE": "NEGOTIATOR", "QUERY_STARTD_PVT_ADS": "NEGOTIATOR"}
_ADMIN_COMMANDS = ("DC_OFF", "DC_RECONFIG", "DAEMON", "RESTART", "DC_FETCH")
_BUSINESS = {"CLAIM": "claims", "UPDATE_": "updates", "QUERY": "queries", "NEGOTIATE": "negotiation"}
_ADMINS_LEVELS = ("ADMINISTRATOR", "CONFIG", "OWNER")
_USERS_LEVELS = ("READ", "WRITE", "ALLOW")
_DAEMONS_NAMES = ("condor", "condor_pool", "_condor")  # The last is its account on macOS.
_SAFE_IN_A_LIST = re.compile(r"[\w.@:-]+")  # No wildcard, separator or macro.
_IF_UNREAD = Advice("If the daemon has not read that yet, run ", RECONFIG, " there. ")
_HOST_LISTS_ENDED = (9,)  # From this version on, an address alone admits nobody by default.


class DeniedFor(StrEnum):
    CACHED = "cached"
    NOBODY_HAS_ACCESS = "nobody-has-access"
    IN_DENY_LIST = "in-deny-list"
    SETTINGS_DIFFER = "settings-differ"
    WRONG_METHOD = "wrong-method"
    TOKEN_TOO_NARROW = "token-too-narrow"
    NOT_IN_ALLOW_LIST = "not-in-allow-list"
    NOT_READ = "not-read"  # Only the client's log was read.
    TOLD_BY_A_COMMAND = "told-by-a-command"  # Only a tool's error was.


_AS_THE_DAEMON_SAYS = {
    "cached result": DeniedFor.CACHED,
    "denies all access": DeniedFor.NOBODY_HAS_ACCESS,
    "policy denies": DeniedFor.IN_DENY_LIST,
    "is required for this authorization": DeniedFor.SETTINGS_DIFFER,
    "is not valid for permission level": DeniedFor.WRONG_METHOD,
    "bounding set": DeniedFor.TOKEN_TOO_NARROW,
}


class Credential(StrEnum):
    KNOWN = "known"
    UNMAPPED = "unmapped"  # It has a credential that maps to no user.
    UNAUTHENTICATED = "unauthenticated"
    ADDRESS_ONLY = "address-only"  # Condor 6 judged peers by address.


@dataclass(frozen=True, slots=True)
class Denial:
    grounds: DeniedFor
    credential: Credential
    stops_work: bool
    is_right: bool = False  # The guard worked: the peer asked for more than its kind is meant to have.


@dataclass(kw_only=True, slots=True, eq=False)
class DeniedCommand(Sign[Denial]):
    daemon: str
    user: str
    level: str = ""
    command: str = ""
    address: str = ""


class _Explanation(NamedTuple):
    gist: str
    meaning: str
    advice: Advice
    knobs: tuple[str, ...] = ()


def grounds_of(event: Event) -> DeniedFor:
    if "via" in event.fields:
        return DeniedFor.SETTINGS_DIFFER
    if event.reason == "limited authorization":
        return DeniedFor.TOKEN_TOO_NARROW
    said = (grounds for words, grounds in _AS_THE_DAEMON_SAYS.items() if words in event.reason)
    return next(said, DeniedFor.NOT_IN_ALLOW_LIST)


def credential_of(event: Event) -> Credential:
    user = event.fields.get("user", "")
    if "peer" in event.fields and "level" not in event.fields and "DaemonCore:" in event.text:
        return Credential.ADDRESS_ONLY
    if not user or user.startswith(("unauthenticated", "unknown user", "CONDOR_ANONYMOUS_USER", "anonymous@")):
        return Credential.UNAUTHENTICATED
    return Credential.UNMAPPED if "@unmapped" in user else Credential.KNOWN


def level_of(event: Event) -> str:
    """Where the line does not give the level, as in Condor 6, it is looked up by command."""
    command = event.fields.get("command", "")
    if level := event.fields.get("level") or _LEVELS_IN_VERSION_6.get(command):
        return level
    if command in _LEVEL_OF_COMMAND and credential_of(event) is not Credential.ADDRESS_ONLY:
        return _LEVEL_OF_COMMAND[command]
    if command.startswith(_ADMIN_COMMANDS):
        return "ADMINISTRATOR"
    return "READ" if command.startswith("QUERY") or command == "QMGMT_CMD" else "WRITE"


def is_a_daemon(user: str) -> bool:
    return user.strip("<>").partition("@")[0] in _DAEMONS_NAMES


def is_rightly_refused(event: Event, scene: Scene) -> bool:
    """Whether someone other than a daemon gave an admin's command, or a user of the pool gave a daemon's."""
    level, name = level_of(event), event.fields.get("user", "").strip("<>").partition("@")[0]
    if level in _USERS_LEVELS or is_a_daemon(name):
        return False
    if level in _ADMINS_LEVELS:
        return True
    # A daemon that runs with a user's credential would log the refusal on its own host.
    peer = scene.peer(event, "peer")
    complains = bool(scene.faults.on(peer, Kind.DENIED_BY_PEER))
    return name in scene.owners and scene.has_log(peer, "master") and not complains


def denial_story(signs: list[DeniedCommand], scene: Scene) -> Story:
    who = Who(signs, scene)
    # A refused claim is what people notice, so it leads.
    lead = next((sign for sign in signs if sign.command == "REQUEST_CLAIM"), signs[0])
    servers, clients = who.hosts(scene.role(lead.daemon) if lead.daemon else "a peer"), who.peers("this host")
    refuses = f"{opening(servers)} {who.by_hosts('refuses', 'refuse')}"
    users = listed(sorted({sign.user for sign in signs if sign.user} - {"unknown user"}))
    if lead.key.grounds is DeniedFor.NOT_READ:
        log = (
            scene.look_in(lead.host, lead.daemon) if lead.daemon else "the log of the daemon that it called (not read)"
        )
        return Story(
            f"{refuses} {clients}, which it knows as {users}",
            f"The server did not authorize {users}. Its reason is in {log}.",
            f"Find PERMISSION DENIED in {log}. That line names the access level, and says which list refuses it.",
        )
    daemons = listed(sorted({sign.daemon for sign in signs}))
    commands = listed(sorted({sign.command for sign in signs if sign.command}), 4) or "a command"
    addresses = listed(sorted({sign.address for sign in signs if sign.address}), 8) or "a peer"
    as_users = f" ({users})" if users else ""
    refused = f"The {daemons} on {servers} refused {commands} from {addresses}{as_users}{who.times}."
    if lead.key.is_right:
        whose = "an admin's" if lead.level in _ADMINS_LEVELS else "a daemon's"
        return Story(
            f"{opening(servers)} refused {whose} command from {users or who.peers('a peer')}",
            f"{refused} That needs {lead.level} access, so nothing was changed.",
            "There is nothing to do. If it was not expected, ask who gave the command, and why.",
        )
    explanation = _explanation(lead, signs, servers, addresses, scene)
    return Story(
        f"{refuses} {_business(lead.command)} from {who.peers('a peer')}",
        sentences(refused, explanation.meaning),
        explanation.advice,
        why=explanation.gist,
        knobs=explanation.knobs,
    )


def _business(command: str) -> str:
    return next((noun for word, noun in _BUSINESS.items() if word in command), brief(command, 30) or "commands")


def _explanation(
    lead: DeniedCommand, signs: list[DeniedCommand], servers: str, addresses: str, scene: Scene
) -> _Explanation:
    level = lead.level
    levels = list(dict.fromkeys([level, *sorted(sign.level for sign in signs)]))
    then_reconfig = Advice(", then run ", RECONFIG, " there. ")
    match lead.key.grounds:
        case DeniedFor.IN_DENY_LIST:
            deciding = list(dict.fromkeys(_deciding_list("DENY", one, lead, scene) for one in levels))
            knobs = listed(deciding)
            denied = _denied(lead, deciding[0], scene) or addresses
            gist = f"{knobs} {'lists' if len(deciding) == 1 else 'list'} {denied}"
            meaning = "A DENY entry wins over any ALLOW entry."
            if all(_denies_nobody(sign.host, scene) for sign in signs):
                return _Explanation(
                    gist, meaning, Advice(f"The config of {servers} has no DENY list now. ", _IF_UNREAD)
                )
            return _Explanation(
                gist,
                meaning,
                Advice(
                    _if_meant(signs, addresses, level, scene),
                    f"remove the entry that matches it from {knobs} on {servers}",
                    then_reconfig,
                    _what_a_deny_list_keeps(lead),
                    where_set(deciding[0], lead.host, scene, lead.daemon),
                ),
                tuple(deciding),
            )
        case DeniedFor.SETTINGS_DIFFER | DeniedFor.WRONG_METHOD:
            is_method = lead.key.grounds is DeniedFor.WRONG_METHOD
            knob = f"SEC_{level}_AUTHENTICATION_METHODS" if is_method else f"the SEC_{level}_ and SEC_DEFAULT_ settings"
            return _Explanation(
                "their security settings differ",
                sentences(Who(signs, scene).quote("Its reason"), "The ALLOW lists are not at fault."),
                Advice(
                    f"Change the config of {addresses} to agree with {knob} on {servers}, then run ",
                    RECONFIG,
                    " on it.",
                ),
                (knob,) if is_method else (),
            )
        case DeniedFor.TOKEN_TOO_NARROW:
            meaning = "The peer did authenticate, but its token is limited to other levels."
            return _Explanation(f"its token lacks {listed(levels)}", meaning, new_token(listed(levels)))
        case DeniedFor.CACHED:
            return _Explanation(
                f"it has no {level} access",
                f"These lines repeat an earlier decision, whose reason is further back in {lead.evidence[0].log.file}.",
                Advice(f"Find the first denial of {addresses} there. It says which list refuses it."),
            )
    return _not_allowed(lead, signs, servers, addresses, scene)


def _if_meant(signs: list[DeniedCommand], addresses: str, level: str, scene: Scene) -> str:
    """The opening of a sentence that would let the peer in."""
    if all(_is_from_the_pool(sign, scene) for sign in signs):
        return f"If {addresses} should have {level} access, "
    return f"If {addresses} is not yours, leave it shut out. Only if it is, and should have {level} access, "


def _is_from_the_pool(sign: DeniedCommand, scene: Scene) -> bool:
    """Whether the admin gave us the peer's logs, or the collector has taken its ads."""
    return any(scene.has_log(peer, "master") or scene.roster.last_heard(peer) for peer in sign.peers)


def _deciding_list(family: str, level: str, lead: DeniedCommand, scene: Scene) -> str:
    """The knob that the daemon reads for a level. While an ADVERTISE_ list is not set, the DAEMON list stands in."""
    knob, config = f"{family}_{level}", scene.config(lead.host)
    if config is None or config.unreadable or not level.startswith("ADVERTISE_") or config.value(knob, lead.daemon):
        return knob
    return f"{family}_DAEMON" if config.value(f"{family}_DAEMON", lead.daemon) else knob


def _what_a_deny_list_keeps(lead: DeniedCommand) -> str:
    """An entry such as unauthenticated@* or 10.1.* shuts out more than this one peer."""
    if lead.key.credential in (Credential.UNAUTHENTICATED, Credential.UNMAPPED):
        return "Keep any entry that refuses all unauthenticated or unmapped peers: give this one a credential instead. "
    return "If that entry matches other peers too, narrow it instead. "


def new_token(level: str) -> Advice:
    """A token with only the missing level would lose the host the levels that it has now."""
    return Advice(
        "If the peer belongs in the pool, give it a new token with ",
        Command("condor_token_create", "-identity", "IDENTITY", "-authz", "LEVEL"),
        f". Give one -authz for {level}, and one for each level that its present token has.",
    )


def _not_allowed(
    lead: DeniedCommand, signs: list[DeniedCommand], servers: str, addresses: str, scene: Scene
) -> _Explanation:
    credential, level, version = lead.key.credential, lead.level, scene.version(lead.host)
    by_address = credential is Credential.ADDRESS_ONLY or (
        credential is Credential.UNAUTHENTICATED and version is not None and version < _HOST_LISTS_ENDED
    )
    if credential is Credential.UNAUTHENTICATED and not by_address:
        return _Explanation(
            "it did not authenticate",
            "The peer gave no credential, so it was right to refuse it.",
            Advice(
                f"If {addresses} is not yours, there is nothing to change. If it is, give it a token or another "
                "credential that this pool accepts. Leave the ALLOW lists as they are."
            ),
        )
    if credential is Credential.UNMAPPED:
        return _Explanation(
            "its credential maps to no user",
            "The peer authenticated, but no line of the map file matches its name.",
            Advice(
                f"If you know the peer, map its name to a user in CERTIFICATE_MAPFILE on {servers}, then run ",
                RECONFIG,
                " there.",
            ),
            ("CERTIFICATE_MAPFILE",),
        )
    family = "HOSTALLOW" if credential is Credential.ADDRESS_ONLY else "ALLOW"
    deciding = list(dict.fromkeys(_deciding_list(family, sign.level, lead, scene) for sign in (lead, *signs)))
    knobs, config = listed(deciding), scene.config(lead.host)
    is_known_to_be_set = config is not None and bool(config.value(deciding[0], lead.daemon))
    entries = listed(sorted({_entry(sign, by_address) for sign in signs}), 4)
    if lead.key.grounds is DeniedFor.NOBODY_HAS_ACCESS:
        gist, meaning = f"nobody has {level} access", f"DENY_{level} matches everyone, or {knobs} is not set."
    else:
        gist, meaning = f"it is not in {knobs}", f"No entry of {knobs} matches it."
    if "hostname size = 0" in lead.detail:
        meaning += " Reverse DNS gave no name for it, so only an IP address can match."
    setting = where_set(deciding[0], lead.host, scene, None if credential is Credential.ADDRESS_ONLY else lead.daemon)
    are_listed = all(_is_listed(sign, family, by_address, scene) for sign in signs)
    if are_listed and lead.key.grounds is DeniedFor.NOT_IN_ALLOW_LIST:
        return _Explanation(gist, meaning, Advice(f"{knobs} on {servers} already has {entries}. ", _IF_UNREAD, setting))
    return _Explanation(
        gist,
        meaning,
        Advice(
            _if_meant(signs, addresses, level, scene),
            f"append {entries} to {knobs} on {servers} and keep the other entries, then run ",
            RECONFIG,
            " there. ",
            "" if is_known_to_be_set else _fallback(level, version),
            f"DENY_{level} must not be * either. " if lead.key.grounds is DeniedFor.NOBODY_HAS_ACCESS else "",
            setting,
            _line_that_appends(deciding, signs, lead, scene),
        ),
        (*deciding, f"DENY_{level}") if lead.key.grounds is DeniedFor.NOBODY_HAS_ACCESS else tuple(deciding),
    )


def _is_listed(sign: DeniedCommand, family: str, by_address: bool, scene: Scene) -> bool:
    """Whether the files have the entry that we would advise."""
    config, knob = scene.config(sign.host), _deciding_list(family, sign.level, sign, scene)
    return config is not None and _entry(sign, by_address) in config.words(knob, sign.daemon)


def _denies_nobody(host: str | None, scene: Scene) -> bool:
    config = scene.config(host)
    if config is None or config.fault or config.unreadable:
        return False
    return not any("DENY_" in setting.knob.upper() and setting.value for setting in config.set_in_files())


def _denied(lead: DeniedCommand, knob: str, scene: Scene) -> str:
    """The user, if that is whom the list names. The daemon blames the address whichever part of an entry matched."""
    config, name = scene.config(lead.host), lead.user.partition("@")[0]
    entries = config.words(knob, lead.daemon) if config else []
    return lead.user if any(entry.startswith(f"{name}@") for entry in entries) else ""


def _line_that_appends(knobs: list[str], signs: list[DeniedCommand], lead: DeniedCommand, scene: Scene) -> str:
    """A stock list comes from a `use` line, which has no entries to append to. A plain new line would replace them."""
    config = scene.config(lead.host)
    setting = config.get(knobs[0], lead.daemon) if config else None
    if setting is None or not setting.file or len(knobs) > 1 or lead.key.credential is not Credential.KNOWN:
        return ""
    is_for_its_kind = is_a_daemon(lead.user) or lead.level in _USERS_LEVELS
    if lead.level in _ADMINS_LEVELS or not is_for_its_kind or not _is_from_the_pool(lead, scene):
        return ""  # A line that is ready to paste is pasted without thought.
    peers = {(sign.user, sign.address) for sign in signs}
    if len(peers) > 1 or not all(map(_SAFE_IN_A_LIST.fullmatch, (lead.user, lead.address))):
        return ""
    return f" To append, end that file with the line: {setting.knob} = $({setting.knob}) {lead.user}/{lead.address}"


def _entry(sign: DeniedCommand, by_address: bool) -> str:
    """The narrowest entry that admits this peer. A name that could admit more is not repeated."""
    if not _SAFE_IN_A_LIST.fullmatch(sign.address):
        return "its address"
    if by_address:
        return sign.address
    return f"{sign.user}/{sign.address}" if _SAFE_IN_A_LIST.fullmatch(sign.user) else "its identity"


def _fallback(level: str, version: tuple[int, ...] | None) -> str:
    """Setting a list that is unset now would shut out everyone whom the list behind it admits."""
    if level.startswith("ADVERTISE_"):
        return "If that list is not set, ALLOW_DAEMON decides: append it there, or every other host is locked out. "
    if level == "DAEMON" and version and version < _HOST_LISTS_ENDED:
        return "If that list is not set, this version uses ALLOW_WRITE: append it there. "
    return ""
