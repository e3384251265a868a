"""Replaces names in the logs and answers themselves, so that every format and the diagnosis agree."""

import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from condortui.answers.reading import answer_to
from condortui.export.anonymize.anonymize_answers import names_in, rewritten
from condortui.export.anonymize.anonymize_logs import PlacedNames
from condortui.export.anonymize.anonymize_text import TextAnonymizer
from condortui.export.bundle import replies_of, zone_of
from condortui.export.withheld import Withholder
from condortui.model.answer import Answer
from condortui.model.condor.analysis import Analysis
from condortui.model.condor.expressions import references_in
from condortui.model.finding import Finding
from condortui.model.intake import Chunk, HostReport
from condortui.model.logs.address import is_ip
from condortui.model.silence import Silence
from condortui.pool.hosts.host import Host
from condortui.pool.pool import Pool
from condortui.state.idle.misfits import nearest_attribute
from condortui.views.hosts import shown_hosts

_LOGIN_OR_FOLDER = re.compile(r"(?<=refused for )\S+|/\S*/")  # In the reason why a host could not be read.


class Anonymizer:
    """First learns the names in all the logs, then replaces each the same way wherever it appears."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        withheld = Withholder()
        self._replies = [withheld(reply) for host in shown_hosts(pool) for reply in replies_of(host)]
        self._places = {name: place for place, name in enumerate(sorted(pool.hosts))}
        of_pool = PlacedNames(
            hosts_or_domains=[_without_folder(name) for name in self._places],
            users=list(dict.fromkeys(job.owner for job in pool.jobs.by_id.values() if job.owner)),
        )
        texts = chain(
            (log.text for _, log in sorted(pool.raw.logs.items())),
            (f"{reply.output}\n{reply.error}" for reply in self._replies),
            (host.report.error or "" for host in pool.hosts.values()),
        )
        self._names = TextAnonymizer([of_pool, *map(names_in, self._replies)], texts)
        for host in pool.hosts.values():
            for analysis in filter(None, (answer.value for answer in host.answers.analyses)):
                self._keep_misspellings(analysis)

    def deliveries(self) -> Iterator[Chunk | HostReport | Answer[Any]]:
        """The same logs and answers, to be read again."""
        yield from [self._report(host) for host in shown_hosts(self._pool)]
        for reply in self._replies:
            yield answer_to(rewritten(reply, self.host(reply.host), self._names))
        for (name, file), log in sorted(self._pool.raw.logs.items()):
            yield Chunk(self.host(name), self.text(file), self.text(log.text), log.written, final=True)

    def silences(self, anonymized: list[Finding]) -> list[Silence]:
        """The pool's silences, for the anonymized findings. Those have other ids, and a reason may name anyone."""
        silences = {
            _likeness(root, map(self.host, root.hosts)): root.silence
            for root in self._pool.findings
            if root.caused_by is None and root.silenced
        }
        return [
            Silence(root.id, silence.until, "the reason is hidden", hosts=root.hosts)
            for root in anonymized
            if root.caused_by is None and (silence := silences.get(_likeness(root, root.hosts)))
        ]

    def text(self, text: str) -> str:
        return self._names.text(text)

    def _keep_misspellings(self, analysis: Analysis) -> None:
        known = (*analysis.job_attributes, *analysis.slot_attributes)
        expressions = " ".join([*analysis.clauses, *dict.fromkeys(slot.start for slot in analysis.slots)])
        for _, name in references_in(expressions):
            if name.lower() not in map(str.lower, known) and (meant := nearest_attribute(name, known)):
                self._names.words.misspell(name, meant)

    def _report(self, host: Host) -> HostReport:
        report = host.report
        error = None
        if report.error:
            error = self.text(_LOGIN_OR_FOLDER.sub("…", report.error))
        unreadable = {self.text(name): self.text(why) for name, why in report.unreadable.items()}
        report = replace(report, partial=tuple(map(self.text, report.partial)))
        name = self.host(host.name)
        transient = report.transient or self._pool.settings.is_transient(host.name)  # No glob fits its new name.
        zone = zone_of(host)
        return replace(report, host=name, error=error, zone=zone, unreadable=unreadable, notes=(), transient=transient)

    def host(self, name: str) -> str:
        """A source named with a folder gets a number in its place, so that two folders of one host stay apart."""
        machine, _, _ = name.partition(":/")
        new = self._names.stand_ins.hosts.get(machine.lower()) or self.text(machine)
        if "/" in name:
            return f"{new}-{self._places[name]}"
        return new


def _likeness(finding: Finding, hosts: Iterable[str]) -> Hashable:
    """What anonymizing leaves of a finding, with its hosts' new names."""
    return finding.kind, finding.count, finding.first_seen, finding.last_seen, len(finding.jobs), frozenset(hosts)


def _without_folder(source: str) -> str:
    """`ep1` of `ep1:/var/log/condor`. The colons of a bare IPv6 address are its own."""
    if is_ip(source) and "/" not in source:
        return source
    host, _, _ = source.partition(":")
    return host
