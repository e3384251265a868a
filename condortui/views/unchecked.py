"""What could not be checked: questions that failed, and hosts that were never asked."""

from collections import defaultdict
from typing import NamedTuple

from condortui.model.answer import OF_A_SCHEDD, Question
from condortui.model.intake import Link
from condortui.model.words import counted, listed, natural
from condortui.pool.hosts.host import Host
from condortui.pool.pool import Pool
from condortui.views.labels import Labels

_ALL_THAT_IS_ASKED = "daemons, config or queues"
_ONLY_LOGS = "there are only saved logs"


class Unchecked(NamedTuple):
    what: str
    why: str

    @property
    def words(self) -> str:
        return f"could not check {self.what}: {self.why}"


def failed_checks(host: Host) -> list[Unchecked]:
    """Leaves out a failure that a finding explains: a daemon that is down, or config that does not parse."""
    if not host.answers.failures or _has_broken_config(host):
        return []
    failed = {
        Unchecked(_what(question, subject), answer.failure or "")
        for (question, subject), answer in host.answers.failures.items()
        if not (question.daemon and (host.is_down(question.daemon) or host.is_suspended(question.daemon)))
    }
    return sorted(failed)


def never_asked(host: Host) -> Unchecked | None:
    if host.report.not_asked:
        return Unchecked(_ALL_THAT_IS_ASKED, host.report.not_asked)
    if host.report.link is Link.SAVED and not host.answers:
        return Unchecked(_ALL_THAT_IS_ASKED, _ONLY_LOGS)
    return None


def failures(pool: Pool) -> dict[Unchecked, list[str]]:
    """Each failure, with the hosts that have it."""
    hosts: defaultdict[Unchecked, list[str]] = defaultdict(list)
    for host in pool.visited.values():
        for failure in failed_checks(host):
            hosts[failure].append(host.name)
    return {failure: sorted(hosts[failure], key=natural) for failure in sorted(hosts)}


def failure_notes(pool: Pool, labels: Labels) -> list[str]:
    notes = [_note(failure, hosts, labels) for failure, hosts in failures(pool).items()]
    return notes + [
        f"{labels.host(host.name)}: {counted(len(answer.unread), 'row')} of {answer.reply.command} could not be read"
        for host in pool.visited.values()
        for answer in host.answers.partly_read
    ]


def never_asked_notes(pool: Pool, labels: Labels) -> list[str]:
    """One for each reason. It names no host if it is true of all that were read."""
    read = [host for host in pool.visited.values() if host.is_shown and (host.has_lines or not host.report.error)]
    hosts: defaultdict[Unchecked, list[str]] = defaultdict(list)
    for host in read:
        if unchecked := never_asked(host):
            hosts[unchecked].append(host.name)
    return [
        unchecked.words if len(names) == len(read) else _note(unchecked, sorted(names, key=natural), labels)
        for unchecked, names in sorted(hosts.items())
    ]


def has_answers(pool: Pool) -> bool:
    return any(host.answers for host in pool.visited.values())


def _what(question: Question, subject: str) -> str:
    return f"{question.subject} of {subject}" if subject and question in OF_A_SCHEDD else question.subject


def _note(unchecked: Unchecked, hosts: list[str], labels: Labels) -> str:
    return f"{listed(map(labels.host, hosts))}: {unchecked.words}"


def _has_broken_config(host: Host) -> bool:
    answer = host.answers.to(Question.CONFIG)
    return bool(answer and answer.value and answer.value.fault)
