"""Knows a problem again by its summary, for silences and snapshots that hold no identity.

Summaries are compared word by word, without what changes while a problem lasts: counts, sizes, job ids, and singular
or plural. Any other difference makes it another problem, since to miss one costs an alert, and to mistake one hides it.
"""

import re
from collections.abc import Iterable, Sequence

from condortui.model.finding import Finding, Scope
from condortui.model.logs.kinds import Severity

_Word = frozenset[str]  # One word, or the names of a list. A list may grow and shrink, so one name in common will do.

_LONGEST = 1000  # Characters. No summary of ours is as long, but anyone may have written the file.
_JOB_ID = re.compile(r"\S*#\d+\.\d+|(?<=\b[Jj]ob )\d+\.\d+")
_OWNERS = re.compile(r"\b[Jj]obs? (?:\S+\d )?of ((?:[^\s,:]+(?:, | and ))*[^\s,:]+)")
_CODE = re.compile(r"\b(code|errno|port|signal|status)[ =]+(?=\d)|([<>=]) +(?=\d)")  # These numbers name something.
_FIGURE = re.compile(r"[\d,]+(?:\.\d+)?%?|[KMGT]B|s|min|h|days")
_WORD = re.compile(r"""[^\s()'";]*[^\s()'";:,.]""")
_NUMBERED_FILE = re.compile(r"(?<=[a-z])(?:\.\d+)+$")
_GRAMMAR = frozenset(
    "a an and are as each example for has have is it its more such the their them they was were".split()  # noqa: SIM905
)
_AS_IT_GOES_ON = {
    "keeps dying": "died",
    "a file such as": "",
    " does ": " do ",
    ", and is still down": "",
    ", and runs again": "",
}
_REWORDED = {  # How the last release without identities put it, and how it is put today.
    r"The (\w+) on (.+) no longer runs: DAEMON_LIST leaves it out": r"\2 runs no \1: DAEMON_LIST lacks \1",
    r"The (\w+) on (.+) is not in DAEMON_LIST": r"\2 runs no \1: DAEMON_LIST lacks \1",
    r"The pool has no (\w+): DAEMON_LIST on (.+) lacks \w+": r"\2 runs no \1: DAEMON_LIST lacks \1",
    r"The master on (.+) has not started a (\w+)": r"The \2 on \1 is not running: the master has not started it",
    r"The collector (on .+ was stopped on purpose), with its master": r"HTCondor \1",
    r"The negotiator on .+ was stopped": r"\g<0> on purpose",
    r"(.+) sits? idle: START on .+ is false": r"2 cores on \1 take no jobs: START is false",
    r"(.+) started on (.+) with no recorded end on (.+)": r"\1 started again on \2, with no recorded end of run on \3",
}


def recognised(
    summary: str, hosts: Sequence[str], findings: Iterable[Finding], severity: Severity | None = None
) -> Finding | None:
    """The finding that once had this summary and these hosts. None if there is none, or if two fit equally well."""

    summary = _in_todays_words(summary[:_LONGEST])

    def fit(one: Finding) -> tuple[bool, ...]:
        wording = summary == one.summary, summary.startswith(one.summary)
        return *wording, tuple(hosts) == one.hosts, severity is one.severity

    alike = sorted((one for one in findings if _is_about(summary, hosts, one)), key=fit, reverse=True)
    is_a_tie = len(alike) > 1 and fit(alike[0]) == fit(alike[1])
    return alike[0] if alike and not is_a_tie else None


def _in_todays_words(summary: str) -> str:
    for then, today in _REWORDED.items():
        if found := re.fullmatch(then, summary):
            return found.expand(today)
    return summary


def _is_about(summary: str, hosts: Sequence[str], finding: Finding) -> bool:
    if (hosts or finding.hosts) and set(hosts).isdisjoint(finding.hosts):
        return False
    jobs, owners = _JOB_ID.findall(summary), _owners(summary)
    if finding.scope is Scope.JOB and not owners and not all(_has_job(finding, job) for job in jobs):
        return False  # Only the job says whose problem it was.
    names = {*hosts, *finding.hosts, *owners, *_owners(finding.summary)}
    names |= {name.partition(".")[0] for name in names if not name[:1].isdigit()}
    (what, why), (what_now, why_now) = _halves(summary, names), _halves(finding.summary, names)
    if not _agree(what, what_now):
        return False
    if why and not why_now:
        # A summary could end in a clue, which is then among the finding's lines.
        lines = (*(event.text for event in finding.evidence), *finding.clues)
        return any(set(why) <= set(_words(line, names)) for line in lines)
    if why and (summary.endswith("…") or finding.summary.endswith("…")):
        why, why_now = why[: len(why_now)], why_now[: len(why)]
    return _agree(why, why_now)


def _has_job(finding: Finding, job: str) -> bool:
    jobs = (*finding.jobs, *_JOB_ID.findall(finding.summary))
    return any(one.rpartition("#")[2] == job.rpartition("#")[2] for one in jobs)


def _owners(summary: str) -> list[str]:
    found = _OWNERS.search(summary)
    return re.split(", | and ", found[1]) if found else []


def _halves(summary: str, names: set[str]) -> tuple[list[_Word], list[_Word]]:
    what, _, why = summary.removesuffix("…").partition(": ")
    return _words(what, names), _words(why, names)


def _words(text: str, names: set[str]) -> list[_Word]:
    for later, first in _AS_IT_GOES_ON.items():
        text = text.replace(later, first)
    words: list[_Word] = []
    for word in _WORD.findall(_CODE.sub(r"\1\2=", _JOB_ID.sub("", text))):
        if word in names:
            words.append((words.pop() if words and words[-1] <= names else frozenset()) | {word})
        elif word.lower() not in _GRAMMAR and not _FIGURE.fullmatch(word):
            words.append(
                frozenset({word.lower().removesuffix("s") if word.isalpha() else _NUMBERED_FILE.sub("", word)})
            )
    return words


def _agree(old: list[_Word], new: list[_Word]) -> bool:
    return len(old) == len(new) and all(one & other for one, other in zip(old, new, strict=True))
