import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from condortui.diagnose.detect.network.methods import POLICIES_THAT_AGREE, SPELLINGS, Needs, needs_of
from condortui.diagnose.detect.reasons import words
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import HostDown, Isolated, Refused, ShutOut, Unauthenticated
from condortui.diagnose.tell.command_words import TRY_WITH_DEBUG, callee_of, is_a_commands, whom
from condortui.diagnose.tell.phrases import opening, quoted, sentences
from condortui.diagnose.tell.remedies import RECONFIG
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.moments import ONE_MOMENT
from condortui.pool.faults import Burst

_METHOD = re.compile(r"(?:using |^|\|)(IDTOKENS|TOKEN|SCITOKENS?|SSL|KERBEROS|GSI|MUNGE|PASSWORD|FS)\b", re.IGNORECASE)
# AUTHENTICATE codes 1002, 1005 and 1006: the handshake or the key exchange broke off, or timed out.
_BROKE_OFF = re.compile(r"\bAUTHENTICATE:100[256]:|(?:^|\|)100[256]:|1003:Failed to authenticate with any method$")
_TIMED_OUT = "AUTHENTICATE:1006:"
_CANNOT_AGREE = "Unable to reconcile"
_OFTEN = 4
_BETWEEN_UPDATES = 300
_SOON = 30  # Peers that talk this soon after a failure can authenticate.


_Timeouts = dict[tuple[str, str | None], list[Burst]]  # By server and client.


class Failure(StrEnum):
    BROKE_OFF = "broke-off"  # Before any credential was judged.
    OCCASIONAL = "occasional"  # Between peers that otherwise talk.
    LASTING = "lasting"
    OF_A_TOOL = "of-a-tool"  # Someone with no credential ran a command on a host whose daemons have theirs.
    PASTED = "pasted"  # A tool printed it, so it is seen from the client's side.


@dataclass(kw_only=True, slots=True, eq=False)
class Attempt(Sign[Failure]):
    server: str | None
    client: str | None

    @property
    def is_local(self) -> bool:
        return self.server is not None and self.server == self.client


