from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from condortui.diagnose.phrases import opening, sentences
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.diagnose.topics import DaemonDown, Isolated, Refused, ShutOut, Unauthenticated, Unreachable
from condortui.diagnose.who import CENTRAL_MANAGER, Who
from condortui.model.advice import Advice, Command
from condortui.model.event import Event
from condortui.model.kinds import Kind, Severity
from condortui.pool.contacts import Contact
from condortui.pool.faults import Burst

_BRIEF = 60
_UPDATES = {"master": Contact.MASTER, "schedd": Contact.SCHEDD, "startd": Contact.STARTD}


class Outage(Enum):
    RESTART = auto()
    BRIEF = auto()  # Updates got through right afterwards.
    STOPPED = auto()
    UNEXPLAINED = auto()


@dataclass(kw_only=True, slots=True, eq=False)
class FailedUpdate(Sign[Outage]):
    client: str
    success: str  # The sort of contact that shows that this client gets through; empty for any.
    through_ccb: bool


class CollectorUnreachable(Rule[FailedUpdate]):
    """Daemons cannot update or query the collector, or its connection broker. One finding, however many complain.

    A warning if it passes soon after an orderly restart, or if updates get through in between.
    """

    kind = "collector-unreachable"
    symptom = "failed update", "failed updates"

    def of_pool(self, scene: Scene) -> Iterator[FailedUpdate]:
        for burst in scene.faults.of(Kind.COLLECTOR_UNREACHABLE):
            yield _failed_update(burst, scene)

    def explains(self, sign: FailedUpdate, scene: Scene) -> Iterator[Unreachable]:
        yield Unreachable(sign.host)

    def asks(
        self, sign: FailedUpdate, scene: Scene
    ) -> Iterator[Refused | Unauthenticated | Isolated | DaemonDown | ShutOut]:
        yield Refused(sign.host, sign.client)
        yield Unauthenticated(sign.host, sign.client)
        yield Isolated(sign.client)
        yield DaemonDown(sign.host, "collector")
        if sign.host not in scene.pool.hosts:
            yield DaemonDown(None, "collector")
        yield ShutOut(sign.client)

    def story(self, signs: list[FailedUpdate], scene: Scene) -> Story:
        who = Who(signs, scene)
        where, clients = who.hosts(CENTRAL_MANAGER), who.peers("this host")
        failed = f"Updates or queries from {clients} failed{who.times}."
        match signs[0].key:
            case Outage.RESTART:
                return Story(
                    f"The collector on {where} was restarted",
                    f"{failed} That was during an orderly restart.",
                    "There is nothing to do. Hosts report again by themselves.",
                )
            case Outage.BRIEF:
                return Story(
                    f"{opening(clients)} briefly lost the collector on {where}",
                    sentences(failed, who.quote("The reason"), "Updates got through again within a minute."),
                    f"If it is rare, there is nothing to do. Otherwise read {who.log('collector')} at these times.",
                )
            case Outage.STOPPED:
                return Story(
                    f"The collector on {where} was stopped",
                    f"It was shut down in an orderly way. {failed} No new job matches until it is back.",
                    Advice(f"On {where}, run ", Command("condor_on", "-daemon", "collector"), "."),
                )
        through_ccb = all(sign.through_ccb for sign in signs)
        knob = "CCB_ADDRESS" if through_ccb else "COLLECTOR_HOST"
        return Story(
            f"{opening(clients)} cannot reach the {'connection broker' if through_ccb else 'collector'} on {where}",
            sentences(failed, who.quote("The reason"), "A host that cannot reach it drops out of the pool."),
            Advice(
                f"Check in {who.log('master')} that the collector runs. On {clients}, check that ",
                Command("condor_config_val", knob),
                " names it, and that no firewall blocks its port.",
            ),
        )

    def mended(self, sign: FailedUpdate, scene: Scene) -> bool:
        return scene.talked_since(sign.host, sign.client, sign.last, sign.success)


def _failed_update(burst: Burst, scene: Scene) -> FailedUpdate:
    event, client = burst.first, burst.first.log.host
    server = scene.peer(event, "server") or next(iter(scene.collectors), None)
    first, last = scene.time(burst.first), scene.time(burst.last)
    success = _UPDATES.get(event.log.daemon, "")
    connects = burst.near(Kind.CONNECT_FAILED)
    evidence = [*connects[:1], *burst.evidence]
    if scene.restarted_near(server, "collector", first, last):
        outage = Outage.RESTART
    elif last - first < _BRIEF and any(last < time < last + _BRIEF for time in scene.talks(server, client, success)):
        outage = Outage.BRIEF
    elif stop := _orderly_stop(server, last, scene):
        outage = Outage.STOPPED
        evidence.insert(0, stop)
    else:
        outage = Outage.UNEXPLAINED
    return FailedUpdate(
        key=outage,
        evidence=evidence,
        severity=Severity.WARNING if outage in (Outage.RESTART, Outage.BRIEF) else Severity.ERROR,
        host=server,
        peers=[client],
        count=burst.count,
        detail=connects[0].reason if connects else "",
        client=client,
        success=success,
        through_ccb="ccb" in event.fields,
    )


def _orderly_stop(server: str | None, at: float, scene: Scene) -> Event | None:
    host = scene.pool.hosts.get(server or "")
    ended = host.ended("collector", at + 1) if host else None
    return ended if ended and ended.kind in (Kind.DAEMON_REAPED, Kind.DAEMON_EXITED) else None
