import re
from collections.abc import Iterator

from condortui.diagnose.phrases import hosts_of, jobs_of, names, number, on_schedd, times
from condortui.diagnose.reasons import (
    words,
)
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story, Topic, run_topic
from condortui.model.address import is_ip
from condortui.model.event import Event
from condortui.model.job import Ending, Job, Run
from condortui.model.kinds import Kind, Severity
from condortui.model.words import brief

_RACE = re.compile(r"AUTHENTICATE:100[256]")
_PERSISTENT = 3


class ClaimFailed(Rule):
    """A schedd could not claim, or a shadow could not activate (status 108), a slot that it was given.

    Slots decline now and then on a healthy pool, so that is a warning until one job meets it three times running.
    """

    kind = "claim-failed"
    symptom = "claim failed", "claims failed"

    def of_job(self, job: Job, scene: Scene) -> Iterator[Sign]:
        signs = [
            self._sign(job, a.events[:1], scene.pool.jobs.host_of(a), None, scene)
            for a in job.queue
            if a.events[0].kind is Kind.CLAIM_FAILED
        ]
        for index, run in enumerate(job.runs):
            if not run.began and run.ending is not Ending.REMOVED:
                events = run.events(Kind.ACTIVATION_FAILED) or run.events(Kind.SHADOW_EXITED)
                sign = self._sign(job, events[:1], run.host, run, scene)
                # A claim that an earlier run left unusable.
                earlier = [
                    r
                    for r in job.runs[max(0, index - 3) : index]
                    if r.host == run.host and run.start - (r.end or 0) < 60
                ]
                sign.asks = [*map(run_topic, reversed(earlier)), *sign.asks]
                signs.append(sign)
        started = max((run.start for run in job.runs if run.began), default=0.0)
        since = [sign for sign in signs if scene.time(sign.evidence[0]) > started]
        for sign in signs:
            if sign.facts["race"] and len(signs) < _PERSISTENT:
                sign.key = None  # However big the pool, its lost races are one row.
        for sign in since:
            if len(since) >= _PERSISTENT or not sign.facts["race"]:
                sign.severity = Severity.ERROR
        yield from signs

    def of_pool(self, scene: Scene) -> Iterator[Sign]:
        """The startd's side, which names no job, counts only when no schedd's side was read."""
        if not any(host.writes("schedd", "shadow") for host in scene.pool.hosts.values()):
            for burst in scene.faults.of(Kind.CLAIM_REFUSED):
                host = burst.last.log.host
                yield Sign(host, burst.evidence, Severity.WARNING, host, count=burst.count, explains=[("claim", host)])

    def _sign(self, job: Job, events: list[Event], host: str | None, run: Run | None, scene: Scene) -> Sign:
        event = events[0]
        submit = event.log.host
        race = "declined" in event.fields or event.kind is Kind.SHADOW_EXITED or bool(_RACE.search(event.reason))
        asks: list[Topic] = [
            ("refused", host, submit),
            ("down", host),
            ("no route", host, submit),
            ("unreachable", host),
        ]
        asks += [("unauthenticated", host, submit), ("isolated", submit)]
        # Without banners, neither end's address may be known to be its own.
        if host is None or is_ip(host) or not scene.pool.ledger.directory.names_of(submit):
            asks.append(("refuses", host if host and not is_ip(host) else submit, "startd"))
        return Sign(
            host,
            events,
            Severity.WARNING,
            host,
            [submit],
            job,
            run,
            detail=event.reason,
            facts={"race": "yes" * race},
            explains=[("claim", host), ("waiting", job.id)],
            asks=asks,
            after=300,
        )

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        sign, host = signs[-1], hosts_of(signs)
        submit = names((peer for other in signs for peer in other.peers), "A schedd")
        refusals = [burst.last for burst in scene.faults.of(Kind.CLAIM_REFUSED) if burst.last.log.host == sign.host]
        said = f" The startd says: {brief(words(refusals[0]))}" if refusals and sign.job else ""
        step = "activate its claim" if sign.run else "claim the slot"
        return Story(
            f"{submit} could not {'start' if sign.run else 'claim slots for'} {jobs_of(signs)} on {host}",
            f"The job was matched, but {submit} could not {step}{times(signs)}: {brief(words(sign.evidence[0]))}{said}",
            f"The startd's reason is in {scene.look_in(sign.host, 'startd')}. If it finds the requirements unmet, "
            f"`condor_q -better-analyze {number(sign.job)}` {on_schedd(sign.job)} and `condor_config_val START` "
            f"on {host} show both sides.",
        )

    def mended(self, sign: Sign, scene: Scene) -> bool:
        if not sign.peers:
            return scene.ran_well(sign.host, sign.last)
        if scene.talked_since(sign.host, sign.peers[0], sign.last, "run") and scene.ran_well(sign.host, sign.last):
            return True
        return sign.severity is Severity.WARNING and super().mended(sign, scene)
