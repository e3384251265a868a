"""Writes the pages of docs/ that come from the code."""

from dataclasses import is_dataclass
from inspect import getdoc, isfunction, signature
from pathlib import Path

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.rules import RULES
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.link import topics
from condortui.export.prometheus import gauges
from condortui.model.settings import Settings
from condortui.pool.pool import Pool
from condortui.ui.keys import KEYS, Keymap
from condortui.views.report import report

DOCS = Path(__file__).parent.parent / "docs"
MARK = "<!-- `make docs` writes the rest of this page. -->\n"


def _first_line(value: object) -> str:
    return (getdoc(value) or "").partition("\n")[0]


def _rule_reference() -> str:
    text = "## Topics\n\n| Topic | Means |\n|---|---|\n"
    for name, topic in vars(topics).items():
        if is_dataclass(topic) and topic.__module__ == topics.__name__:
            text += f"| `{name}` | {_first_line(topic)} |\n"
    text += "\n## What a rule can ask the scene\n\n| Method | Gives |\n|---|---|\n"
    for name, method in (vars(JobScene) | vars(Scene)).items():
        if isfunction(method) and not name.startswith("_"):
            arguments = ", ".join(list(signature(method).parameters)[1:])
            text += f"| `{name}({arguments})` | {_first_line(method)} |\n"
    return text


def _kinds() -> str:
    """The rest of a rule's docstring is for whoever changes the rule."""
    summaries = {rule.kind: " ".join((getdoc(rule) or "").partition("\n\n")[0].split()) for rule in RULES}
    return "| Kind | Means |\n|---|---|\n" + "".join(f"| `{kind}` | {words} |\n" for kind, words in summaries.items())


def _metrics() -> str:
    nothing = report(Pool(Settings()), "", "saved", 0)
    rows = (f"| `{one.name}{_labels(one.labels)}` | {one.meaning} |\n" for one in gauges(nothing))
    return "| Metric | Is |\n|---|---|\n" + "".join(rows)


def _labels(names: tuple[str, ...]) -> str:
    return f"{{{','.join(names)}}}" if names else ""


def pages() -> dict[Path, str]:
    keymap = Keymap({})
    keys = (f"| `{keymap.shown(key.id, 3)}` | {key.help} | `{key.id}` |\n" for key in KEYS)
    tables = {
        DOCS / "reference/findings.md": _kinds(),
        DOCS / "reference/metrics.md": _metrics(),
        DOCS / "reference/console.md": "| Key | Does | Name in `[keys]` |\n|---|---|---|\n" + "".join(keys),
        DOCS / "development/rules.md": _rule_reference(),
    }
    return {path: f"{path.read_text().partition(MARK)[0]}{MARK}\n{table}" for path, table in tables.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
