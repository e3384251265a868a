from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Standing, Story
from condortui.diagnose.link.topics import DaemonDown, HostDown
from condortui.diagnose.tell.phrases import clock_time, opening
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice, Command
from condortui.model.logs.kinds import Severity
from condortui.model.words import length_of_time
from condortui.pool.hosts.host import Host
from condortui.state.daemons.lives import SLACK, Restart

_NEWS_FOR = 86400
_FELT_AFTER = 60


class Return(Enum):
    CLEAN_REBOOT = auto()
    SUDDEN_REBOOT = auto()
    MASTER_ONLY = auto()  # The master started with no line about its end, and no reboot is known.


@dataclass(kw_only=True, slots=True, eq=False)
class Comeback(Sign[Return]):
    at: float


class HostRebooted(Rule[Comeback]):
    """A host rebooted in the last day. Information if HTCondor was stopped first, and a warning if it was not.

    A master that started again with no line about its end is reported only as the cause of something else.
    """

    kind = "host-rebooted"
    symptom = "restart of the host", "restarts of the host"

    def of_pool(self, scene: Scene) -> Iterator[Comeback]:
        for host in scene.watched():
            for restart in scene.lives(host.name).restarts:
                if sign := _comeback(host, restart, scene):
                    yield sign

    def explains(self, sign: Comeback, scene: Scene) -> Iterator[HostDown | DaemonDown]:
        yield HostDown(sign.host)
        if sign.host in scene.collectors:
            yield DaemonDown(sign.host, "collector")

    def asks(self, sign: Comeback, scene: Scene) -> Iterator[HostDown]:
        """A master that cannot write its log, for one, cannot log its stop either."""
        if sign.key is Return.MASTER_ONLY:
            yield HostDown(sign.host)

    def story(self, signs: list[Comeback], scene: Scene) -> Story:
        who = Who(signs, scene)
        host = who.hosts("this host")
        when = f"at {clock_time(signs[-1].at)}" if len(signs) == 1 else f"(last at {clock_time(signs[-1].at)})"
        match signs[0].key:
            case Return.CLEAN_REBOOT:
                cause = "HTCondor was stopped in good order first, and has started again."
                return Story(f"{opening(host)} was rebooted {when}", cause, "There is nothing to do.")
            case Return.SUDDEN_REBOOT:
                return Story(
                    f"{opening(host)} rebooted {when}, without stopping HTCondor first",
                    "That points to a power cut, a kernel panic or a reset. Jobs that ran there were lost. HTCondor "
                    "has started again.",
                    Advice(f"On {host}, ", Command("journalctl", "-b", "-1", "-e"), " shows the last lines before it."),
                )
            case Return.MASTER_ONLY:
                return Story(
                    f"HTCondor on {host} ended without warning, and started again {when}",
                    "Its logs have no line about a stop. It was killed, or the host lost power or was reset.",
                    f"Read the system log on {host} before that time.",
                )

    def mended(self, sign: Comeback, scene: Scene) -> bool:
        return sign.key is not Return.SUDDEN_REBOOT or scene.ran_well(sign.host, sign.at)


def _comeback(host: Host, restart: Restart, scene: Scene) -> Comeback | None:
    booted, answer = scene.lives(host.name).booted, host.answers.processes
    if (
        answer
        and booted
        and restart.last_known + SLACK < booted <= restart.at + SLACK
        and scene.now - booted < _NEWS_FOR
    ):
        way = Return.CLEAN_REBOOT if restart.was_clean else Return.SUDDEN_REBOOT
        at, answers = booted, [answer.excerpt(f"the host has been up for {length_of_time(answer.at - booted)}")]
    elif not restart.was_clean:
        way, at, answers = Return.MASTER_ONLY, restart.at, []
    else:
        return None
    return Comeback(
        key=way,
        incident=host.name,
        evidence=[restart.line],
        answers=answers,
        severity=Severity.INFO if restart.was_clean else Severity.WARNING,
        host=host.name,
        inferred=way is Return.MASTER_ONLY,
        before=restart.at - _last_line_before(host, at, scene),
        after=_FELT_AFTER,
        is_planned=restart.was_clean,
        standing=Standing.ONLY_AS_CAUSE if way is Return.MASTER_ONLY else Standing.ALONE,
        at=at,
    )


def _last_line_before(host: Host, moment: float, scene: Scene) -> float:
    """The host was still working then."""
    return scene.pool.store.last_time_before(host, moment) or moment