class AuthenticationFailed(Rule[Attempt]):
    """Peers could not establish identity, by any method. Not a failed connect.

    A failure between peers that otherwise talk is a warning. So is a handshake that keeps breaking off; a rare one is
    information, as is a rare command from a user who has no credential.
    """

    kind = "authentication-failed"
    symptom = "failed authentication", "failed authentications"

    def of_pool(self, scene: Scene) -> list[Attempt]:
        bursts = scene.faults.of(Kind.AUTHENTICATION_FAILED)
        told = [burst for burst in bursts if not _is_only_a_reason(burst)]
        pasted = [_pasted(burst, scene) for burst in told if is_a_commands(burst.first)]
        told = [burst for burst in told if not is_a_commands(burst.first)]
        timeouts = _timeouts(told, scene)
        attempts = [_attempt(burst, peer, timeouts, scene) for burst in told for peer in _peers(burst, scene)]
        attempts = [attempt for attempt in attempts if not _may_be_ours(attempt, scene)]
        _locate(attempts, scene)
        return attempts or pasted  # A log tells more of the same failure.

    def explains(self, sign: Attempt, scene: Scene) -> Iterator[Unauthenticated | ShutOut]:
        if sign.key is not Failure.OF_A_TOOL:
            yield Unauthenticated(sign.server, sign.client)
        if sign.key is Failure.LASTING:
            yield ShutOut(sign.client)

    def asks(self, sign: Attempt, scene: Scene) -> Iterator[Isolated | HostDown | Refused]:
        yield from (Isolated(end) for end in (sign.client, sign.server) if end)
        # A host that is down cannot have judged a credential.
        if sign.key is Failure.BROKE_OFF:
            yield HostDown(sign.server)
            yield HostDown(sign.client)
            yield Refused(sign.server, sign.client)

    def is_unexplained(self, signs: list[Attempt]) -> bool:
        return signs[0].key not in (Failure.OF_A_TOOL, Failure.PASTED)

    def can_be_a_race(self, sign: Attempt) -> bool:
        return not sign.is_local

    def story(self, signs: list[Attempt], scene: Scene) -> Story:
        who = Who(signs, scene)
        host, peers = who.hosts("this host"), who.peers("a peer")
        fullest = max((sign.detail for sign in signs), key=len).replace("|", " | ")
        example = f"HTCondor says: {quoted(fullest)}" if fullest else ""
        more = Advice(f"For more detail, add D_SECURITY to ALL_DEBUG on {host} and run ", RECONFIG, " there.")
        if _logs_security(signs, scene):
            more = Advice(f"The logs on {host} have more detail, because ALL_DEBUG there has D_SECURITY.")
        if signs[0].key is Failure.PASTED:
            return _commands_story(signs, example, scene)
        if signs[0].key is Failure.OF_A_TOOL:
            clients = scene.names((sign.client for sign in signs), "a host")
            servers = scene.names((sign.server for sign in signs), "a peer")
            return Story(
                f"{opening(servers)} refused a command from {clients} that had no credential",
                f"No daemon on {clients} logged a failure, so a user probably ran it.",
                "There is nothing to do.",
            )
        if signs[0].key is Failure.BROKE_OFF:
            is_rare = all(sign.severity is Severity.INFO for sign in signs)
            failed = "did not finish a handshake" if is_rare else "cannot finish handshakes"
            return Story(
                f"{opening(host)} {failed} with {peers}",
                f"One side gave up{who.times} before any credential was checked.",
                "If it stays rare, there is nothing to do." if is_rare else more,
                is_a_mystery=True,
            )
        methods = _methods(signs)
        with_methods = f" ({', '.join(methods)})" if methods else ""
        if all(sign.is_local for sign in signs):
            summary = f"Users or daemons on {host} cannot authenticate with its own daemons"
        elif all(sign.host == sign.client for sign in signs):
            summary = f"{opening(host)} cannot authenticate with {peers}"
        elif all(sign.host == sign.server for sign in signs):
            summary = f"{opening(peers)} cannot authenticate with {host}"
        else:
            summary = f"Authentication fails between {host} and {peers}"
        needs, knobs = _needs(signs, methods, scene)
        clients = scene.names((sign.client for sign in signs), "the client")
        stranger = f"If {clients} is not yours, it was right to refuse it: give it no credential. "
        advice = Advice(
            "" if all(_has_logs(sign.client, scene) for sign in signs) else stranger,
            needs,
            "After a change, run ",
            RECONFIG,
            f" on {host}. ",
            more if _logs_security(signs, scene) else "For more detail, add D_SECURITY to ALL_DEBUG there first.",
        )
        cause = sentences(f"Authentication failed{who.times}.", example)
        return Story(summary + with_methods, cause, advice, knobs=knobs)

    def mended(self, sign: Attempt, scene: Scene) -> bool:
        if sign.key is Failure.BROKE_OFF and any(
            scene.ran_well(end, sign.last - 1) for end in (sign.server, sign.client)
        ):
            return True
        if sign.is_local and _took_a_job_since(sign.server, sign.last, scene):
            return True
        if sign.client is None:
            return scene.talked_to_anyone(sign.server or "", sign.last)
        return scene.talked_since(sign.server, sign.client, sign.last)


def _pasted(burst: Burst, scene: Scene) -> Attempt:
    line, server = burst.first, callee_of(burst.first, scene)
    return Attempt(
        key=Failure.PASTED,
        evidence=burst.evidence,
        host=server or line.log.host,
        count=burst.count,
        detail=line.reason,
        is_current=True,
        server=server,
        client=line.log.host,
    )


def _commands_story(signs: list[Attempt], quotation: str, scene: Scene) -> Story:
    server, methods = whom(signs[-1].evidence[0], scene), _methods(signs)
    if methods == ["FS"] and not all(sign.is_local for sign in signs):
        needs, knobs = Needs(
            "FS works only within one host, and the user has no other credential. Run the command on the daemon's own "
            "host, or ask its admin for a token. "
        )
    else:
        needs, knobs = _needs(signs, methods, scene)
    return Story(
        f"A command cannot authenticate with {server}" + (f" ({', '.join(methods)})" if methods else ""),
        sentences("It did connect, but could not show who runs it.", quotation),
        Advice(needs, TRY_WITH_DEBUG, f"The log of {server} has the other side."),
        knobs=knobs,
    )


