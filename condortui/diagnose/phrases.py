"""Wording that many rules need."""

from collections.abc import Iterable

from condortui.diagnose.sign import Sign
from condortui.model.job import Job
from condortui.model.words import counted, listed, natural


def number(job: Job | None) -> str:
    """As HTCondor's tools take it."""
    return job.id.rpartition("#")[2] if job and job.id else "JOB"


def jobs_of(signs: list[Sign]) -> str:
    ids = {sign.job.id for sign in signs if sign.job and sign.job.id}
    return counted(len(ids), "job") if len(ids) > 1 else f"job {ids.pop()}" if ids else "a job"


def names(hosts: Iterable[str | None], otherwise: str = "an unknown host") -> str:
    return listed(sorted(set(filter(None, hosts)), key=natural)) or otherwise


def hosts_of(signs: list[Sign], otherwise: str = "the execute host") -> str:
    return names((sign.host for sign in signs), otherwise)


def on_hosts(signs: list[Sign]) -> str:
    return f" on {hosts}" if (hosts := hosts_of(signs, "")) else ""


def on_schedd(job: Job | None) -> str:
    return f"on {job.schedd}" if job and job.schedd else "on the submit host"


def times(signs: list[Sign]) -> str:
    count = sum(sign.count for sign in signs)
    return "" if count == 1 else f" {count:,} times"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
