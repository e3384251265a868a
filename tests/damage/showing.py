"""Takes damaged input as far as it goes: to one clear line, or to every export."""

import json

from condortui import export
from condortui.export.check import check
from condortui.views.jobs import JobName
from condortui.views.report import report
from condortui.views.slots.board import Board
from condortui.views.steps import finish
from tests.helpers import run

_FORMATS = [form for form in export.FORMATS if form != "svg"]


def no_constant(name):
    raise AssertionError(f"{name} is not JSON")


def show_everything(engine):
    """Returns the JSON snapshot."""
    pool = engine.pool
    for at in (None, engine.now - 60):
        finish(Board(pool).updating(engine.now, at))
    whole = report(pool, "", "saved", engine.now)
    assert "\n" not in check(whole)[1]
    shown = {form: export.render(whole, form) for form in _FORMATS}
    assert not any(b"\x1b" in data for form, data in shown.items() if form != "bundle")
    told = json.loads(shown["json"], parse_constant=no_constant)
    for job in whole.jobs[:10]:
        export.render(report(pool, "", "saved", engine.now, job=JobName(str(job.id))), "text")
    return told


def result_or_one_line(path, *options):
    """The command's result, or None if it refused."""
    result = run("snapshot", path, *options)
    if result.exit_code == 0:
        return result
    assert (result.exit_code, result.stdout) == (2, "")
    assert all(line.startswith("condortui: ") and len(line) < 1000 for line in result.stderr.splitlines())
    assert result.stderr and "unexpected error" not in result.stderr
    return None
