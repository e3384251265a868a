"""Puts each delivery into the pool: parses its lines, and notes how much of its host can be understood."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from typing import Any

from condortui.answers.reading import answer_to
from condortui.answers.without_arguments import without_job_arguments
from condortui.model.answer import Answer, Question, Reply
from condortui.model.intake import Chunk, HostReport, Link, Listed, Older
from condortui.model.logs.event import UNDATED, Event, Log
from condortui.parse.dag_log import dag_log
from condortui.parse.legibility import Legibility
from condortui.parse.logs import Lines, Parsed, Parsers
from condortui.pool.hosts.host import Host
from condortui.pool.pool import Pool
from condortui.pool.time.zone_wait import ZoneWait

_HOUR = 3600
LONGEST_DELIVERY_DELAY = 120  # A line that has just arrived was written at most this long before its file's time.


class Ingest:
    def __init__(self, pool: Pool, zone_wait: ZoneWait, clock: Callable[[], float], everything: bool) -> None:
        self.characters = 0  # How much log text has been taken.
        self.version_at_last_report = 0  # The pool's version when a host last came, went or changed.
        self._pool, self._zone_wait, self._clock = pool, zone_wait, clock
        self.parsers = Parsers(pool.settings.time_format, everything, pool.settings.keeps_arguments, pool.raw.cap > 0)
        self._last_lines: dict[Log, Event] = {}
        self._with_unknown_times: set[str] = set()  # Hosts.
        self._legibility: dict[str, Legibility] = {}  # By host.
        self._containers: set[str] = set()  # "Hosts" that are really files with other hosts' logs, such as a mail.

    def take(self, delivery: Chunk | Parsed | HostReport | Listed | Older | Answer[Any]) -> None:
        if isinstance(delivery, Chunk):
            host = self._pool.hosts.get(delivery.host)
            hour = _repeated_hour(host, delivery.written) if host and host.report.link is Link.LIVE else None
            self._take_parsed(self.parsers.parse(delivery, hour))
        elif isinstance(delivery, Parsed):
            self._take_parsed(delivery)
        elif isinstance(delivery, HostReport):
            self._take_report(delivery)
        elif isinstance(delivery, Listed):
            for report in delivery.reports:
                self._take_report(report)
            self._pool.show_listed_hosts()
        elif isinstance(delivery, Older):
            self._pool.raw.add_older(delivery.host, delivery.file, delivery.text)
        else:
            self._take_answer(delivery)

    def last_lines(self) -> Iterable[Event]:
        return self._last_lines.values()

    def forget_quiet_logs(self) -> None:
        for log in self._pool.forget_quiet_logs():
            self.parsers.forget(log, self.characters)
            self._last_lines.pop(log, None)
            self._legibility_of(self._pool.hosts[log.host]).forget(log.file)

    def _take_answer(self, answer: Answer[Any]) -> None:
        if not self._pool.settings.keeps_arguments:
            answer = without_job_arguments(answer)
        if answer.reply.question is Question.DAG_LOG and not answer.failure:
            answer = Answer(answer.reply, dag_log(answer.reply))
        self._pool.take_answer(answer)

    def _take_parsed(self, parsed: Parsed) -> None:
        self.characters += parsed.characters
        for part in parsed.parts:
            if isinstance(part, Reply):
                self._take_answer(answer_to(part))
            else:
                self._take_lines(part)
            if (part if isinstance(part, Reply) else part.chunk).host != parsed.host:
                self._containers.add(parsed.host)
        host = self._pool.host(parsed.host)
        if parsed.not_understood:
            host.not_understood[parsed.file] = parsed.not_understood
        if parsed.has_unknown_times:
            self._with_unknown_times.add(host.name)
        legibility = self._legibility_of(host)
        legibility.note(parsed.file, parsed.unparsed)
        if host.was_understood or not legibility.must_have_lines:  # Otherwise its lines may be still to come.
            self._amend_report(host)

    def _take_lines(self, lines: Lines) -> None:
        chunk, last = lines.chunk, lines.last_line
        host = self._pool.host(chunk.host)
        self._pool.raw.add(chunk.host, chunk.file, chunk.text, chunk.written, lines.start)
        self._pool.add(lines.events)
        if not host.has_lines and (lines.events or last):
            host.has_lines = True
            self._zone_wait.first_lines_of(host, time.monotonic())
        if lines.has_text and host.report.is_folder and host.report.link is Link.LIVE:
            host.grew_at = self._clock()
        if last:
            self._last_lines[last.log] = last
            if last.basis != UNDATED and (lines.has_text or chunk.final):
                host.last_line = max(last, host.last_line or last, key=host.clock.utc)
        if lines.has_far_stamp:
            self._legibility_of(host).note_far_stamp(chunk.file)
            self._amend_report(host)

    def _take_report(self, report: HostReport) -> None:
        host = self._pool.host(report.host)
        try:
            self.parsers.set_time_format(report.host, report.time_format)
        except ValueError as error:
            note = f"cannot read times in its DEBUG_TIME_FORMAT: {error}"
            report = replace(report, notes=tuple(dict.fromkeys([*report.notes, note])))
        legibility = self._legibility_of(host)
        legibility.report = report
        if host.name in self._containers and legibility.must_have_lines and not (host.was_understood or report.error):
            host.is_shown = False
        self._set_report(self._amended_report(host))

    def _legibility_of(self, host: Host) -> Legibility:
        if host.name not in self._legibility:
            self._legibility[host.name] = Legibility(host.report)
        return self._legibility[host.name]

    def _amended_report(self, host: Host) -> HostReport:
        legibility = self._legibility_of(host)
        if not host.is_shown:
            return legibility.report
        has_unknown_times = not host.has_lines and host.name in self._with_unknown_times
        return legibility.amended(host.was_understood, has_unknown_times)

    def _amend_report(self, host: Host) -> None:
        """A source reports only when its own view changes, but any line can change what is understood."""
        if (report := self._amended_report(host)) != host.report:
            self._set_report(report)

    def _set_report(self, report: HostReport) -> None:
        self._pool.report(report)
        self.version_at_last_report = self._pool.version


def _repeated_hour(host: Host, written: float) -> tuple[float, float] | None:
    """When summer time ends, one hour happens twice. A quiet log does not show the step back, but its file's time does.

    If `written` is in the second of those hours, returns the first and last local times that belong to that one.
    """
    is_second_time = datetime.fromtimestamp(written, host.clock.zone).fold == 1
    if not is_second_time:
        return None
    local_time = written + host.clock.offset_at(written)
    start_of_hour = local_time - local_time % _HOUR
    return max(start_of_hour, local_time - LONGEST_DELIVERY_DELAY), start_of_hour + _HOUR
