"""Short ways to parse a piece of log."""

from calendar import timegm

from condortui.model.intake import Chunk
from condortui.parse.logs import Parsers
from tests.helpers import NOW

CHANGE = "slot1: Changing state: Owner -> Unclaimed"


def events_in(chunk, parsers):
    return [event for lines in parsers.parse(chunk).parts for event in lines.events]


def parse(text, file="StartLog", written=NOW, **options):
    return events_in(Chunk("h", file, text, written, final=True), Parsers(**options))


def face(*parts):
    """A date and time as seconds on the face of a clock, in no zone."""
    return timegm((*parts, 0, 0, 0))
