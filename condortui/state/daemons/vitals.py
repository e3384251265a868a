"""Measures of how well each daemon keeps up."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from condortui.answers.reading import met_only_silence
from condortui.model.answer import Answer, Question
from condortui.model.condor.vitals import PoolVitals, Vital
from condortui.pool.hosts.host import Host, HostStatus
from condortui.pool.pool import Pool
from condortui.state.measured import Measured

# A long queue takes long to list. These answers are short, so they take only as long as the daemon makes them wait.
_SHORT_ANSWERS = {"schedd": Question.FACTORIES, "collector": Question.VITALS}


@dataclass(frozen=True, kw_only=True)
class Vitals(Measured):
    daemon: str
    name: str
    as_of: float
    uptime: float | None  # As of then.
    figures: Mapping[Vital, float]


@dataclass(frozen=True, kw_only=True)
class AnswerTime(Measured):
    daemon: str
    seconds: float
    has_timed_out: bool
    seconds_for_the_host: float  # To list its processes, which needs no daemon.
    silent_for: float | None  # In its log, before it was asked. None if we have no line of it.


def latest_vitals(pool: Pool) -> Answer[PoolVitals] | None:
    answers = (host.answers.to(Question.VITALS) for host in pool.visited.values() if host.answers_now(Question.VITALS))
    return max(filter(None, answers), key=lambda answer: answer.at, default=None)


def vital_signs(pool: Pool) -> Iterator[Vitals]:
    """Of every collector, negotiator and schedd in the pool that is not known to be down."""
    answer = latest_vitals(pool)
    if answer is None or answer.value is None:
        return
    for ad in answer.value.daemons:
        host = pool.resolve(ad.machine)
        if host not in pool.hosts or not pool.hosts[host].is_down(ad.daemon):
            said = ", ".join(f"{vital} {figure:.4g}" for vital, figure in ad.figures.items())
            yield Vitals(
                host=host,
                excerpt=answer.excerpt(f"the {ad.daemon} {ad.name}: {said}"),
                subject=(ad.daemon,),
                daemon=ad.daemon,
                name=ad.name,
                as_of=ad.last_heard - pool.hosts[answer.host].clock.skew if ad.last_heard else answer.at,
                uptime=ad.last_heard - ad.started if ad.last_heard and ad.started else None,
                figures=ad.figures,
            )


def answer_times(pool: Pool) -> Iterator[AnswerTime]:
    for host in pool.visited.values():
        if host.status is HostStatus.OK and host.answers.to(Question.PROCESSES):
            yield from filter(None, (_answer_time(host, daemon) for daemon in _SHORT_ANSWERS))


def _answer_time(host: Host, daemon: str) -> AnswerTime | None:
    failures = (one for (asked, _), one in host.answers.failures.items() if asked.daemon == daemon)
    late = [one for one in failures if met_only_silence(one.reply)]
    short, processes = host.answers.to(_SHORT_ANSWERS[daemon]), host.answers.processes
    answer = max([*late, *filter(None, [short])], key=lambda answer: answer.at, default=None)
    if not (answer and processes) or (Question.PROCESSES, "") in host.answers.failures or host.is_down(daemon):
        return None
    if host.is_suspended(daemon):
        return None  # That is told as such, and must not be taken for slowness once it is over.
    last_word = host.last_word(daemon)
    return AnswerTime(
        host=host.name,
        excerpt=answer.excerpt(answer.failure or f"answered after {answer.reply.seconds:.1f} s"),
        subject=(daemon,),
        is_first=not any(asked.daemon == daemon for asked in host.answers.first_at),
        daemon=daemon,
        seconds=answer.reply.seconds,
        has_timed_out=answer.failure is not None,
        seconds_for_the_host=processes.reply.seconds,
        silent_for=max(0.0, answer.at - last_word) if last_word else None,
    )
