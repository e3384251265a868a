from collections import Counter
from collections.abc import Iterator

from condortui.diagnose.phrases import times
from condortui.diagnose.reasons import (
    is_explained,
    kernel_daemon,
    who_signalled,
)
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story, Topic
from condortui.model.codes import signal_name
from condortui.model.event import Event
from condortui.model.job import Ending, Job
from condortui.model.kinds import Kind
from condortui.model.words import brief
from condortui.pool.faults import Burst

_SAME_DEATH = 10


class DaemonCrash(Rule):
    """A daemon died on a signal or a fatal error. Shadows, and starters killed by a signal, have their own kinds."""

    kind = "daemon-crash"
    symptom = "daemon crash", "daemon crashes"

    def of_job(self, job: Job, scene: Scene) -> Iterator[Sign]:
        """A starter's fatal error that nothing else explains."""
        for run in job.runs:
            if not run.troubled or run.ending is Ending.COMPLETED or run.events(Kind.EXEC_FAILED, Kind.TRANSFER_FAILED):
                continue
            for account in (account for account in run.accounts if account.log.daemon == "starter"):
                over = (Kind.FATAL_ERROR, Kind.DAEMON_STOPPING, Kind.JOB_DISCONNECTED)
                event = next((event for event in account.events if event.kind in over), None)
                if event and event.kind is Kind.FATAL_ERROR and not is_explained(event):
                    host = event.log.host
                    yield Sign((host, "starter"), [event], host=host, job=job, run=run, detail="starter")

    def of_pool(self, scene: Scene) -> Iterator[Sign]:
        kinds = Kind.DAEMON_CRASH, Kind.FATAL_ERROR, Kind.STACK_DUMP, Kind.KERNEL_FAULT
        by_daemon: dict[tuple[str, str], list[Burst]] = {}
        for burst in scene.faults.of(*kinds):
            event = burst.last
            daemon = kernel_daemon(event) if "process" in event.fields else event.fields.get("daemon", event.log.daemon)
            if daemon not in ("starter", "shadow") and not _was_told_to_stop(event, daemon.lower(), scene):
                by_daemon.setdefault((event.log.host, daemon.lower()), []).append(burst)
        for (host, daemon), bursts in by_daemon.items():
            # The master, the daemon and the kernel may each tell of the same death.
            counts = Counter[Kind]()
            for burst in bursts:
                counts[burst.last.kind] += burst.count
            teller = max(kinds, key=counts.__getitem__)
            explains: list[Topic] = [
                (daemon, host),
                *[("down", host)] * (daemon in ("startd", "schedd", "shared_port", "master")),
            ]
            explains += [("collector", None)] * (daemon == "collector")
            for burst in bursts:
                back = scene.next_start(host, daemon, scene.time(burst.last))
                yield Sign(
                    (host, daemon),
                    burst.evidence,
                    host=host,
                    count=burst.count * (burst.last.kind is teller),
                    detail=daemon,
                    explains=explains,
                    asks=[("crash", host, daemon)],
                    before=_SAME_DEATH,
                    after=back - scene.time(burst.last) + 120,
                )

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        host, daemon = signs[-1].host, signs[-1].detail
        events = [event for sign in signs[-20:] for event in sign.evidence]
        fatal = next((event for event in reversed(events) if event.kind is Kind.FATAL_ERROR), None)
        signal = next((event.fields["signal"] for event in reversed(events) if "signal" in event.fields), None)
        log = scene.look_in(host, daemon)
        if fatal:
            return Story(
                f"The {daemon} on {host} died: {brief(fatal.reason, 90)}",
                f"It stopped on a fatal error{times(signs)}: {brief(fatal.reason, 500)}",
                f"Read the lines before the error in {log}, and mend what they name. "
                + ("Keep a copy of job_queue.log before removing a damaged record. " * ("corrupt" in fatal.reason))
                + "The master retries by itself; `condor_restart` skips its back-off.",
            )
        last = events[-1]
        how = f"died on {signal_name(signal)}" if signal else "crashed"
        if not signal and "status" in last.fields:
            how = f"exited with status {last.fields['status']}"
        return Story(
            f"The {daemon} on {host} {how}",
            f"condor_{daemon} {how}{times(signs)}. {who_signalled(events, signal)}".strip(),
            f"Read the last lines and any stack dump in {log}, and check `dmesg -T` there. If it crashed by itself, "
            "keep the core file from the log folder, and look for a fix in a newer release.",
        )

    def mended(self, sign: Sign, scene: Scene) -> bool:
        if sign.detail == "starter":
            return scene.ran_well(sign.host, sign.last)
        return scene.stayed_up(sign.host, sign.detail, sign.last)


def _was_told_to_stop(event: Event, daemon: str, scene: Scene) -> bool:
    if event.fields.get("signal") not in ("3", "9", "15"):
        return False
    marks = scene.pool.hosts[event.log.host].life(daemon)
    earlier = [mark for mark in marks if mark.log is event.log and mark.seq < event.seq]
    return bool(earlier) and earlier[-1].kind is Kind.DAEMON_STOPPING
