"""The lines of a log that come after its last record. A few are normal; many mean that we do not understand it."""

from dataclasses import dataclass

from condortui.parse.paste.paste_shapes import CONTINUATION
from condortui.parse.paste.paste_unstamped import starts_with_a_time

# A message may have several lines, and a library may print to a daemon's log.
_MOST_WITH_TIMES = 5
_MOST_AFTER_A_RECORD = 50
_MOST_WITH_NO_RECORD = 5


@dataclass(slots=True)
class Unparsed:
    has_records: bool = False
    has_text: bool = False
    lines: int = 0  # Those that are part of an ad or a stack do not count, because there may be hundreds.
    with_times: int = 0  # Those of them that start with a time in a format that we do not know.

    @property
    def has_unknown_times(self) -> bool:
        return self.with_times > (_MOST_WITH_TIMES if self.has_records else 0)

    @property
    def is_too_much(self) -> bool:
        most = _MOST_AFTER_A_RECORD if self.has_records else _MOST_WITH_NO_RECORD
        return self.has_unknown_times or self.lines > most

    def saw_a_record(self) -> None:
        self.has_records = self.has_text = True
        self.lines = self.with_times = 0

    def add(self, text: str) -> None:
        if self.is_too_much:
            return
        for line in filter(str.strip, text.split("\n")):
            self.has_text = True
            if not CONTINUATION.match(line):
                self.lines += 1
                self.with_times += starts_with_a_time(line)
