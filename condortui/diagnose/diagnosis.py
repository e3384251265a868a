"""Runs the rules, hangs symptoms beneath their causes, and ranks the result."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

from condortui.diagnose.detect.expectations.patience import Patience
from condortui.diagnose.detect.job_scene import Asked, JobScene
from condortui.diagnose.detect.reasons import kinds_told
from condortui.diagnose.detect.rules import RULES
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import AnySign, Rule
from condortui.diagnose.detect.streaks import thinned
from condortui.diagnose.detect.troubles import has_only_a_vacate_reason
from condortui.diagnose.link.causes import CausalTable
from condortui.diagnose.link.groups import Groups
from condortui.diagnose.own_faults import own_faults
from condortui.diagnose.tell.findings import findings_of
from condortui.diagnose.tell.wait_words import verdicts_of_idle_jobs
from condortui.diagnose.weigh.weights import rank
from condortui.model.jobs.job import Account, Ending, Job, Run, Status
from condortui.model.logs.kinds import Kind, Trait
from condortui.pool.pool import Pool
from condortui.state.daemons.roster import Roster
from condortui.state.idle.waits import waits_in

_SIGNS_PER_STEP = 200
_table_for = lru_cache(CausalTable)


class _JobSigns(NamedTuple):
    job: Job
    by_rule: dict[Rule[Any], list[AnySign]]
    asked: Asked | None  # What else they rest on.


class Diagnosis:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        by_kind = {rule.kind: rule for rule in RULES}
        self._table = _table_for(frozenset(by_kind))
        self._rules = [by_kind[kind] for kind in self._table.order]
        self._job_rules = tuple(rule for rule in self._rules if type(rule).of_job is not Rule.of_job)
        self._of_jobs: dict[str, _JobSigns] = {}
        self._roster = Roster(pool)
        self._patience = Patience()

    def update(self) -> Iterator[None]:
        """Yields between small steps. The pool's findings are replaced at the end, all at once."""
        pool = self._pool
        if not self._roster.is_current:
            self._roster = Roster(pool)
            yield
        scene = Scene(pool, self._roster, self._patience)
        yield from self._review_changed_jobs(scene)
        unnumbered = [self._signs_of(job, scene) for job in pool.jobs.unnumbered if _is_troubled(job)]
        of_jobs: defaultdict[Rule[Any], list[list[AnySign]]] = defaultdict(list)
        for job, by_rule, _ in [*self._of_jobs.values(), *unnumbered]:
            scene.troubled.append(job)
            if job.has_failed:
                scene.failed.append(job)
            for rule, signs in by_rule.items():
                of_jobs[rule].append(signs)
            yield
        for wait in waits_in(scene.matchmaking):
            scene.waits.append(wait)
            yield
        groups = Groups(self._table, scene)
        for rule in self._rules:
            signs = _with_times(rule.of_pool(scene), scene)
            for of_one_job in of_jobs[rule]:
                if rule.takes_samples:
                    of_one_job[:] = _with_one_cause_each(of_one_job, rule, groups, scene)
                    yield
                signs += of_one_job
            signs.sort(key=_time_order)
            yield from islice(groups.place(signs, rule), 0, None, _SIGNS_PER_STEP)
            yield
        trees = []
        for root in groups.roots:
            tree = yield from findings_of(root, scene)
            trees.append((rank(root, tree[0]), tree))
        trees.sort(key=itemgetter(0))
        failed_by_themselves = own_faults(groups.roots, pool)
        yield
        pool.own_faults, pool.waits = failed_by_themselves, verdicts_of_idle_jobs(scene)
        pool.findings = [finding for _, tree in trees for finding in tree]

    def _review_changed_jobs(self, scene: Scene) -> Iterator[None]:
        jobs = self._pool.jobs
        changed, jobs.changed = jobs.changed, set()
        for job_id, known in self._of_jobs.items():
            if known.asked and not scene.still_answers(known.asked) and job_id in jobs.by_id:
                changed.add(job_id)
        for job_id in sorted(changed):  # Neighbours stay together in memory, and every later pass is quicker.
            job = jobs.by_id.get(job_id)
            if job and _is_troubled(job):
                self._of_jobs[job_id] = self._signs_of(job, scene)
            else:
                self._of_jobs.pop(job_id, None)
            yield
        self._forget_evicted_jobs(scene)

    def _forget_evicted_jobs(self, scene: Scene) -> None:
        """A job that a cap evicted keeps its signs while they are active, up to a tenth of that cap."""
        evicted = [job_id for job_id in self._of_jobs if job_id not in self._pool.jobs.by_id]
        excess = len(evicted) - self._pool.settings.caps.finished_jobs // 10
        for count, job_id in enumerate(evicted):
            by_rule = self._of_jobs[job_id].by_rule
            if count < excess or all(rule.mended(signs[-1], scene) for rule, signs in by_rule.items()):
                del self._of_jobs[job_id]

    def _signs_of(self, job: Job, scene: JobScene) -> _JobSigns:
        sample, left_out = thinned(job)
        scene.asked = {}
        by_rule = {}
        for rule in _rules_for(kinds_told(sample), self._job_rules):
            if signs := list(rule.of_job(sample if rule.takes_samples else job, scene)):
                by_rule[rule] = _with_times(signs, scene)
                if left_out and rule.takes_samples:
                    _count_in(left_out, signs, job)
        return _JobSigns(job, by_rule, dict(scene.asked) or None)


