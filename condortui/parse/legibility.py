"""What a source cannot know of a host: whether the lines that it read were understood."""

from dataclasses import dataclass, field, replace

from condortui.model.intake import HostReport, Link
from condortui.model.logs.files import is_main_log
from condortui.model.words import listed
from condortui.parse.unparsed import Unparsed

_NO_LOG_LINES = "no HTCondor log lines were found"
_WHAT_TO_GIVE = (
    "nor anything that its tools print. Give a daemon's or a job's log, a tool's error, or the output of "
    "condor_q -hold, -better-analyze or -long"
)
_SET_TIME_FORMAT = "If your site sets DEBUG_TIME_FORMAT, set time_format to the same value in condortui's config file"
_UNKNOWN_TIMES = f"its times are in an unknown format. {_SET_TIME_FORMAT}"
_NOT_LOG_LINES = "its latest lines are not HTCondor log lines"
_FAR_AHEAD = "a time far in the future was replaced by that of the line beside it"


@dataclass
class Legibility:
    """Of one host."""

    report: HostReport  # As its source gave it.
    _reasons: dict[str, str] = field(default_factory=dict)  # Why a main log is not understood.
    _with_far_stamps: set[str] = field(default_factory=set)
    _has_text: bool = False  # Some main log is not empty.

    def note(self, log: str, unparsed: Unparsed) -> None:
        if not is_main_log(log):
            return
        self._has_text = self._has_text or unparsed.has_text
        if unparsed.is_too_much:
            self._reasons[log] = _UNKNOWN_TIMES if unparsed.has_unknown_times else _NOT_LOG_LINES
        else:
            self._reasons.pop(log, None)

    def note_far_stamp(self, log: str) -> None:
        self._with_far_stamps.add(log)

    def forget(self, log: str) -> None:
        self._reasons.pop(log, None)
        self._with_far_stamps.discard(log)

    def amended(self, has_lines: bool, has_unknown_times: bool) -> HostReport:
        """The source's report, with what was not understood."""
        report = self.report
        if self._with_far_stamps:
            note = f"{listed(sorted(self._with_far_stamps))}: {_FAR_AHEAD}"
            report = replace(report, notes=tuple(dict.fromkeys([*report.notes, note])))
        if report.link not in (Link.LIVE, Link.SAVED):
            return report
        if not has_lines and not report.error and (self._has_text or self.must_have_lines):
            is_about_times = has_unknown_times or _UNKNOWN_TIMES in self._reasons.values()
            error = f"{_NO_LOG_LINES}. {_SET_TIME_FORMAT}" if is_about_times else _NO_LOG_LINES
            if not (is_about_times or report.named):
                error += f", {_WHAT_TO_GIVE}"
            return replace(report, link=Link.FAILED, error=error)
        if logs := sorted(self._reasons):
            error = report.error or f"cannot understand {listed(logs)}: {self._reasons[logs[0]]}"
            return replace(report, error=error, unreadable=self._reasons | report.unreadable)
        return report

    @property
    def must_have_lines(self) -> bool:
        """A live host's logs may have just been rotated. So may those in a bundle, the only saved logs with a zone."""
        return self.report.link is Link.SAVED and not self.report.zone
