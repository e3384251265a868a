import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from math import inf

from condortui.diagnose.detect.daemons.absence import set_the_past_apart
from condortui.diagnose.detect.network.collectors import (
    collectors_of,
    knob_for_other_pools,
    meant_in_place_of,
    names_only_collectors,
    reached_its_own_collector,
)
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import (
    CannotUpdate,
    DaemonDown,
    Isolated,
    Misconfigured,
    NoMatchmaking,
    Refused,
    ShutOut,
    Unauthenticated,
    Unreachable,
)
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.outage_words import are_past, outage_story
from condortui.diagnose.tell.phrases import opening, sentences
from condortui.diagnose.tell.remedies import RECONFIG, restart
from condortui.diagnose.tell.who import CENTRAL_MANAGER, Who
from condortui.model.advice import Advice
from condortui.model.identity import Identity
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.words import brief
from condortui.pool.contacts import UPDATE_FROM
from condortui.pool.faults import Burst
from condortui.pool.hosts.host import Host
from condortui.state.daemons.lives import GRACE
from condortui.state.daemons.outages import How, Why, outage_of, why_it_stopped

_PORT = re.compile(r":(?P<port>\d+)\b(?!:)")
_USUAL_PORT = "9618"
_BRIEF = 60
_SETTLING = 20  # A collector that has just started may not take updates yet.
_UPDATE_INTERVAL = 330  # A client notices a restart at its next update, when its old connection fails once.
_CCB_RETRY = 120  # Twice the usual time between tries.


class Cutoff(StrEnum):
    """Why updates fail, if it is not that the collector is down."""

    RESTART = "restart"
    BRIEF = "brief"  # Updates got through right afterwards.
    WRONG_HOST = "wrong-host"  # The client calls a host that is not meant to run a collector.
    WRONG_ADDRESS = "wrong-address"  # The client has the right name, which resolves to another address there.
    OTHER_POOL = "other-pool"  # The client flocks to it, or sends it copies of its ads.
    ONLY_SOME_CLIENTS = "only-some-clients"  # The collector hears from others.
    NO_BROKER = "no-broker"  # The client's CCB_ADDRESS has another port than its collector, and nothing answers there.
    UNEXPLAINED = "unexplained"


_PASSING = (Cutoff.RESTART, Cutoff.BRIEF)
_MINOR = (*_PASSING, Cutoff.OTHER_POOL)
_AT_THE_CLIENT = (
    Cutoff.WRONG_HOST,
    Cutoff.WRONG_ADDRESS,
    Cutoff.OTHER_POOL,
    Cutoff.ONLY_SOME_CLIENTS,
    Cutoff.NO_BROKER,
)


@dataclass(kw_only=True, slots=True, eq=False)
class FailedUpdate(Sign[Cutoff | Why]):
    server: str | None
    client: str | None = None  # None if the collector is known to be down before any client complains.
    success: str = ""  # The sort of contact that shows that this client gets through; empty for any.
    through_ccb: bool = False
    dialled: str | None = None  # Whom the client reached for in the server's place.
    other_pools_knob: str = ""  # The client's knob that names the server.


