"""Keys, filters and marks."""

from collections.abc import Iterable, Iterator

from condortui.ui.keys import KEYS
from condortui.ui.screens.base.page import BLANK, Item, Page
from condortui.ui.widgets.drawing import FAILED_EXIT, STATUSES
from condortui.ui.widgets.lines import COMMAND, Line, styled
from condortui.ui.wiring import console_of
from condortui.views.slots.board import GLYPHS

_FIRST_COLUMN = 21

_FILTERS = (
    ("denied ep2", "Rows with all these words"),
    ("/status (4|108)/", "A regular expression"),
    ("!kind:slot", "Leave out what matches"),
    ("host:ep* job:35.2", "Also batch: slot: user: schedd: daemon: kind: state: severity: scope:"),
    ("state:matched,owner", "Either value"),
)
_MARKS = (
    ("✖ ▲ ✔ ⊖", "An error, a warning, a problem that is resolved, and one that is silenced"),
    ("new", "A problem that came after the console opened, and that you have not looked at"),
    (" ".join(GLYPHS.values()), f"A slot: {', '.join(GLYPHS)}"),
    ("Free Full ◌ Split", "A partitionable slot: has room, has none, or it is not known. └ marks its children"),
    ("2c 4G 1gpu", "A slot's cores, memory and GPUs; for a partitionable slot, what is free"),
    ("3+ -", "A count that may be higher, and a figure that is not known"),
    ("?", "A slot on a host that we cannot see now"),
    (" ".join(mark.text for mark in STATUSES.values()), f"A job: {', '.join(STATUSES)}"),
    (FAILED_EXIT.text, "A job that ended with a status other than 0, or on a signal"),
    ("^", "On the time axis, errors"),
)


class HelpView(Page):
    ACTIONS = ("back",)

    crumb = "Help"

    def items(self, width: int) -> Iterator[Item]:
        keymap = console_of(self).keymap
        keys = [(keymap.shown(key.id, most=2), key.help) for key in KEYS]
        yield from _section("Keys", [*keys, ("ctrl+p", "The command palette")])
        yield BLANK
        yield from _section("Filters", _FILTERS)
        yield BLANK
        yield from _section("Marks", _MARKS)


def _section(title: str, entries: Iterable[tuple[str, str]]) -> Iterator[Item]:
    yield Item(Line(styled(title, "heading")))
    for term, meaning in entries:
        yield Item(Line(styled(meaning), lead=styled(term.ljust(_FIRST_COLUMN), COMMAND), height=2), key=meaning)