def _needs(signs: list[Attempt], methods: list[str], scene: Scene) -> Needs:
    if all(_CANNOT_AGREE in sign.detail for sign in signs):
        return POLICIES_THAT_AGREE
    return needs_of(methods, list(dict.fromkeys((sign.client, sign.server) for sign in signs)), scene)


def _logs_security(signs: list[Attempt], scene: Scene) -> bool:
    configs = (scene.config(sign.host) for sign in signs)
    return all(config and "D_SECURITY" in config.value("ALL_DEBUG").upper() for config in configs)


def _took_a_job_since(schedd: str | None, since: float, scene: Scene) -> bool:
    listings = (job.listing for job in scene.pool.jobs.by_id.values() if job.schedd == schedd and job.listing)
    return any((listing.submitted or 0) > since for listing in listings)


def _has_logs(host: str | None, scene: Scene) -> bool:
    """The admin who gave us a host's logs knows that host."""
    return any(scene.has_log(host, daemon) for daemon in ("master", "startd", "starter", "schedd", "shadow"))


def _names_a_peer(event: Event) -> bool:
    return "client" in event.fields or "server" in event.fields


def _is_only_a_reason(burst: Burst) -> bool:
    """A daemon logs each method's complaint on a line of its own, beside the line that names the peer."""
    return not _names_a_peer(burst.first) and any(map(_names_a_peer, burst.near(Kind.AUTHENTICATION_FAILED)))


def _peers(burst: Burst, scene: Scene) -> list[str | None]:
    """A collector that cannot agree with a client does not name it. It is whoever was hung up on at those times."""
    peer = scene.peer(burst.first, "client", "server")
    if peer or _CANNOT_AGREE not in burst.first.reason:
        return [peer]
    first, last = scene.time(burst.first) - ONE_MOMENT, scene.time(burst.last) + ONE_MOMENT
    hung_up_on = [
        failure.first.log.host
        for failure in scene.faults.of(Kind.COLLECTOR_UNREACHABLE)
        if scene.peer(failure.first, "server") == burst.first.log.host
        and first <= scene.time(failure.first)
        and scene.time(failure.last) <= last
        and not failure.near(Kind.CONNECT_FAILED)
    ]
    return list(dict.fromkeys(hung_up_on)) or [None]


def _timeouts(bursts: list[Burst], scene: Scene) -> _Timeouts:
    timeouts: _Timeouts = {}
    for burst in bursts:
        if "client" in burst.first.fields and _TIMED_OUT in burst.first.reason:
            ends = (burst.first.log.host, scene.peer(burst.first, "client"))
            timeouts.setdefault(ends, []).append(burst)
    return timeouts


def _server_was_late(burst: Burst, server: str | None, timeouts: _Timeouts, scene: Scene) -> bool:
    """A client that gets no reply may say only that every method failed. The server logs the timeout when it wakes."""
    if server is None:
        return False
    first, last = scene.time(burst.first), scene.time(burst.last)
    return any(
        scene.time(timeout.first) <= first + _SOON and last <= scene.time(timeout.last) + ONE_MOMENT
        for timeout in timeouts.get((server, burst.first.log.host), ())
    )


