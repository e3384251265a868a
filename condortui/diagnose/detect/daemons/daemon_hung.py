from collections.abc import Iterator

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Standing, Story
from condortui.diagnose.link.topics import DaemonDown, HostDown, Killed
from condortui.diagnose.tell.who import Who
from condortui.model.condor.codes import Signal
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Kind, Severity

_NOT_RESPONDING_TIMEOUT = 3600  # By default a daemon has been silent this long when it is killed.
_KILLING_A_JOB = "request to hardkill"  # The run was ending already, so the hang itself cost no work.
_CHILD_OF = {"startd": "starter", "schedd": "shadow"}

Hang = Sign[str]
"""The key is the daemon that hung."""


class DaemonHung(Rule[Hang]):
    """A daemon was killed for not responding. A warning for a starter that had been told to kill its job."""

    kind = "daemon-hung"
    symptom = "hang", "hangs"

    def of_pool(self, scene: Scene) -> Iterator[Hang]:
        bursts = list(scene.faults.of(Kind.DAEMON_HUNG))
        # The master logs a hang twice: by pid when it kills the daemon, and by name when it has died.
        told_by_name = {(burst.first.log, burst.first.pid) for burst in bursts if "daemon" in burst.first.fields}
        for burst in bursts:
            event = burst.first
            daemon = _who_hung(event, scene)
            was_ending = _KILLING_A_JOB in event.body
            is_told_twice = "daemon" not in event.fields and (event.log, event.pid) in told_by_name
            yield Sign(
                key=daemon,
                incident=event.log.host,
                evidence=burst.evidence,
                severity=Severity.WARNING if was_ending else Severity.ERROR,
                standing=Standing.ONLY_AS_CAUSE if was_ending else Standing.ALONE,
                host=event.log.host,
                count=0 if is_told_twice else burst.count,
                before=_NOT_RESPONDING_TIMEOUT if daemon in ("startd", "schedd", "collector") else 30,
            )

    def explains(self, sign: Hang, scene: Scene) -> Iterator[Killed | DaemonDown | HostDown]:
        for event in sign.evidence:
            # With NOT_RESPONDING_WANT_CORE the parent sends SIGABRT first.
            yield Killed(sign.host, sign.key, event.pid, Signal.KILL)
            yield Killed(sign.host, sign.key, event.pid, Signal.ABRT)
        yield DaemonDown(sign.host, sign.key)
        if sign.key in ("startd", "schedd", "shared_port"):
            yield HostDown(sign.host)

    def is_unexplained(self, signs: list[Hang]) -> bool:
        return True

    def story(self, signs: list[Hang], scene: Scene) -> Story:
        who, daemon = Who(signs, scene), signs[0].key
        return Story(
            f"The {daemon} on {who.hosts(scene.role(daemon))} hung, and was killed",
            f"It did not answer its parent in time{who.times}. The logs do not say why; usual causes are a slow file "
            "system, slow DNS and heavy load.",
            f"Read the last lines before the silence in {who.log(daemon)}. Check for a hung mount or a slow disk under "
            "LOG, SPOOL and EXECUTE. Raise NOT_RESPONDING_TIMEOUT only if it was just busy.",
            knobs=("NOT_RESPONDING_TIMEOUT",),
        )

    def mended(self, sign: Hang, scene: Scene) -> bool:
        return scene.stayed_up(sign.host, sign.key, sign.last) or scene.ran_well(sign.host, sign.last)


def _who_hung(event: Event, scene: Scene) -> str:
    if daemon := event.fields.get("daemon"):
        return daemon.lower()
    if child := _CHILD_OF.get(event.log.daemon):
        return child
    for daemon, marks in sorted(scene.pool.hosts[event.log.host].lives.items()):
        if any(mark.pid == event.pid and mark.log is event.log for mark in marks):
            return daemon
    return "daemon"
