"""Small pieces of wording. Those that name hosts give whole names; `Who` gives short ones, and suits a story better."""

from collections.abc import Iterable
from datetime import datetime

from condortui.diagnose.sign import AnySign
from condortui.model.job import Job
from condortui.model.words import brief, counted, listed, natural

NO_LINE_SAYS_WHY = "No line says why."
"""A story that admits this uses these words, so that a clue that is found later can take their place."""


def number(job: Job | None) -> str:
    """As HTCondor's tools take it."""
    return job.id.rpartition("#")[2] if job and job.id else "JOB"


def jobs_of(signs: list[AnySign]) -> str:
    ids = {sign.job.id for sign in signs if sign.job and sign.job.id}
    if len(ids) == 1:
        return f"job {ids.pop()}"
    return counted(len(ids), "job") if ids else "a job"


def names(hosts: Iterable[str | None], otherwise: str = "an unknown host") -> str:
    return listed(sorted(set(filter(None, hosts)), key=natural)) or otherwise


def hosts_of(signs: list[AnySign], otherwise: str = "the execute host") -> str:
    return names((sign.host for sign in signs), otherwise)


def on_hosts(signs: list[AnySign]) -> str:
    return f" on {hosts}" if (hosts := hosts_of(signs, "")) else ""


def on_schedd(job: Job | None) -> str:
    return f"on {job.schedd}" if job and job.schedd else "on the submit host"


def times(signs: list[AnySign]) -> str:
    count = sum(sign.count for sign in signs)
    return "" if count == 1 else f" {count:,} times"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def opening(names: str) -> str:
    """Hosts at the start of a sentence. "the execute host" takes a capital, and a host's own name never does."""
    return sentence(names) if names.startswith(("the ", "this ", "a ", "an ")) else names


def quoted(text: str, most: int = 500) -> str:
    """A daemon's words, to end a sentence with."""
    text = brief(text, most)
    return text if text.endswith((".", "!", "?", "…")) else f"{text.removesuffix(':').rstrip()}."


def sentences(*parts: str) -> str:
    """Joins those that are not empty."""
    return " ".join(part for part in parts if part)


def clock_time(instant: float) -> str:
    """In this machine's zone, as every other time that we show is."""
    return f"{datetime.fromtimestamp(instant):%H:%M:%S}"
