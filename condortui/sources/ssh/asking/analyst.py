"""Carries idle jobs from the access points to a central manager, where each kind of job is analysed once."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from condortui.answers.analysis import analysis, job_ad, needs_a_secret
from condortui.answers.job_ads import put_to
from condortui.answers.query import Query
from condortui.answers.reading import answer_to
from condortui.model.answer import Answer
from condortui.model.condor.ads import JobAd, PoolAds
from condortui.model.condor.analysis import Analysis
from condortui.model.condor.local_daemons import LocalDaemon, schedd_id
from condortui.model.jobs.idle import kinds_to_analyse
from condortui.sources.ssh.asking.script import run_queries
from condortui.sources.ssh.session import Session

_EVERY = 60  # Seconds, as are the next two.
_REST_FACTOR = 20
_SETTLED = 20  # Most jobs have started by then, so a console analyses sooner only those that were rejected.
_MOST_KINDS = 20  # For each schedd.
_MOST_ROUNDS = 4
_MOST_STARTS = 10
_BIG_POOL = 100  # Slots. With more, it costs less to have the collector search them than to fetch them all.


@dataclass
class _Sample:
    """One job that stands for all that are like it."""

    job_id: str
    attributes: dict[str, str]
    refusing_starts: tuple[str, ...] = ()  # Of the slots that have refused it.
    due: float = 0.0


class Analyst:
    def __init__(self, deliver: Callable[[Answer[Any]], None], timeout: float, follow: bool) -> None:
        self._deliver, self._timeout, self._follow = deliver, timeout, follow
        self._samples: dict[str, dict[tuple[str, Hashable], _Sample]] = {}  # By schedd, and then by job and kind.
        self._expected: set[str] = set()  # Hosts of a snapshot that may yet bring samples.
        self._changed = threading.Condition()
        self._is_analysing = threading.Lock()
        self._rests_until = 0.0
        self._is_big = False

    def expect(self, host: str) -> None:
        with self._changed:
            self._expected.add(host)

    def expect_no_more(self, host: str) -> None:
        with self._changed:
            self._expected.discard(host)
            self._changed.notify_all()

    def take_ads(self, ads: PoolAds) -> None:
        self._is_big = sum(slot.slot_type != "Dynamic" for slot in ads.slots) > _BIG_POOL

    def take_queue(self, queue: Answer[tuple[JobAd, ...]], schedd: LocalDaemon | None, session: Session) -> None:
        """Asks the access point for the whole ad of one job of each new kind."""
        of_schedd = schedd_id(queue.host, queue.reply.subject)
        known, samples = self._samples.get(of_schedd, {}), {}
        host_time = queue.at + (session.basics.skew or 0)
        for kind, ad in kinds_to_analyse(queue.value or (), _MOST_KINDS).items():
            if sample := known.get((ad.number, kind)):
                samples[ad.number, kind] = sample
            elif not self._follow or ad.last_rejection or host_time - ad.since >= _SETTLED:
                whole = self._ask(queue.host, put_to(schedd, job_ad(ad.number)), session)
                if whole.value and "Requirements" in whole.value:  # Otherwise it has just left the queue.
                    samples[ad.number, kind] = _Sample(f"{of_schedd}#{ad.number}", whole.value)
        with self._changed:
            self._samples[of_schedd] = samples

    def wait_for_samples(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._expected, self._timeout)

    @property
    def has_work(self) -> bool:
        return not self._is_analysing.locked() and time.monotonic() >= self._rests_until and bool(self._due())

    def analyse(self, host: str, session: Session) -> None:
        """On a host whose collector answers. Of several such hosts, the first to come does the work."""
        if not self._is_analysing.acquire(blocking=False):
            return
        try:
            began = time.monotonic()
            for sample in self._due():
                sample.due = time.monotonic() + _EVERY
                answer = self._analysis_of(sample, host, session)
                if not _rests_on_a_secret(answer, sample):
                    self._deliver(answer)
                if answer.reply.status is None:
                    break  # The collector or the link is in trouble, and the others would only wait as long.
            self._rests_until = time.monotonic() + _REST_FACTOR * (time.monotonic() - began)
        finally:
            self._is_analysing.release()

    def _analysis_of(self, sample: _Sample, host: str, session: Session) -> Answer[Any]:
        """Which START expressions refuse the job is known only afterwards. Each new one takes another query."""
        for _ in range(_MOST_ROUNDS):
            known = sample.refusing_starts
            answer = self._ask(host, analysis(sample.job_id, sample.attributes, known, self._is_big), session)
            refusing = (slot.start for slot in answer.value.suitable if not slot.accepts) if answer.value else ()
            if not (new := [start for start in dict.fromkeys(refusing) if start not in known]):
                break
            sample.refusing_starts = (*new, *known)[:_MOST_STARTS]
        return answer

    def _due(self) -> list[_Sample]:
        with self._changed:
            samples = [sample for of_host in self._samples.values() for sample in of_host.values()]
        return sorted((sample for sample in samples if sample.due <= time.monotonic()), key=lambda sample: sample.due)

    def _ask(self, host: str, query: Query, session: Session) -> Answer[Any]:
        (reply,) = run_queries(session.connection, host, [query], self._timeout)
        return answer_to(reply)


def _rests_on_a_secret(answer: Answer[Analysis], sample: _Sample) -> bool:
    """The slots were shown a mask in its place, so they may seem to refuse a job that they would take."""
    if answer.value is None:
        return False
    starts = {slot.start for slot in answer.value.slots if not slot.accepts}
    return needs_a_secret([sample.attributes["Requirements"], *starts], sample.attributes)
