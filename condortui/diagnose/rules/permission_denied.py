import re
import shlex
from collections.abc import Iterator

from condortui.diagnose.phrases import hosts_of, names, times
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.model.address import peer_name
from condortui.model.event import Event
from condortui.model.kinds import Kind, Severity
from condortui.model.words import brief, listed
from condortui.pool.faults import Burst

_LEVELS_IN_6 = {"MATCH_INFO": "NEGOTIATOR", "NEGOTIATE": "NEGOTIATOR", "QUERY_STARTD_PVT_ADS": "NEGOTIATOR"}
_STOPS_WORK = re.compile(r"CLAIM|ALIVE|UPDATE_|NEGOTIATE|MATCH|PVT_ADS|QMGMT_WRITE|NOP_WRITE|FILETRANS|CCB_|RESCHEDULE")
_SORTS = (
    ("cached", "cached result"),
    ("everyone", "denies all access"),
    ("deny", "policy denies"),
    ("policy", "is required for this authorization"),
    ("method", "is not valid for permission level"),
    ("token", "bounding set"),
)


class PermissionDenied(Rule):
    """A daemon's authorization refused a peer. Not a file's "Permission denied".

    A "cached result" denial takes its reason from the first one. Refused queries are warnings.
    """

    kind = "permission-denied"
    symptom = "denial", "denials"

    def of_pool(self, scene: Scene) -> Iterator[Sign]:
        bursts = sorted(scene.faults.of(Kind.PERMISSION_DENIED), key=lambda burst: burst.first.seq)
        firsts: dict[tuple[object, ...], Event] = {}
        for burst in bursts:
            event = burst.first
            whose = event.log, peer_name(event.fields.get("peer", "")), _level(event)
            if _level(event) == "READ" and scene.peer(event, "peer") == event.log.host:
                continue  # A query from the host itself may be our own.
            if _sort(event) != "cached":
                firsts[whose] = event
            yield self._refusal(burst, firsts.get(whose, event), scene)
        refusers = {burst.first.log.host for burst in bursts}
        for burst in scene.faults.of(Kind.DENIED_BY_PEER):
            yield from self._refused(burst, refusers, scene)

    def _refusal(self, burst: Burst, told: Event, scene: Scene) -> Sign:
        event, host = burst.first, burst.first.log.host
        peer, command = scene.peer(event, "peer"), event.fields.get("command") or event.fields.get("what", "")
        stops_work = bool(_STOPS_WORK.search(command)) or (_level(event) == "WRITE" and event.log.daemon == "schedd")
        stops_work = stops_work or not command
        facts = {"sort": _sort(told), "level": _level(event), "command": command, "daemon": event.log.daemon}
        facts |= {"address": peer_name(event.fields.get("peer", "")) or "", "user": event.fields.get("user", "")}
        # One bad line of config, pushed to every execute host, is one incident.
        where = "execute hosts" if scene.has_log(host, "startd") else host
        return Sign(
            (where, facts["sort"], stops_work),
            [told, *burst.evidence] if told is not event else burst.evidence,
            Severity.ERROR if stops_work else Severity.WARNING,
            host,
            [peer] if peer else [],
            count=burst.count,
            detail=told.reason,
            facts=facts,
            explains=[("refused", host, peer), ("refuses", host, event.log.daemon), ("shut out", peer)] * stops_work,
            before=5,
            first=scene.time(burst.first),
        )

    def _refused(self, burst: Burst, refusers: set[str], scene: Scene) -> Iterator[Sign]:
        """The client's side, where the server's log does not tell it better."""
        event, client = burst.first, burst.first.log.host
        beside = burst.near(Kind.COLLECTOR_UNREACHABLE, Kind.CLAIM_FAILED, Kind.ACTIVATION_FAILED)
        servers = {scene.peer(other, "server", "startd"): other for other in beside}
        for count, (server, other) in enumerate(servers.items() or [(None, event)]):
            if server in refusers or (server is None and refusers):
                continue
            daemon = "collector" if other.kind is Kind.COLLECTOR_UNREACHABLE else "startd" if server else ""
            facts = {"sort": "unseen", "daemon": daemon, "user": event.fields["user"], "level": "", "command": ""}
            yield Sign(
                ("unseen", daemon),
                [*burst.evidence, other],
                host=server,
                peers=[client],
                facts=facts,
                count=0 if count else burst.count,
                explains=[("refused", server, client), ("shut out", client)],
            )

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        sign = next((sign for sign in signs if sign.facts["command"] == "REQUEST_CLAIM"), signs[0])
        servers, daemon = hosts_of(signs, "a peer"), sign.facts["daemon"]
        clients = names((peer for other in signs for peer in other.peers), "a peer")
        verb = "refuse" if len({other.host for other in signs}) > 1 else "refuses"
        if sign.facts["sort"] == "unseen":
            where = scene.look_in(sign.host, daemon) if daemon else "the log of the daemon that it called (not read)"
            return Story(
                f"{servers} {verb} {clients}, which authenticated as {sign.facts['user']}",
                f"The server accepted the identity {sign.facts['user']} and did not authorize it. Its reason "
                f"is in {where}.",
                f"Find PERMISSION DENIED in {where}: it names the access level. Add {sign.facts['user']} to that "
                "ALLOW list there, then run `condor_reconfig`.",
            )
        addresses = listed(sorted({other.facts["address"] for other in signs if other.facts.get("address")}), 8)
        commands = listed(sorted({other.facts["command"] for other in signs} - {""}), 4) or "a command"
        brief_reason, reason, advice = _explain(sign, signs, addresses or "the peer", servers, scene)
        return Story(
            f"{servers} {verb} {_business(sign)} from {clients}: {brief_reason}",
            f"The {daemon} on {servers} refused {commands} from {addresses or clients}"
            f"{_as_user(sign)}{times(signs)}. {reason}",
            advice,
        )

    def mended(self, sign: Sign, scene: Scene) -> bool:
        command = sign.facts["command"]
        ad = re.match(r"UPDATE_(STARTD|SCHEDD|MASTER)", command)
        what = ad[1].lower() if ad else "run" if sign.facts["daemon"] == "startd" else ""
        if command == "MATCH_INFO":
            return scene.ran_well(sign.host, sign.last)
        return any(scene.talked_since(sign.host, peer, sign.last, what) for peer in sign.peers)


