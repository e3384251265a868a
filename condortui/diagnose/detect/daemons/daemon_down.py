from collections.abc import Iterator
from math import inf

from condortui.diagnose.detect.daemons.absence import CENTRE, Absence, AbsenceRule, what_is_down
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.link.topics import DaemonDown, HostDown, Misconfigured, Starved
from condortui.model.logs.kinds import Kind
from condortui.pool.faults import Burst
from condortui.pool.hosts.host import Host
from condortui.state.daemons.outages import How, Outage, Why, outage_of

_NO_LINE_TELLS = (How.VANISHED, How.NOT_STARTED, How.NOT_STARTED_AT_BOOT, How.FROZEN, How.STUCK)
_LONGEST_BACKOFF = 3600  # The master tries a daemon again at least this often.


class DaemonNotRunning(AbsenceRule[Absence]):
    """A daemon that should run does not, and no line tells of a crash or a stop. Or it is suspended or stuck."""

    kind = "daemon-down"
    symptom = "daemon down", "daemons down"

    def of_pool(self, scene: Scene) -> Iterator[Absence]:
        unstartable = [_cannot_spawn(burst) for burst in scene.faults.of(Kind.CANNOT_SPAWN)]
        yield from unstartable
        for host in scene.watched():
            lives = scene.lives(host.name)
            if master := outage_of(lives, "master"):
                if master.how in _NO_LINE_TELLS:
                    yield _absence(host, master)
                continue
            is_told = any(sign.host == host.name for sign in unstartable)
            for daemon in lives.should_run:
                outage = outage_of(lives, daemon)
                if not outage or outage.how not in _NO_LINE_TELLS or (daemon in CENTRE and outage.how is not How.STUCK):
                    continue
                if (outage.lines or outage.answers) and not (is_told and outage.how is How.NOT_STARTED):
                    yield _absence(host, outage)

    def explains(self, sign: Absence, scene: Scene) -> Iterator[DaemonDown | HostDown]:
        return what_is_down(sign.host, sign.daemons)

    def asks(self, sign: Absence, scene: Scene) -> Iterator[Misconfigured | Starved]:
        yield Misconfigured(sign.host)
        if sign.host and sign.key.how in (How.NOT_STARTED, How.CANNOT_SPAWN):
            yield Starved(sign.host, "master")

    def mended(self, sign: Absence, scene: Scene) -> bool:
        """Any other sign of this rule is there only while the daemon is down."""
        return sign.key.how is How.CANNOT_SPAWN and scene.next_start(sign.host, sign.key.daemon, sign.last) < inf


def _absence(host: Host, outage: Outage) -> Absence:
    daemon = outage.why.daemon
    others = host.daemons() if daemon == "master" and host.is_down(daemon) else ()
    noticed = outage.answers[0].at if outage.answers else outage.since
    return Absence(
        key=outage.why,
        evidence=outage.lines,
        answers=outage.answers,
        host=host.name,
        first=noticed,
        last=noticed,
        before=noticed - host.last_word(daemon) + 1,
        after=inf,
        is_current=True,
        daemons=[daemon, *(other for other in others if other != daemon and host.is_down(other))],
        since=outage.since,
    )


def _cannot_spawn(burst: Burst) -> Absence:
    program = f"/{burst.last.fields['path']}"
    daemon = program.rpartition("/")[2].removeprefix("condor_")
    return Absence(
        key=Why(daemon, How.CANNOT_SPAWN, program),
        evidence=burst.evidence,
        host=burst.last.log.host,
        count=burst.count,
        detail=burst.last.body,
        after=_LONGEST_BACKOFF,
        daemons=[daemon],
    )
