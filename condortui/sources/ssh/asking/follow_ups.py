"""Questions that an answer gives rise to. They have no schedule of their own."""

import time
from collections import Counter
from typing import Any

from condortui.answers.query import Query
from condortui.answers.start import start_query
from condortui.answers.users_files import dag_log_query, error_file_query
from condortui.model.answer import Answer, Question
from condortui.model.condor.ads import JobAd, PoolAds
from condortui.model.jobs.batch import batch_name

FOLLOW_UPS = (Question.DAG_LOG, Question.ERROR_FILE, Question.START)

_AT_ONCE = 10  # Of each question.
_STARTS_EVERY = 60  # Seconds.
_REST_FACTOR = 100
_BATCHES_KEPT = 1000


class FollowUps:
    def __init__(self) -> None:
        self._wanted: list[Query] = []
        self._quoted_batches: dict[tuple[str, str | None, str], None] = {}
        self._false_starts: set[tuple[str, str]] = set()  # Machines and texts, when they were last asked about.
        self._starts_asked_at = 0.0
        self._starts_took = 0.0

    def note(self, answer: Answer[Any]) -> None:
        question = answer.reply.question
        if question is Question.START:
            self._starts_took += answer.reply.seconds
        elif question is Question.COLLECTOR and answer.value:
            self._note_slots(answer.value)
        elif question is Question.HISTORY and answer.value:
            self._note_history(answer.value, answer.reply.subject)

    def take(self) -> list[Query]:
        wanted, self._wanted = self._wanted, []
        return wanted

    def _note_history(self, ads: tuple[JobAd, ...], schedd_name: str) -> None:
        """The history has the newest first, and those matter most. Of each batch, one error file is read."""
        self._wanted += [query for ad in ads if (query := dag_log_query(ad, schedd_name))][:_AT_ONCE]
        fresh: dict[tuple[str, str | None, str], Query] = {}
        for ad in ads:
            batch = schedd_name, ad.owner, batch_name(ad)
            is_wanted = len(fresh) < _AT_ONCE and batch not in fresh and batch not in self._quoted_batches
            if is_wanted and (query := error_file_query(ad, schedd_name)):
                fresh[batch] = query
        self._wanted += fresh.values()
        self._quoted_batches = dict.fromkeys([*self._quoted_batches, *fresh][-_BATCHES_KEPT:])

    def _note_slots(self, ads: PoolAds) -> None:
        false = {(ad.machine, ad.false_start) for ad in ads.slots if ad.false_start and not ad.closure}
        rest = max(_REST_FACTOR * self._starts_took, 0 if false - self._false_starts else _STARTS_EVERY)
        if time.monotonic() < self._starts_asked_at + rest:
            return
        self._false_starts, self._starts_asked_at, self._starts_took = false, time.monotonic(), 0.0
        texts = Counter(start for _, start in sorted(false) if "***" not in start)
        self._wanted += [start_query(start) for start, _ in texts.most_common(_AT_ONCE)]
