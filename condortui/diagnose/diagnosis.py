"""Runs the rules, hangs symptoms beneath their causes, and ranks the result."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from zlib import crc32

from condortui.diagnose.rules import RULES
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Topic, run_topic
from condortui.model.event import UNDATED, Event
from condortui.model.finding import Finding
from condortui.model.job import Job, job_order
from condortui.model.kinds import Kind, Severity
from condortui.model.words import counted, natural
from condortui.pool.pool import Pool

_EVIDENCE = 10
_LOOK_BACK = 30
_OF_JOBS = [rule for rule in RULES if type(rule).of_job is not Rule.of_job]
_CALM = (Kind.JOB_SUBMITTED, Kind.MATCHED, Kind.JOB_NOTE, Kind.PARALLEL_SHADOW)


@dataclass(eq=False)
class _Group:
    id: str
    rule: Rule
    parent: "_Group | None"
    signs: list[Sign] = field(default_factory=list)
    children: list["_Group"] = field(default_factory=list)


class Diagnosis:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._of_jobs: dict[str, tuple[Job, dict[Rule, list[Sign]]]] = {}

    def update(self) -> Iterator[None]:
        """Yields between small steps. The pool's findings are replaced at the end, all at once."""
        pool, scene = self._pool, Scene(self._pool)
        changed, pool.jobs.changed = pool.jobs.changed, set()
        for job_id in changed:
            job = pool.jobs.by_id.get(job_id)
            if job and _is_troubled(job):
                self._of_jobs[job_id] = job, _signs_of(job, scene)
                yield
            else:
                self._of_jobs.pop(job_id, None)
        self._forget_mended(scene)
        of_jobs = [
            *self._of_jobs.values(),
            *((job, _signs_of(job, scene)) for job in pool.jobs.strays if _is_troubled(job)),
        ]
        scene.troubled = [job for job, _ in of_jobs]
        causes, groups = _Causes(), dict[Hashable, _Group]()
        for rule in RULES:
            signs = [_dated(sign, scene) for sign in rule.of_pool(scene)]
            signs += [sign for _, by_rule in of_jobs for sign in by_rule.get(rule, ())]
            signs.sort(key=_sign_order)
            placed = []
            for count, sign in enumerate(signs):
                placed.append((sign, _place(sign, rule, causes.of(sign), groups)))
                if count % 200 == 0:
                    yield
            causes.add(placed)
            yield
        trees = []
        for group in groups.values():
            if group.parent is None:
                trees.append(_findings(group, scene))
                yield
        trees.sort(key=lambda tree: _rank(tree[0]))
        pool.findings = [finding for tree in trees for finding in tree]

    def _forget_mended(self, scene: Scene) -> None:
        """A job that a cap evicted keeps its signs while they are active, up to the same cap."""
        gone = [job_id for job_id in self._of_jobs if job_id not in self._pool.jobs.by_id]
        excess = len(gone) - self._pool.settings.caps.finished_jobs // 10
        for count, job_id in enumerate(gone):
            by_rule = self._of_jobs[job_id][1]
            if count < excess or all(rule.mended(sign, scene) for rule in by_rule for sign in by_rule[rule][-1:]):
                del self._of_jobs[job_id]


class _Causes:
    """Signs of the kinds already placed, by what they can explain. Rules come in causal order, so no cycle forms."""

    def __init__(self) -> None:
        self._of_run: dict[Topic, _Group] = {}
        self._of_topic: dict[Topic, list[tuple[float, float, _Group]]] = {}

    def add(self, placed: list[tuple[Sign, _Group]]) -> None:
        grown = set()
        for sign, group in placed:
            if sign.run:
                self._of_run[run_topic(sign.run)] = group
            for topic in sign.explains:
                spans = self._of_topic.setdefault(topic, [])
                start, end = sign.first - sign.before, sign.last + sign.after
                if spans and spans[-1][2] is group and spans[-1][0] <= start <= spans[-1][1]:
                    spans[-1] = spans[-1][0], max(end, spans[-1][1]), group
                else:
                    spans.append((start, end, group))
                    grown.add(topic)
        for topic in grown:
            self._of_topic[topic].sort(key=lambda span: span[0])

    def of(self, sign: Sign) -> _Group | None:
        for topic in (run_topic(sign.run), *sign.asks) if sign.run else sign.asks:
            if group := self._of_run.get(topic):
                return group
            if spans := self._of_topic.get(topic):
                started = bisect_right(spans, sign.last, key=lambda span: span[0])
                for _, end, group in reversed(spans[max(0, started - _LOOK_BACK) : started]):
                    if sign.first <= end:
                        return group
        return None


