import re
from collections.abc import Iterator

from condortui.diagnose.phrases import hosts_of
from condortui.diagnose.reasons import fullest, relayed_from, trouble, words
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.model.job import Job
from condortui.model.kinds import Kind
from condortui.model.words import brief
from condortui.pool.runs import EXECUTE_SIDE


class FdExhaustion(Rule):
    """A daemon ran out of file descriptors."""

    kind = "fd-exhaustion"
    symptom = "descriptor shortage", "descriptor shortages"

    def of_job(self, job: Job, scene: Scene) -> Iterator[Sign]:
        for run, events in trouble(job, Kind.FD_EXHAUSTION):
            best = fullest(events)
            relayed = relayed_from(events) or best.log.daemon in EXECUTE_SIDE
            host = (run.host if run else None) or relayed_from(events) if relayed else best.log.host
            facts = {"daemon": "starter" if relayed else "schedd" if run is None else "shadow"}
            yield Sign(host, events[:3], host=host, job=job, run=run, detail=words(best), facts=facts)

    def of_pool(self, scene: Scene) -> Iterator[Sign]:
        kinds = Kind.FD_EXHAUSTION, Kind.FATAL_ERROR, Kind.CANNOT_LOG, Kind.CONNECT_FAILED, Kind.AUTHENTICATION_FAILED
        for burst in scene.faults.of(*kinds):
            event, host, daemon = burst.last, burst.last.log.host, burst.last.log.daemon
            if event.kind is Kind.FD_EXHAUSTION or re.search(
                r"Too many open files|errno: 24\b|OUT OF FILE", event.text
            ):
                explains = [("crash", host, daemon), ("down", host), ("isolated", host), (daemon, host)]
                yield Sign(
                    host,
                    burst.evidence,
                    host=host,
                    count=burst.count,
                    detail=words(event),
                    facts={"daemon": daemon},
                    explains=explains,
                )

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        sign, host = signs[-1], hosts_of(signs)
        daemon = sign.facts["daemon"]
        return Story(
            f"The {daemon} on {host} has run out of file descriptors",
            f"It has too many open files: {brief(sign.detail)}",
            f"On {host}, compare `ls /proc/PID/fd | wc -l` with `/proc/PID/limits` for the {daemon}. Raise "
            f"{daemon.upper()}_MAX_FILE_DESCRIPTORS (and LimitNOFILE in its systemd unit), then `condor_restart`.",
        )

    def mended(self, sign: Sign, scene: Scene) -> bool:
        return scene.stayed_up(sign.host, sign.facts["daemon"], sign.last) or super().mended(sign, scene)