class CollectorUnreachable(Rule[FailedUpdate]):
    """The collector is down, or daemons cannot reach it or its connection broker. One finding, however many complain.

    A warning if it passes soon after a restart, if updates get through in between, or if it is another pool's.
    """

    kind = "collector-unreachable"
    symptom = "failed update", "failed updates"

    def of_pool(self, scene: Scene) -> list[FailedUpdate]:
        down = {name: sign for name in _meant_to_collect(scene) if (sign := _down(scene.pool.hosts[name], scene))}
        past = [sign for host in scene.watched() for sign in _was_stopped(host, scene)]
        failures = [_failed_update(burst, down, past, scene) for burst in scene.faults.of(Kind.COLLECTOR_UNREACHABLE)]
        signs = [*down.values(), *past, *failures]
        set_the_past_apart(signs)
        return signs

    def identity(self, key: Cutoff | Why) -> Identity:
        return key.identity(self.kind) if isinstance(key, Why) else super().identity(key)

    def explains(self, sign: FailedUpdate, scene: Scene) -> Iterator[Unreachable | CannotUpdate | NoMatchmaking]:
        yield Unreachable(sign.dialled or sign.server)
        if sign.client is None:
            yield NoMatchmaking()
        elif sign.key is Cutoff.NO_BROKER:
            yield Unreachable(sign.client)
        elif sign.key not in _MINOR:
            yield CannotUpdate(sign.client)

    def asks(
        self, sign: FailedUpdate, scene: Scene
    ) -> Iterator[Misconfigured | Refused | Unauthenticated | Isolated | DaemonDown | ShutOut]:
        if sign.client:
            yield Refused(sign.server, sign.client)
            yield Unauthenticated(sign.server, sign.client)
            yield Isolated(sign.client)
        yield DaemonDown(sign.server, "collector")
        if sign.server not in scene.pool.hosts:
            yield DaemonDown(None, "collector")
        yield ShutOut(sign.client) if sign.client else Misconfigured(sign.server)

    def is_unexplained(self, signs: list[FailedUpdate]) -> bool:
        key = signs[0].key
        return key.is_unexplained if isinstance(key, Why) else key in (Cutoff.ONLY_SOME_CLIENTS, Cutoff.UNEXPLAINED)

    def can_be_a_race(self, sign: FailedUpdate) -> bool:
        return True

    def story(self, signs: list[FailedUpdate], scene: Scene) -> Story:
        who, outage = Who(signs, scene), signs[0].key
        where = scene.names((sign.server for sign in signs), CENTRAL_MANAGER)
        complaints = [sign for sign in signs if sign.client]
        clients = scene.names((sign.client for sign in complaints), "this host")
        failed = f"Updates or queries from {clients} failed{who.times}." if complaints else ""
        if isinstance(outage, Why):
            was, now = "No new job could be matched through it.", "No new job is matched until it is back."
            effect = sentences(failed, was if are_past(signs) else now)
            return outage_story(outage, signs, _down_since(signs, scene), scene, effect)
        if outage is Cutoff.RESTART:
            return Story(
                f"The collector on {where} was restarting",
                f"{failed} That was while it started.",
                "There is nothing to do. Hosts report again by themselves.",
            )
        if outage is Cutoff.BRIEF:
            return Story(
                f"{opening(clients)} briefly lost the collector on {where}",
                sentences(failed, who.quote("The reason"), "Updates got through again within a minute."),
                f"If it is rare, there is nothing to do. Otherwise read {who.log('collector')} at these times.",
            )
        if outage is Cutoff.WRONG_ADDRESS:
            wrong = scene.names((sign.dialled for sign in signs), "another address")
            return Story(
                f"{opening(clients)} looks for the collector at {wrong}, and not on {where}",
                f"{failed} Its config names {where}, so that name probably resolves to the wrong address there.",
                Advice(f"On {clients}, correct that name in /etc/hosts or in DNS, then run ", RECONFIG, " there."),
            )
        if outage is Cutoff.OTHER_POOL:
            knob = signs[-1].other_pools_knob or "the config"
            return Story(
                f"{opening(clients)} cannot reach another pool's collector, on {where}",
                sentences(failed, who.quote("The reason"), "Its own pool is not affected."),
                Advice(
                    f"Ask whether that collector runs, or correct {knob} on {clients} and run ",
                    RECONFIG,
                    " there. A schedd forgets a pool that was taken out only when it restarts.",
                ),
                knobs=(knob,) if signs[-1].other_pools_knob else (),
            )
        through_ccb = all(sign.through_ccb for sign in signs)
        knob = "CCB_ADDRESS" if through_ccb else "COLLECTOR_HOST"
        setting = where_set(knob, signs[-1].client, scene)
        if outage is Cutoff.NO_BROKER:
            broker = brief(signs[-1].evidence[-1].fields["server"], 80)
            return Story(
                f"{opening(clients)} cannot reach its CCB broker at {broker}",
                sentences(who.quote("The reason"), f"The collector on {where} answers, on another port.")
                + " Hosts outside its network cannot connect to it without a broker, so its slots cannot be claimed.",
                Advice(f"On {clients}, correct the port in CCB_ADDRESS. Then ", restart("master"), ". ", setting),
                knobs=(knob,),
            )
        if outage is Cutoff.WRONG_HOST:
            real = scene.names(scene.collectors, CENTRAL_MANAGER)
            config = scene.config(signs[-1].client)
            is_corrected = all(names_only_collectors(knob, sign.client, scene) for sign in signs)
            if config and (source := config.source_of(knob)):
                knob = source.knob  # It is often CONDOR_HOST, on which other knobs depend too.
            change = f"{knob} already names {real}, so" if is_corrected else f"make {knob} name {real}, then"
            uses = "looks for its connection broker on" if through_ccb else "reports to"
            effect = "Hosts outside its network cannot connect to it without one." if through_ccb else failed
            return Story(
                f"{opening(clients)} {uses} {where}, which runs no collector",
                f"{effect} The pool's collector is on {real}.",
                Advice(f"On {clients}, {change} run ", RECONFIG, " there. ", setting),
                knobs=(knob,),
            )
        check = "" if outage is Cutoff.ONLY_SOME_CLIENTS else f"Check in {who.log('master')} that the collector runs. "
        return Story(
            f"{opening(clients)} cannot reach the {'connection broker' if through_ccb else 'collector'} on {where}",
            sentences(
                failed,
                who.quote("The reason"),
                "Other hosts do reach it." if outage is Cutoff.ONLY_SOME_CLIENTS else "",
                "A host that cannot reach it drops out of the pool.",
            ),
            Advice(
                check,
                f"On {clients}, check that {knob} is right, and that no firewall or route blocks its port. After "
                "a change to the config, run ",
                RECONFIG,
                " there. ",
                setting,
            ),
            knobs=(knob,),
        )

    def mended(self, sign: FailedUpdate, scene: Scene) -> bool:
        if sign.downtime:
            return True
        if sign.client is None:
            return False  # Once the collector is up, there is no such sign.
        if sign.key is Cutoff.RESTART or scene.was_restarted(sign.client, sign.last):
            return True
        if sign.key is Cutoff.OTHER_POOL:
            return (
                scene.stayed_up(sign.client, sign.evidence[-1].log.daemon, sign.last)
                or scene.now - sign.last > _UPDATE_INTERVAL
            )
        if sign.key is Cutoff.NO_BROKER or (sign.through_ccb and sign.server not in scene.collectors):
            # Its updates say nothing of a broker elsewhere. While that cannot be reached, it keeps trying.
            return scene.now - sign.last > _CCB_RETRY or scene.next_new_config(sign.evidence[-1]) < inf
        # A client whose config has been corrected talks to another collector than the one that it failed to reach.
        servers = scene.collectors if sign.server not in scene.collectors else [sign.server]
        # It may call the wrong one a last time, just after its first update to the right one.
        since = sign.last - GRACE if sign.key is Cutoff.WRONG_HOST else sign.last
        return any(scene.talked_since(one, sign.client, since, sign.success) for one in (sign.server, *servers))


