"""Small pieces of wording."""

from datetime import datetime

from condortui.model.jobs.job import Job
from condortui.model.words import brief


def number(job: Job | None) -> str:
    """As HTCondor's tools take it."""
    return job.id.rpartition("#")[2] if job and job.id else "JOB"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def opening(names: str) -> str:
    """Hosts at the start of a sentence. "the execute host" takes a capital, and a host's own name never does."""
    return sentence(names) if names.startswith(("the ", "this ", "a ", "an ")) else names


def mid_sentence(summary: str) -> str:
    """The reverse of `opening`."""
    return summary[0].lower() + summary[1:] if summary.startswith(("The ", "A ", "Job ", "No ")) else summary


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
