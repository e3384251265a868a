from collections.abc import Iterator
from math import inf

from condortui.diagnose.detect.network.denials import (
    Credential,
    Denial,
    DeniedCommand,
    DeniedFor,
    credential_of,
    denial_story,
    grounds_of,
    is_a_daemon,
    is_rightly_refused,
    level_of,
)
from condortui.diagnose.detect.network.denied_command import denied_command_story
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Story
from condortui.diagnose.link.topics import Refused, Refuses, ShutOut, StartsNoJobs
from condortui.diagnose.tell.command_words import callee_of, is_a_commands
from condortui.model.identity import Identity
from condortui.model.logs.address import peer_name
from condortui.model.logs.event import Event, Log
from condortui.model.logs.kinds import Kind, Severity
from condortui.pool.contacts import Contact
from condortui.pool.faults import Burst

_WORK_COMMANDS = ("CLAIM", "ALIVE", "UPDATE_", "NEGOTIATE", "MATCH", "PVT_ADS", "QMGMT_WRITE", "NOP_WRITE", "FILETRANS",
                  "CCB_", "RESCHEDULE")  # fmt: skip
_UPDATES = {"UPDATE_STARTD": Contact.STARTD, "UPDATE_SCHEDD": Contact.SCHEDD, "UPDATE_MASTER": Contact.MASTER}
_RIGHTLY_REFUSED = Denial(DeniedFor.NOT_IN_ALLOW_LIST, Credential.KNOWN, stops_work=False, is_right=True)
_EXECUTE_HOSTS = "execute-hosts"


class PermissionDenied(Rule[DeniedCommand]):
    """A daemon's authorization refused a peer. Not a file's "Permission denied".

    A "cached result" denial takes its reason from the first one. Refused queries are warnings.
    A user who is refused an admin's or a daemon's command is information.
    """

    kind = "permission-denied"
    symptom = "denial", "denials"

    def of_pool(self, scene: Scene) -> list[DeniedCommand]:
        bursts = [burst for burst in scene.faults.of(Kind.PERMISSION_DENIED) if not _is_a_probe(burst)]
        bursts.sort(key=lambda burst: burst.first.seq)
        refusals = list(_as_servers_tell(bursts, scene))
        _keep_incidents_apart(refusals, scene)
        refusers = {burst.first.log.host for burst in bursts}
        for burst in scene.faults.of(Kind.DENIED_BY_PEER):
            tell = _as_a_command_tells if is_a_commands(burst.first) else _as_the_client_tells
            refusals += tell(burst, refusers, scene)
        return refusals

    def identity(self, key: Denial) -> Identity:
        if key.is_right:
            return Identity(self.kind, "rightly-refused")
        return Identity(self.kind, f"{key.grounds}/{key.credential}/{'work' if key.stops_work else 'other'}")

    def explains(self, sign: DeniedCommand, scene: Scene) -> Iterator[Refused | Refuses | ShutOut | StartsNoJobs]:
        if not sign.key.stops_work:
            return
        client = next(iter(sign.peers), None)
        yield Refused(sign.host, client)
        yield ShutOut(client)
        if sign.command == "NEGOTIATE" and client in scene.collectors:
            yield StartsNoJobs(sign.host)
        if sign.key.grounds is not DeniedFor.NOT_READ:
            yield Refuses(sign.host, sign.daemon)

    def can_be_a_race(self, sign: DeniedCommand) -> bool:
        return not is_a_daemon(sign.user)

    def story(self, signs: list[DeniedCommand], scene: Scene) -> Story:
        if signs[0].key.grounds is DeniedFor.TOLD_BY_A_COMMAND:
            return denied_command_story(signs[-1], scene)
        return denial_story(signs, scene)

    def mended(self, sign: DeniedCommand, scene: Scene) -> bool:
        if sign.command == "MATCH_INFO":
            return scene.ran_well(sign.host, sign.last)
        success, since = _success_for(sign), sign.last
        if success == Contact.MASTER and (reconfig := scene.next_reading_of_config(sign.evidence[-1])) < inf:
            # A master reports only every five minutes. After a reconfig, its host's other ads are proof enough.
            success, since = "", reconfig
        return any(scene.talked_since(sign.host, peer, since, success) for peer in sign.peers)


def _is_a_probe(burst: Burst) -> bool:
    """A daemon may check a level only to learn what the peer may do, or before it tries another that is granted."""
    fields = burst.first.fields
    if "private attr" in fields.get("what", ""):
        return True
    asked = fields.get("peer"), fields.get("command")
    return any((line.fields["peer"], line.fields["command"]) == asked for line in burst.near(Kind.PERMISSION_GRANTED))