@lru_cache(1024)
def _rules_for(kinds: frozenset[Kind], rules: tuple[Rule[Any], ...]) -> list[Rule[Any]]:
    return [rule for rule in rules if not rule.needs or not kinds.isdisjoint(rule.needs)]


def _count_in(left_out: dict[Account, list[Run]], signs: list[AnySign], job: Job) -> None:
    for sign in signs:
        sign.job = job
        if sign.run and (runs := left_out.get(sign.run.accounts[0])):
            sign.like_runs = runs
            sign.count *= 1 + len(runs)
            sign.last += (runs[-1].end or 0) - (sign.run.end or 0)


def _with_one_cause_each(signs: list[AnySign], rule: Rule[Any], groups: Groups, scene: Scene) -> list[AnySign]:
    """The signs of one job. If runs that look alike may have different causes, the rule judges every run."""
    if not (job := signs[0].job) or all(groups.has_one_cause(sign, rule) for sign in signs if sign.like_runs):
        return signs
    return _with_times(rule.of_job(job, scene), scene)


def _with_times(found: Iterable[AnySign], scene: JobScene) -> list[AnySign]:
    signs = list(found)
    for sign in signs:
        times = [scene.time(event) for event in sign.evidence] or [excerpt.at for excerpt in sign.answers]
        sign.first = sign.first or min(times)
        sign.last = sign.last or max(times)
    return signs


def _is_troubled(job: Job) -> bool:
    """Most jobs run once and end well, and no rule needs to look at those."""
    if len(job.runs) > 1 or job.status is Status.HELD or has_only_a_vacate_reason(job):
        return True
    if any(run.troubled or run.ending not in (None, Ending.COMPLETED) or run.exit_failed for run in job.runs):
        return True
    if job.runs and job.runs[-1].events(Kind.POLICY_SUSPENDS):
        return True
    ad = job.listing.ad if job.listing else None
    if ad and (ad.exit_code or ad.exit_signal or ad.remove_reason or ad.grid_down_since):
        return True
    return any(Trait.CALM not in account.events[0].kind.traits for account in job.queue)


def _time_order(sign: AnySign) -> tuple[float, float, str, str, int]:
    if not sign.evidence:
        return sign.first, sign.last, sign.answers[0].host, sign.answers[0].text, 0
    first = sign.evidence[0]
    return sign.first, sign.last, first.log.host, first.log.file, first.seq