def _meant_to_collect(scene: Scene) -> list[str]:
    """The hosts that should run a collector: by their own config, or because their own COLLECTOR_HOST names them."""
    return [
        host.name
        for host in scene.watched()
        if "collector" in scene.lives(host.name).should_run or host.name in collectors_of(host, scene)
    ]


def _down(host: Host, scene: Scene) -> FailedUpdate | None:
    outage = outage_of(scene.lives(host.name), "collector")
    # Other rules tell of a death or a hang, and the failed updates hang beneath that.
    if outage is None or outage.how in (How.RESTARTED, How.DIED, How.STUCK) or not (outage.lines or outage.answers):
        return None
    return FailedUpdate(
        key=outage.why,
        evidence=outage.lines,
        answers=outage.answers,
        host=host.name,
        count=0,
        first=outage.since,
        last=scene.now,
        after=inf,
        is_current=True,
        server=host.name,
    )


def _was_stopped(host: Host, scene: Scene) -> Iterator[FailedUpdate]:
    for stop, downtime in scene.lives(host.name).past_stops("collector"):
        yield FailedUpdate(
            key=why_it_stopped(stop),
            evidence=stop.lines,
            host=host.name,
            count=0,
            downtime=downtime,
            server=host.name,
        )


def _stop_behind(burst: Burst, server: str | None, past: list[FailedUpdate], scene: Scene) -> FailedUpdate | None:
    first, last = scene.time(burst.first), scene.time(burst.last)
    for sign in past:
        down = sign.downtime
        if down and down.host == server and down.began - GRACE <= first and last <= down.ended + _SETTLING:
            return sign
    return None