def _as_servers_tell(bursts: list[Burst], scene: Scene) -> Iterator[DeniedCommand]:
    with_reason: dict[tuple[Log, str | None, str], Event] = {}
    for burst in bursts:
        event = burst.first
        if level_of(event) == "READ" and scene.peer(event, "peer") == event.log.host:
            continue  # A query from the host itself may be our own.
        decision = event.log, peer_name(event.fields.get("peer", "")), level_of(event)
        if grounds_of(event) is not DeniedFor.CACHED:
            with_reason[decision] = event
        yield _refusal(burst, with_reason.get(decision, event), scene)


def _refusal(burst: Burst, with_reason: Event, scene: Scene) -> DeniedCommand:
    event = burst.first
    peer, level = scene.peer(event, "peer"), level_of(event)
    command = event.fields.get("command") or event.fields.get("what", "")
    is_a_submission = level == "WRITE" and event.log.daemon == "schedd"
    stops_work = not command or is_a_submission or any(word in command for word in _WORK_COMMANDS)
    key = Denial(grounds_of(with_reason), credential_of(event), stops_work)
    severity = Severity.ERROR if stops_work else Severity.WARNING
    if is_rightly_refused(event, scene):
        key, severity = _RIGHTLY_REFUSED, Severity.INFO
    return DeniedCommand(
        key=key,
        evidence=burst.evidence if with_reason is event else [with_reason, *burst.evidence],
        severity=severity,
        host=event.log.host,
        peers=[peer] if peer else [],
        count=burst.count,
        detail=with_reason.reason,
        before=5,
        first=scene.time(event),
        daemon=event.log.daemon,
        level=level,
        command=command,
        address=peer_name(event.fields.get("peer", "")) or "",
        user=event.fields.get("user", "").strip("<>"),
    )


def _keep_incidents_apart(refusals: list[DeniedCommand], scene: Scene) -> None:
    """One peer that is refused at several levels is one incident. Two peers refused at different levels are two."""
    first_level: dict[tuple[str | None, str, Denial], str] = {}
    for refusal in sorted(refusals, key=lambda refusal: (refusal.first, refusal.level)):
        # One bad line of config, pushed to every execute host, is one incident.
        where = _EXECUTE_HOSTS if scene.has_log(refusal.host, "startd") else refusal.host
        level = "DAEMON" if refusal.level.startswith("ADVERTISE_") else refusal.level
        if refusal.key.is_right:
            refusal.incident = level  # However many hosts refuse it.
            continue
        refusal.incident = where, first_level.setdefault((where, refusal.address, refusal.key), level)


def _as_the_client_tells(burst: Burst, refusers: set[str], scene: Scene) -> Iterator[DeniedCommand]:
    """This counts only where the server's own log does not tell it better."""
    event = burst.first
    beside = burst.near(Kind.COLLECTOR_UNREACHABLE, Kind.CLAIM_FAILED, Kind.ACTIVATION_FAILED)
    named_by = {scene.peer(line, "server", "startd"): line for line in beside} or {None: event}
    count = burst.count
    for server, line in named_by.items():
        if server in refusers or (server is None and refusers):
            continue
        daemon = "startd" if server else ""
        if line.kind is Kind.COLLECTOR_UNREACHABLE:
            daemon = "collector"
        yield DeniedCommand(
            key=Denial(DeniedFor.NOT_READ, credential_of(event), stops_work=True),
            incident=daemon,
            evidence=[*burst.evidence, line],
            host=server,
            peers=[event.log.host],
            count=count,
            daemon=daemon,
            user=event.fields["user"],
        )
        count = 0


def _as_a_command_tells(burst: Burst, refusers: set[str], scene: Scene) -> Iterator[DeniedCommand]:
    """A tool names each of the admin's commands that it cannot send. Whatever else it asks needs less."""
    line = burst.first
    server, command, daemon = callee_of(line, scene), line.fields.get("command", ""), line.fields.get("callee", "")
    level = "ADMINISTRATOR" if command else "WRITE" if "queue manager" in line.text else "READ" if daemon else ""
    if refusers.isdisjoint((server, line.log.host)) and (server or not refusers):
        yield DeniedCommand(
            key=Denial(DeniedFor.TOLD_BY_A_COMMAND, credential_of(line), stops_work=level == "WRITE"),
            incident=level,
            evidence=burst.evidence,
            severity=Severity.ERROR if level == "WRITE" else Severity.WARNING,
            host=server or line.log.host,
            is_current=True,
            daemon=daemon,
            level=level,
            command=command,
            user=line.fields["user"],
        )


def _success_for(sign: DeniedCommand) -> str:
    """The sort of contact that shows that this refusal has ended; empty for any."""
    for command, contact in _UPDATES.items():
        if sign.command.startswith(command):
            return contact
    return Contact.RUN if sign.daemon == "startd" else ""
