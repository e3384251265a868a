"""The problems that were reported lately. `condortui silence` is given only an id, and learns the rest from here.

This is only a memory: a file that cannot be read or written is passed over.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_state_path

from condortui.atomic import write_atomically
from condortui.model.finding import Finding, families
from condortui.model.lengths import DAY
from condortui.model.logs.kinds import Severity
from condortui.model.silence import Silence
from condortui.silences.values import names, text

_VERSION = 2
_KEPT_FOR = DAY
_MOST_PROBLEMS = 1000  # Of one pool.
_DIGEST_LENGTH = 16


class Reported(NamedTuple):
    id: str
    pool: str
    hosts: tuple[str, ...]
    summary: str
    symptoms: tuple[str, ...]  # Their ids.
    at: float
    severity: Severity
    central_manager: str | None

    def silence(self, until: float, reason: str) -> Silence:
        return Silence(self.id, until, reason, self.pool, self.hosts, self.summary, self.central_manager, self.severity)


def remember(pool: str, findings: list[Finding], now: float, central_manager: str | None) -> None:
    """Earlier problems are kept too, because this run may have read only some of the pool's hosts."""
    current = {problem.id: problem for problem in _problems(pool, findings, now, central_manager)}
    path = _folder() / f"{hashlib.sha256(os.fsencode(pool)).hexdigest()[:_DIGEST_LENGTH]}.json"
    earlier = [problem for problem in _load(path, now) if problem.id not in current]
    problems = [*current.values(), *earlier][:_MOST_PROBLEMS]
    saved = {"format_version": _VERSION, "problems": [problem._asdict() for problem in problems]}
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, json.dumps(saved).encode())


def recall(finding_id: str, now: float) -> list[Reported]:
    """For each pool, the problem that has this id, or that has a symptom with it."""
    problems = (problem for path in sorted(_folder().glob("*.json")) for problem in _load(path, now))
    by_pool: dict[str, Reported] = {}
    for problem in problems:
        if finding_id == problem.id or finding_id in problem.symptoms:
            by_pool.setdefault(problem.pool, problem)
    return [by_pool[pool] for pool in sorted(by_pool)]


def _folder() -> Path:
    return user_state_path("condortui") / "problems"


def _problems(pool: str, findings: list[Finding], now: float, central_manager: str | None) -> Iterator[Reported]:
    for root, *symptoms in families(findings):
        symptom_ids = tuple(symptom.id for symptom in symptoms)
        yield Reported(root.id, pool, root.hosts, root.summary, symptom_ids, now, root.severity, central_manager)


def _load(path: Path, now: float) -> list[Reported]:
    try:
        saved = json.loads(path.read_bytes())
        problems = map(_reported, saved["problems"] if saved["format_version"] == _VERSION else ())
        return [problem for problem in problems if now - problem.at < _KEPT_FOR]
    except (OSError, ValueError, KeyError, TypeError, OverflowError, RecursionError):
        return []


def _reported(entry: dict[str, Any]) -> Reported:
    return Reported(
        id=text(entry["id"]),
        pool=text(entry["pool"]),
        hosts=names(entry["hosts"]),
        summary=text(entry["summary"]),
        symptoms=names(entry["symptoms"]),
        at=float(entry["at"]),
        central_manager=text(entry.get("central_manager") or "") or None,
        severity=Severity(entry["severity"]),
    )