def _sort(event: Event) -> str:
    if "via" in event.fields:
        return "policy"
    return next((sort for sort, words in _SORTS if words in event.reason), "allow")


def _level(event: Event) -> str:
    """Condor 6 does not give the level, so it is looked up by command."""
    command = event.fields.get("command", "")
    guess = "READ" if command.startswith("QUERY") or command == "QMGMT_CMD" else "WRITE"
    admin = command.startswith(("DC_OFF", "DC_RECONFIG", "DAEMON", "RESTART", "DC_FETCH"))
    return event.fields.get("level") or _LEVELS_IN_6.get(command) or ("ADMINISTRATOR" if admin else guess)


def _business(sign: Sign) -> str:
    command = sign.facts["command"]
    sorts = (("CLAIM", "claims"), ("UPDATE_", "updates"), ("QUERY", "queries"), ("NEGOTIATE", "negotiation"))
    return next((noun for word, noun in sorts if word in command), brief(command, 30) or "commands")


def _as_user(sign: Sign) -> str:
    user = sign.facts["user"]
    return f", as {user}" if user and user != "unknown user" else ""


def _explain(sign: Sign, signs: list[Sign], addresses: str, servers: str, scene: Scene) -> tuple[str, str, str]:
    """The reason in a few words, in full, and what to do."""
    sort, level, user = sign.facts["sort"], sign.facts["level"], sign.facts["user"].strip("<>")
    version = scene.version(sign.host)
    ancient = "level" not in sign.evidence[0].fields and "DaemonCore:" in sign.evidence[0].text and sort == "allow"
    levels = sorted({other.facts["level"] for other in signs}, key=lambda other: other != level)
    family = "DENY" if sort in ("deny", "everyone") else "HOSTALLOW" if ancient else "ALLOW"
    knobs = listed(f"{family}_{other}" for other in levels)
    subsystem = "" if ancient else f"-subsystem {sign.facts['daemon'].upper()} "
    find = f"On {servers}, `condor_config_val {subsystem}-v {family}_{level}` shows the file and line."
    apply = "then run `condor_reconfig` there."
    said = f"Its reason: {brief(sign.detail)}." if sign.detail else ""
    if sort == "deny":
        denied = f"{knobs} lists {addresses}" if "hostname" not in sign.detail else f"{knobs} lists its name"
        return (
            denied,
            f"{said} A DENY entry wins over any ALLOW.",
            f"{find} Remove the entry that matches {addresses}, {apply}",
        )
    if sort == "everyone":
        advice = f"{find} Narrow it if it is set, and add {addresses} to ALLOW_{level}, {apply}"
        return (
            f"nobody has {level} access",
            f"{said} DENY_{level} matches everyone, or ALLOW_{level} is not set.",
            advice,
        )
    if sort in ("policy", "method"):
        knob = f"SEC_{level}_AUTHENTICATION" + "_METHODS" * (sort == "method")
        advice = (
            f"Compare `condor_config_val -dump SEC_` on {servers} and on {addresses}. Make {knob} and its kin "
            f"agree, {apply}"
        )
        return "their security settings differ", f"{said} The ALLOW lists are not at fault.".strip(), advice
    if sort == "token":
        advice = (
            f"Issue {addresses} a token that includes it: "
            f"`condor_token_create -identity {shlex.quote(user)} -authz {level}`."
        )
        return f"its token lacks {level}", said, advice
    if sort == "cached":
        reason = (
            "These repeat a cached decision; the first denial, with the reason, is earlier in "
            f"{sign.evidence[0].log.file}."
        )
        advice = f"{find} Check DENY_{level} the same way. Make them admit {addresses}, {apply}"
        return f"no {level} access", reason, advice
    if "unmapped" in user and not user.startswith("unauthenticated"):
        advice = (
            f"On {servers}, map the peer's credential to a user in CERTIFICATE_MAPFILE, check that {knobs} has "
            f"that user, {apply}"
        )
        return "its credential maps to no user", said, advice
    entry = (
        addresses
        if ancient or not user or " " in user or "," in addresses or " " in addresses
        else f"{user}/{addresses}"
    )
    notes = " Reverse DNS gave no name for it, so only an IP can match." * ("hostname size = 0" in sign.detail)
    if version and version >= (9,):
        notes += " HOSTALLOW_ settings are ignored since 9.0."
    elif level == "DAEMON" and version:
        notes += " While ALLOW_DAEMON is unset, this version uses ALLOW_WRITE."
    return (
        f"{addresses} is not in {knobs}",
        (said or f"{knobs} does not admit it.") + notes,
        f"{find} Add {entry} to it, {apply}",
    )