def _failed_update(burst: Burst, down: dict[str, FailedUpdate], past: list[FailedUpdate], scene: Scene) -> FailedUpdate:
    event, client = burst.first, burst.first.log.host
    server = scene.peer(event, "server") or next(iter(scene.collectors), None)
    success = UPDATE_FROM.get(event.log.daemon, "")
    connects = burst.near(Kind.CONNECT_FAILED)
    stop = _stop_behind(burst, server, past, scene)
    outage = stop.key if stop else _outage(burst, server, success, down, scene)
    dialled = scene.peer(connects[0], "server") if connects else server
    if meant := meant_in_place_of(dialled, burst, scene):
        outage, server = Cutoff.WRONG_ADDRESS, meant
    knob = knob_for_other_pools(client, server, scene)
    if knob or (outage is Cutoff.WRONG_HOST and reached_its_own_collector(burst, scene)):
        outage = Cutoff.OTHER_POOL
    at_fault, other = (client, server) if outage in _AT_THE_CLIENT else (server, client)
    return FailedUpdate(
        key=outage,
        incident=server if outage is Cutoff.WRONG_HOST else None,
        evidence=[*connects[:1], *burst.evidence],
        severity=Severity.WARNING if outage in _MINOR else Severity.ERROR,
        host=at_fault,
        peers=[other] if other else [],
        count=burst.count,
        detail=connects[0].reason if connects else "",
        downtime=stop.downtime if stop else None,
        server=server,
        client=client,
        success=success,
        through_ccb="ccb" in event.fields,
        dialled=dialled if meant else None,
        other_pools_knob=knob,
        after=_CCB_RETRY if outage is Cutoff.NO_BROKER else 60,
    )


def _outage(
    burst: Burst, server: str | None, success: str, down: dict[str, FailedUpdate], scene: Scene
) -> Cutoff | Why:
    client, first, last = burst.first.log.host, scene.time(burst.first), scene.time(burst.last)
    if server in down and last >= down[server].first - GRACE:
        return down[server].key
    if server in scene.collectors and _is_for_another_port(burst, scene):
        is_a_restart = scene.next_start(server, "collector", last - _SETTLING) < inf
        return Cutoff.RESTART if is_a_restart else Cutoff.NO_BROKER
    # The first start in the collector's log counts too: hosts that start together do not wait for each other.
    start = scene.next_start(server, "collector", last - (_UPDATE_INTERVAL if burst.count <= 2 else _SETTLING))
    if start - _BRIEF - GRACE <= first:
        return Cutoff.RESTART
    if last - first < _BRIEF and any(last < time < last + _BRIEF for time in scene.talks(server, client, success)):
        return Cutoff.BRIEF
    if server in scene.pool.hosts:
        host = scene.pool.hosts[server]
        if host.ended("collector", last + 1) and any(stop.daemon == "collector" for stop in scene.lives(server).stops):
            is_restarting = scene.now - last < GRACE and host.is_down("collector")
            return Cutoff.RESTART if is_restarting else Why("collector", How.STOPPED)
        if scene.collectors and server not in scene.collectors and "master" in host.daemons():
            return Cutoff.WRONG_HOST
    others = (name for name in scene.pool.hosts if name not in (client, server))
    if any(scene.talked_since(server, other, max(first, last - _UPDATE_INTERVAL)) for other in others):
        return Cutoff.ONLY_SOME_CLIENTS
    return Cutoff.UNEXPLAINED


def _is_for_another_port(burst: Burst, scene: Scene) -> bool:
    """Then an update that gets through says nothing of the broker."""
    fields, config = burst.last.fields, scene.config(burst.last.log.host)
    port = _PORT.search(fields.get("server", "")) if "ccb" in fields else None
    of_the_collector = _PORT.findall(config.value("COLLECTOR_HOST")) if config else []
    return port is not None and port["port"] not in (of_the_collector or [_USUAL_PORT])


def _down_since(signs: list[FailedUpdate], scene: Scene) -> float:
    if own := [sign.first for sign in signs if sign.client is None]:
        return own[-1]
    latest = signs[-1]
    end = scene.pool.hosts[latest.server or ""].ended("collector", latest.last + 1)
    return scene.time(end) if end else latest.first
