"""One host's report, which several threads add to."""

import logging
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from condortui.model.intake import HostReport

_log = logging.getLogger(__name__)


class Reporter:
    """Each report replaces the one before, so a change and its sending happen under one lock."""

    def __init__(self, report: HostReport, send: Callable[[HostReport], None]) -> None:
        self._report = report
        self._send = send
        self._lock = threading.Lock()

    @property
    def report(self) -> HostReport:
        return self._report

    def send_again(self) -> None:
        with self._lock:
            self._send(self._report)

    def set(self, **fields: Any) -> None:
        self.change(lambda report: replace(report, **fields))

    def add_notes(self, *notes: str) -> None:
        self.change(lambda report: replace(report, notes=tuple(dict.fromkeys([*report.notes, *notes]))))

    def change(self, changed: Callable[[HostReport], HostReport]) -> None:
        """Sends the new report only if it differs."""
        with self._lock:
            report = changed(self._report)
            if (report.link, report.error) != (self._report.link, self._report.error):
                _log.info("%s is %s%s", report.host, report.link, f": {report.error}" if report.error else "")
            if report != self._report:
                self._report = report
                self._send(report)