def _is_troubled(job: Job) -> bool:
    if len(job.runs) > 1 or (job.runs and (job.runs[0].troubled or job.runs[0].ending not in (None, "completed"))):
        return True
    return any(account.events[0].kind not in _CALM for account in job.queue)


def _signs_of(job: Job, scene: Scene) -> dict[Rule, list[Sign]]:
    found = ((rule, [_dated(sign, scene) for sign in rule.of_job(job, scene)]) for rule in _OF_JOBS)
    return {rule: signs for rule, signs in found if signs}


def _dated(sign: Sign, scene: Scene) -> Sign:
    times = [scene.time(event) for event in sign.evidence]
    sign.first, sign.last = sign.first or min(times), sign.last or max(times)
    return sign


def _sign_order(sign: Sign) -> tuple[float, float, str, str, int]:
    first = sign.evidence[0]
    return sign.first, sign.last, first.log.host, first.log.file, first.seq


def _place(sign: Sign, rule: Rule, parent: _Group | None, groups: dict[Hashable, _Group]) -> _Group:
    """Beneath a cause, all symptoms of a kind are one finding. The id depends on nothing that changes with time."""
    key = rule.kind, parent.id if parent else sign.key
    if (group := groups.get(key)) is None:
        group = groups[key] = _Group(f"f{crc32(ascii(key).encode()):08x}", rule, parent)
        if parent:
            parent.children.append(group)
    group.signs.append(sign)
    return group


def _findings(group: _Group, scene: Scene) -> list[Finding]:
    """The group's finding, then those beneath it."""
    signs, rule = group.signs, group.rule
    beneath = [finding for child in group.children for finding in _findings(child, scene)]
    severities = {sign.severity for sign in signs} | {finding.severity for finding in beneath}
    severity = min(severities, key=lambda severity: severity.rank)
    blocks_work = any(finding.active and finding.severity is Severity.ERROR for finding in beneath)
    jobs = {sign.job.id for sign in signs if sign.job and sign.job.id}.union(*(finding.jobs for finding in beneath))
    faulty = sorted({sign.host for sign in signs if sign.host}, key=natural)
    peers = sorted({peer for sign in signs for peer in sign.peers}, key=natural)
    dated = [sign for sign in signs if any(event.basis != UNDATED for event in sign.evidence)]
    times = [t for sign in dated for t in (sign.first, sign.last)] or [t for f in beneath if (t := f.first_seen)]
    count = max(1, sum(sign.count for sign in signs))
    finding = Finding(
        group.id,
        rule.kind,
        severity,
        "inferred" if all(sign.inferred for sign in signs) else "seen",
        group.parent.id if group.parent else None,
        blocks_work or any(not rule.mended(sign, scene) for sign in reversed(signs)),
        count,
        min(times, default=None),
        max(times, default=None),
        *rule.story(signs, scene),
        tuple(dict.fromkeys(faulty + peers)),
        tuple(sorted(jobs, key=job_order)),
        _evidence(signs, scene),
        counted(count, *rule.symptom),
    )
    return [finding, *beneath]


def _evidence(signs: list[Sign], scene: Scene) -> tuple[Event, ...]:
    """The first occurrences, which have the full reason, and the latest."""
    early = [event for sign in signs[:4] for event in sign.evidence][: _EVIDENCE - 3]
    unique = {(event.log, event.seq): event for event in (*early, *signs[-1].evidence[-3:])}
    return tuple(entry[0] for _, entry in scene.pool.ordered((event, None) for event in unique.values()))


def _rank(root: Finding) -> tuple[int, bool, int, int, int, str]:
    """What is wrong now comes first, then by the work that it affects."""
    needs_action = root.active and root.severity is not Severity.INFO
    return not needs_action, bool(root.severity.rank), root.severity.rank, -len(root.jobs), -root.count, root.id
