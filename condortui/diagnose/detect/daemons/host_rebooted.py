from collections.abc import Iterator

from condortui.diagnose.detect.daemons.absence import Absence, AbsenceRule
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Standing
from condortui.diagnose.link.topics import DaemonDown, HostDown
from condortui.model.logs.kinds import Severity
from condortui.model.moments import ONE_MOMENT
from condortui.model.words import length_of_time
from condortui.pool.hosts.host import Host
from condortui.state.daemons.outages import How, Outage, outage_before

_FELT_AFTER = 60


class HostRebooted(AbsenceRule[Absence]):
    """A host rebooted in the last day. Information if HTCondor was stopped first, and a warning if it was not.

    A master that started again with no line about its end is reported only as the cause of something else.
    """

    kind = "host-rebooted"
    symptom = "restart of the host", "restarts of the host"

    def of_pool(self, scene: Scene) -> Iterator[Absence]:
        for host in scene.watched():
            lives = scene.lives(host.name)
            for restart in lives.restarts:
                if (outage := outage_before(lives, restart)).how is not How.RESTARTED:
                    yield _comeback(host, outage, restart.at, scene)

    def explains(self, sign: Absence, scene: Scene) -> Iterator[HostDown | DaemonDown]:
        yield HostDown(sign.host)
        if sign.host in scene.collectors:
            yield DaemonDown(sign.host, "collector")

    def asks(self, sign: Absence, scene: Scene) -> Iterator[HostDown]:
        """A master that cannot write its log, for one, cannot log its stop either."""
        if sign.key.how is How.REAPPEARED:
            yield HostDown(sign.host)

    def mended(self, sign: Absence, scene: Scene) -> bool:
        return sign.key.how is not How.RESET or scene.ran_well(sign.host, sign.since)


def _comeback(host: Host, outage: Outage, back: float, scene: Scene) -> Absence:
    is_a_reboot, is_planned = outage.how is not How.REAPPEARED, outage.how is How.REBOOTED
    answer = host.answers.processes
    uptime = length_of_time(answer.at - outage.since) if answer and is_a_reboot else ""
    last_worked = scene.pool.store.last_time_before(host, outage.since - ONE_MOMENT) or outage.since
    return Absence(
        key=outage.why,
        incident=host.name,
        evidence=outage.lines,
        answers=[answer.excerpt(f"the host has been up for {uptime}")] if answer and uptime else [],
        severity=Severity.INFO if is_planned else Severity.WARNING,
        host=host.name,
        inferred=not is_a_reboot,
        before=back - last_worked,
        after=_FELT_AFTER,
        is_planned=is_planned,
        standing=Standing.ALONE if is_a_reboot else Standing.ONLY_AS_CAUSE,
        since=outage.since,
    )
