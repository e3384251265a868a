"""Writes the pages of docs/ that come from the code."""

from inspect import getdoc
from pathlib import Path

from condortui.diagnose.rules import RULES
from condortui.ui.keys import KEYS, Keymap

DOCS = Path(__file__).parent.parent / "docs"
MARK = "<!-- `make docs` writes the rest of this page. -->\n"


def pages() -> dict[Path, str]:
    keymap = Keymap({})
    kinds = (f"| `{rule.kind}` | {' '.join((getdoc(rule) or '').split())} |\n" for rule in RULES)
    keys = (f"| `{keymap.shown(key.id, 3)}` | {key.help} | `{key.id}` |\n" for key in KEYS)
    tables = {
        DOCS / "findings.md": "| Kind | Means |\n|---|---|\n" + "".join(kinds),
        DOCS / "console.md": "| Key | Does | Name in `[keys]` |\n|---|---|---|\n" + "".join(keys),
    }
    return {path: f"{path.read_text().partition(MARK)[0]}{MARK}\n{table}" for path, table in tables.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
