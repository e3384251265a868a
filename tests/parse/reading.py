"""Short ways to parse a piece of log."""

from calendar import timegm

from condortui.model.intake import Chunk
from condortui.parse.logs import Parsers
from tests.helpers import NOW

CHANGE = "slot1: Changing state: Owner -> Unclaimed"


def parse(text, file="StartLog", written=NOW, **options):
    return Parsers(**options).events(Chunk("h", file, text, written, final=True))


def face(*parts):
    """A date and time as seconds on the face of a clock, in no zone."""
    return timegm((*parts, 0, 0, 0))
