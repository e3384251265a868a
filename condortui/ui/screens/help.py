"""Keys, filters and glyphs."""

from collections.abc import Iterator

from condortui.ui.keys import KEYS
from condortui.ui.lines import Line
from condortui.ui.screens.page import Item, Page, heading
from condortui.ui.wiring import console_of
from condortui.views.board import GLYPHS

_FILTERS = (
    ("denied ep2", "Rows with all these words"),
    ("/status (4|108)/", "A regular expression"),
    ("!kind:slot", "Leave out what matches"),
    ("host:ep* job:35.2", "Also slot: user: daemon: kind: state: severity:"),
    ("state:matched,owner", "Either value"),
)


class HelpView(Page):
    ACTIONS = ("back",)

    crumb = "Help"

    def items(self, width: int) -> Iterator[Item]:
        keymap = console_of(self).keymap
        sections = {
            "Keys": [*((keymap.shown(key.id, 2), key.help) for key in KEYS), ("ctrl+p", "The command palette")],
            "Filters": list(_FILTERS),
            "Glyphs": [
                ("✖ ▲ ✔", "An error, a warning, and a problem that is over"),
                (" ".join(GLYPHS.values()), ", ".join(GLYPHS)),
                ("?", "A slot on a host that we cannot see now"),
                ("^", "On the time axis, errors"),
            ],
        }
        items = (
            item
            for title, rows in sections.items()
            for item in (
                *heading(title),
                *(Item(Line(((text, ""),), ((f"{key:<21}", "command"),), height=2), text) for key, text in rows),
            )
        )
        next(items)  # No blank line at the top.
        return items
