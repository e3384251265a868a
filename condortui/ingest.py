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
from condortui.model.logs.event import UNDATED, Event
from condortui.parse.arguments import log_without_arguments
from condortui.parse.dag_log import dag_log
from condortui.parse.legibility import Legibility
from condortui.parse.logs import Parsers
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
        self._parsers = Parsers(pool.settings.time_format, everything)
        self._legibility: dict[str, Legibility] = {}  # By host.
        self._containers: set[str] = set()  # "Hosts" that are really files with other hosts' logs, such as a mail.

    def take(self, delivery: Chunk | HostReport | Listed | Older | Answer[Any]) -> None:
        if isinstance(delivery, Chunk):
            self._take_chunk(delivery)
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
        return self._parsers.last_lines()

    def forget_quiet_logs(self) -> None:
        for log in self._pool.forget_quiet_logs():
            self._parsers.forget(log, self.characters)
            self._legibility_of(self._pool.hosts[log.host]).forget(log.file)

    def _take_answer(self, answer: Answer[Any]) -> None:
        if not self._pool.settings.keeps_arguments:
            answer = without_job_arguments(answer)
        if answer.reply.question is Question.DAG_LOG and not answer.failure:
            answer = Answer(answer.reply, dag_log(answer.reply))
        self._pool.take_answer(answer)

    def _take_chunk(self, chunk: Chunk) -> None:
        self.characters += len(chunk.text)
        for tidy in self._parsers.tidy(chunk):
            if isinstance(tidy, Reply):
                self._take_answer(answer_to(tidy))
            else:
                self._take_lines(tidy)
            if tidy.host != chunk.host:
                self._containers.add(chunk.host)
        if count := self._parsers.not_understood(chunk.host, chunk.file):
            self._pool.host(chunk.host).not_understood[chunk.file] = count
        host = self._pool.host(chunk.host)
        legibility = self._legibility_of(host)
        legibility.note(chunk.file, self._parsers.unparsed(chunk.host, chunk.file))
        if host.was_understood or not legibility.must_have_lines:  # Otherwise its lines may be still to come.
            self._amend_report(host)

    def _take_lines(self, tidy: Chunk) -> None:
        if not self._pool.settings.keeps_arguments:  # Only now has a paste got its wrapped lines back together.
            tidy = tidy._replace(text=log_without_arguments(tidy.text))
        host = self._pool.host(tidy.host)
        parser = self._parsers.parser(tidy.host, tidy.file)
        if host.report.link is Link.LIVE and (hour := _repeated_hour(host, tidy.written)):
            parser.stamps.repeated = hour
        self._pool.raw.add(tidy.host, tidy.file, tidy.text, tidy.written, self._parsers.start)
        events = parser.feed(tidy)
        self._pool.add(events)
        if not host.has_lines and (events or parser.stamps.last is not None):
            host.has_lines = True
            self._zone_wait.first_lines_of(host, time.monotonic())
        if tidy.text or tidy.final:
            self._note_growth(host, tidy)
        if self._parsers.has_far_stamp(tidy.host, tidy.file):
            self._legibility_of(host).note_far_stamp(tidy.file)
            self._amend_report(host)

    def _note_growth(self, host: Host, chunk: Chunk) -> None:
        if host.report.is_folder and host.report.link is Link.LIVE and chunk.text:
            host.grew_at = self._clock()
        line = self._parsers.last_line(host.name, chunk.file)
        if line and line.basis != UNDATED:
            host.last_line = max(line, host.last_line or line, key=host.clock.utc)

    def _take_report(self, report: HostReport) -> None:
        host = self._pool.host(report.host)
        try:
            self._parsers.set_time_format(report.host, report.time_format)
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
        has_unknown_times = not host.has_lines and self._parsers.has_unknown_times(host.name)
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
