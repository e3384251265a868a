"""Every key. One row here feeds the keyboard, the footer, the help screen and the command palette."""

from collections.abc import Mapping
from typing import NamedTuple

from textual.keys import _character_to_key, format_key

from condortui.model.intake import InputError

_SPELT_OUT = {"enter": "enter", "escape": "esc"}  # Textual shows these as symbols that many fonts lack.


class Key(NamedTuple):
    """The focused widget, the screen or the app handles it in a method called `do_<id>`."""

    id: str
    keys: str
    label: str
    help: str


KEYS = (
    Key("down", "down,j", "down", "Next row"),
    Key("up", "up,k", "up", "Previous row; in the event pane this pauses following"),
    Key("left", "left,h", "left", "Previous cell of the map, a longer trend, or step back in time"),
    Key("right", "right,l", "right", "Next cell of the map, a shorter trend, or step forward in time"),
    Key("page_down", "pagedown,ctrl+f,ctrl+d", "page down", "A page down"),
    Key("page_up", "pageup,ctrl+b,ctrl+u", "page up", "A page up"),
    Key("top", "g,home", "top", "First row"),
    Key("bottom", "G,end", "live", "Last row; resume following, and return from the past"),
    Key("next_pane", "tab", "pane", "Next pane"),
    Key("previous_pane", "shift+tab", "previous pane", "Previous pane"),
    Key("open", "enter", "open", "Go deeper: problem, job, run, raw log"),
    Key("back", "escape", "back", "Clear the filter, or go back; on the first screen, show the whole pool"),
    Key("raw", "r", "raw log", "The raw log around this line"),
    Key("filter", "slash", "filter", "Filter as you type; in a raw log, search"),
    Key("next_match", "n", "next match", "Next row that matches the last filter"),
    Key("previous_match", "N", "previous match", "Previous row that matches the last filter"),
    Key("next_error", "e", "next error", "Next error"),
    Key("previous_error", "E", "previous error", "Previous error"),
    Key("silence", "z", "silence", "Silence this problem for a time, or lift its silence"),
    Key("all_events", "v", "all events", "Show all events, or only the main ones"),
    Key("go_to", "colon", "go to", "Go to a job, slot, host, batch or user by name"),
    Key("jobs", "J", "jobs", "The queue, by batch"),
    Key("all_jobs", "A", "all jobs", "Every job, each on a row"),
    Key("users", "U", "users", "Who holds the pool, and why: priorities, quotas and limits"),
    Key("use", "W", "waste", "What users, batches and jobs ask for and do not use"),
    Key("trends", "P", "trends", "Plots of the last hour, day or week"),
    Key("history", "Y", "history", "Past problems, with their start and end"),
    Key("hosts", "H", "hosts", "All hosts: how well we see them, their load, and their lost runs"),
    Key("map", "m", "map", "The map: one cell for each slot"),
    Key("sort", "o", "sort", "Sort jobs, users or hosts by the next column"),
    Key("reverse", "O", "reverse", "Reverse that order"),
    Key("travel", "t", "travel", "Show the board as it was at this event"),
    Key("earlier", "left_square_bracket", "earlier", "Step the board back in time"),
    Key("later", "right_square_bracket", "later", "Step the board forward in time"),
    Key("attach", "a", "attach", "Watch this job's execute host too, or retry this host"),
    Key("wrap", "w", "wrap", "Wrap long lines"),
    Key("copy", "c", "copy", "Copy this row to the clipboard, over SSH too"),
    Key("snapshot", "s", "snapshot", "Save a snapshot as an HTML page"),
    Key("theme", "T", "theme", "Next theme"),
    Key("help", "question_mark", "help", "Keys and filters"),
    Key("quit", "q", "quit", "Quit; Ctrl+C always does, and Ctrl+Z suspends"),
)


class Keymap:
    """The table, with the user's own keys in place of ours. A key that the user binds loses its default action."""

    def __init__(self, rebound: Mapping[str, str]) -> None:
        own = {action: _own_keys(action, keys) for action, keys in rebound.items()}
        taken = {name for names in own.values() for name in names}
        self.keys: dict[str, list[str]] = {}  # By action.
        for key in KEYS:
            defaults = [name for name in key.keys.split(",") if name not in taken]
            self.keys[key.id] = own.get(key.id, defaults)
        self.actions = {name: action for action, names in self.keys.items() for name in names}

    def shown(self, name: str, most: int = 1) -> str:
        """An action's first keys, as the user reads them."""
        return " ".join(_SPELT_OUT.get(key) or format_key(key) for key in self.keys[name][:most])


def _own_keys(action: str, keys: str) -> list[str]:
    """One entry of the config file's `[keys]` table."""
    known = sorted(key.id for key in KEYS)
    if action not in known:
        raise InputError(f"keys.{action}: no such action; there are {', '.join(known)}")
    names = [_named(key.strip()) for key in keys.split(",") if key.strip()]
    if not names:
        raise InputError(f"keys.{action}: give it a key")
    return names


def _named(key: str) -> str:
    """People write `/` where Textual says `slash`. Textual has no public function that translates."""
    return _character_to_key(key) if len(key) == 1 else key
