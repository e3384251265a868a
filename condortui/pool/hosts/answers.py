"""What one host has answered."""

from collections import deque
from dataclasses import replace
from typing import Any

from condortui.model.answer import OF_A_SCHEDD, PASTED, Answer, Question, Reply
from condortui.model.condor.ads import JobAd, KnownHost, PoolAds
from condortui.model.condor.analysis import Analysis
from condortui.model.condor.host_config import HostConfig
from condortui.model.condor.local_daemons import local_daemons
from condortui.model.condor.processes import Processes
from condortui.model.condor.start import ClosedSlot

_CONFIGS_KEPT = 5
_HISTORY_JOBS_KEPT = 20_000
_FAILURES_KEPT = 100
_ANALYSIS_LASTS = 1800  # Seconds. It is repeated sooner than that for as long as its job is idle.
_USERS_FILES_KEPT = 50  # Of each sort.


class Answers:
    """The latest good answer to each question. A failure is kept beside it, and never replaces it."""

    def __init__(self) -> None:
        self.failures: dict[tuple[Question, str], Answer[Any]] = {}  # Only while the question goes on failing.
        self.failed_at: deque[Reply] = deque(maxlen=_FAILURES_KEPT)
        self.configs: deque[Answer[HostConfig]] = deque(maxlen=_CONFIGS_KEPT)  # Each differs from the one before.
        self.first_at: dict[Question, float] = {}  # When each question first got a good answer.
        self._latest: dict[tuple[Question, str], Answer[Any]] = {}
        self._histories: deque[Answer[tuple[JobAd, ...]]] = deque()  # Each has jobs that the ones before it lack.
        self._history_jobs = 0

    def __bool__(self) -> bool:
        """Whether the host was really asked how things are."""
        return any(question not in (Question.CLOCK, *PASTED) for question, _ in (*self._latest, *self.failures))

    def take(self, answer: Answer[Any]) -> None:
        key = answer.reply.question, answer.reply.subject
        if answer.reply.question is Question.COLLECTOR:
            self._forget_analyses(before=answer.at - _ANALYSIS_LASTS)
        if answer.failure:
            self.failures[key] = answer
            self.failed_at.append(answer.reply)
            return
        self.failures.pop(key, None)
        self._latest[key] = answer
        self.first_at.setdefault(answer.reply.question, answer.at)
        if isinstance(answer.value, HostConfig) and (not self.configs or self.configs[-1].value != answer.value):
            self.configs.append(answer)
            if not answer.value.fault:
                self._forget_schedds_not_in(answer.value)
        elif answer.reply.question is Question.HISTORY:
            self._keep_history(answer)
        elif answer.reply.question in (Question.COLLECTOR, Question.START):
            self._mark_closed_slots()
        elif answer.reply.question in (Question.DAG_LOG, Question.ERROR_FILE):
            for old in [one for one in self._latest if one[0] is answer.reply.question][:-_USERS_FILES_KEPT]:
                del self._latest[old]

    def forget(self) -> None:
        """Nobody asks the host any more. Only its clock still matters, for the lines that were read."""
        self._latest = {key: answer for key, answer in self._latest.items() if key[0] is Question.CLOCK}
        self.failures.clear()
        self.configs.clear()
        self.first_at.clear()

    def to(self, question: Question, subject: str = "") -> Answer[Any] | None:
        return self._latest.get((question, subject))

    def each_to(self, question: Question) -> list[Answer[Any]]:
        """One for each subject."""
        return [answer for (asked, _), answer in self._latest.items() if asked is question]

    def was_asked(self, question: Question) -> bool:
        return (question, "") in self._latest or (question, "") in self.failures

    @property
    def processes(self) -> Answer[Processes] | None:
        return self.to(Question.PROCESSES)

    @property
    def collector(self) -> Answer[PoolAds] | None:
        return self.to(Question.COLLECTOR)

    @property
    def analyses(self) -> list[Answer[Analysis]]:
        return self.each_to(Question.ANALYSIS) + self.each_to(Question.PASTED_ANALYSIS)

    @property
    def pasted(self) -> list[Answer[Any]]:
        return [answer for (question, _), answer in self._latest.items() if question in PASTED]

    @property
    def partly_read(self) -> list[Answer[Any]]:
        return [answer for answer in self._latest.values() if answer.unread]

    @property
    def known_hosts(self) -> Answer[tuple[KnownHost, ...]] | None:
        return self.to(Question.KNOWN_HOSTS)

    @property
    def config(self) -> HostConfig | None:
        """The last config that parsed."""
        return next((one.value for one in reversed(self.configs) if one.value and not one.value.fault), None)

    @property
    def latest_time(self) -> float:
        return max((answer.at for answer in self._latest.values()), default=0.0)

    def replies(self) -> list[Reply]:
        """In time order: all that it takes to come to the same state again."""
        answers = [*self.configs, *self._histories, *self._latest.values(), *self.failures.values()]
        return sorted({answer.reply for answer in answers}, key=lambda reply: (reply.at, reply.question, reply.subject))

    def _forget_analyses(self, before: float) -> None:
        for answers in (self._latest, self.failures):
            for key, answer in list(answers.items()):
                if answer.reply.question in (Question.ANALYSIS, Question.START) and answer.at < before:
                    del answers[key]

    def _mark_closed_slots(self) -> None:
        """Puts what is known of each START into the slots' own ads, so that nothing else need look in two places."""
        answer, starts = self.collector, self.each_to(Question.START)
        if not (starts and answer and answer.value):
            return
        closures = {slot: closure for start in starts for slot, closure in (start.value or {}).items()}
        slots = tuple(
            ad._replace(closure=closures.get(ClosedSlot(ad.machine, ad.name, ad.false_start)))
            if ad.false_start and ad.false_start != "false"
            else ad
            for ad in answer.value.slots
        )
        self._latest[Question.COLLECTOR, ""] = replace(answer, value=answer.value._replace(slots=slots))

    def _forget_schedds_not_in(self, config: HostConfig) -> None:
        names = {"", *(other.name for other in local_daemons(config, "SCHEDD"))}
        for answers in (self._latest, self.failures):
            for question, name in list(answers):
                if question in OF_A_SCHEDD and name not in names:
                    del answers[question, name]

    def _keep_history(self, answer: Answer[tuple[JobAd, ...]]) -> None:
        if not (jobs := answer.value):
            return
        self._histories.append(answer)
        self._history_jobs += len(jobs)
        while self._history_jobs > _HISTORY_JOBS_KEPT and len(self._histories) > 1:
            self._history_jobs -= len(self._histories.popleft().value or ())