def _attempt(burst: Burst, there: str | None, timeouts: _Timeouts, scene: Scene) -> Attempt:
    event, here = burst.first, burst.first.log.host
    is_client = "server" in event.fields
    server, client = (there, here) if is_client else (here, there)
    tells_all = "AUTHENTICATE:" in event.reason and _names_a_peer(event)
    beside = [] if tells_all else burst.near(Kind.AUTHENTICATION_FAILED)
    if is_client:
        beside += burst.near(Kind.CLAIM_FAILED)
    detail = "|".join(dict.fromkeys(words(line) for line in (event, *beside) if "server" not in line.fields))
    first, last = scene.time(burst.first), scene.time(burst.last)
    if there is None:
        # This is one method's complaint, and another method may have succeeded.
        are_talking = scene.talked_to_anyone(here, first)
    else:
        until = max(last, first + _SOON)
        are_talking = server == client or any(first + 1 < time <= until for time in scene.talks(server, client))
    got_no_reply = is_client and _server_was_late(burst, server, timeouts, scene)
    # The negotiator does not wait for a busy startd when it announces a match.
    if _BROKE_OFF.search(detail) or got_no_reply or event.fields.get("command") == "MATCH_INFO":
        failure = Failure.BROKE_OFF
    elif not is_client and _is_from_a_tool(burst, client, detail, scene):
        failure = Failure.OF_A_TOOL
    else:
        failure = Failure.OCCASIONAL if are_talking else Failure.LASTING
    return Attempt(
        key=failure,
        evidence=[event, *beside[:2], *burst.evidence[1:]],
        severity=_severity(failure, burst),
        count=burst.count,
        detail=detail,
        before=5,
        after=5 if failure is Failure.BROKE_OFF else 60,
        server=server,
        client=client,
    )


def _is_from_a_tool(burst: Burst, client: str | None, detail: str, scene: Scene) -> bool:
    """It could try only FS, which never works between hosts. A daemon would have logged its own failure."""
    if client is None or client == burst.first.log.host or burst.count >= _OFTEN or not _has_logs(client, scene):
        return False
    is_in_the_pool = scene.talked_to_anyone(client, scene.time(burst.first) - _BETWEEN_UPDATES)
    return set(_METHOD.findall(detail)) == {"FS"} and is_in_the_pool and not _has_the_clients_side(burst, client, scene)


def _has_the_clients_side(burst: Burst, client: str, scene: Scene) -> bool:
    """Whether a daemon on the client logged a failure with this server, at about that time."""
    first, last = scene.time(burst.first) - _SOON, scene.time(burst.last) + _SOON
    return any(
        scene.peer(one.first, "server") in (burst.first.log.host, None)
        and first <= scene.time(one.last)
        and scene.time(one.first) <= last
        for kind in (Kind.AUTHENTICATION_FAILED, Kind.COLLECTOR_UNREACHABLE)
        for one in scene.faults.on(client, kind)
        if "server" in one.first.fields
    )


def _severity(failure: Failure, burst: Burst) -> Severity:
    """A handshake breaks off now and then on a healthy pool, above all when it has just started."""
    if failure in (Failure.BROKE_OFF, Failure.OF_A_TOOL) and burst.count < _OFTEN:
        return Severity.INFO
    return Severity.ERROR if failure is Failure.LASTING else Severity.WARNING


def _may_be_ours(attempt: Attempt, scene: Scene) -> bool:
    """A query of our own that failed must not become a finding."""
    if attempt.server not in scene.pool.hosts or attempt.client not in (attempt.server, None):
        return False
    began = scene.time(attempt.evidence[0])
    failed = scene.pool.hosts[attempt.server].answers.failed_at
    return any(reply.at - ONE_MOMENT <= began <= reply.at + reply.seconds + ONE_MOMENT for reply in failed)


def _locate(attempts: list[Attempt], scene: Scene) -> None:
    """The fault is at whichever end fails with more peers. Of two equals, it is not at the collector."""
    partners: dict[str, set[str]] = {}
    for attempt in attempts:
        if attempt.server and attempt.client:
            partners.setdefault(attempt.server, set()).add(attempt.client)
            partners.setdefault(attempt.client, set()).add(attempt.server)
    for attempt in attempts:
        ends = [end for end in (attempt.server, attempt.client) if end]
        common = max(ends, key=lambda end: (len(partners.get(end, ())), end not in scene.collectors, end))
        attempt.host = attempt.incident = common
        attempt.peers = [end for end in ends if end != common]


def _methods(signs: list[Attempt]) -> list[str]:
    named = (
        name.upper() for detail in dict.fromkeys(sign.detail for sign in signs) for name in _METHOD.findall(detail)
    )
    return list(dict.fromkeys(SPELLINGS.get(name, name) for name in named))
