import json
import sys
import time
from textwrap import dedent

from click.testing import CliRunner

from condortui import export
from condortui.cli import main
from condortui.engine import Engine
from condortui.model.intake import Chunk
from condortui.model.settings import Settings
from condortui.sources.hub import Hub
from condortui.sources.plan import Plan, start
from condortui.sources.secrets.secrets import clean
from condortui.views.report import report
from tests.conftest import RECORDINGS

CONDORTUI = [sys.executable, "-m", "condortui"]
POOLS = sorted(path.name.removesuffix(".tar.xz") for path in RECORDINGS.glob("*.tar.xz"))
NOW = 1798204000.0  # 2026-12-25 13:06:40 UTC
SECRET = "5ec2e75ec2e7"


def run(*args, input=None):
    return CliRunner().invoke(main, [str(arg) for arg in args], input=input, catch_exceptions=False)


def snapshot(*args, input=None):
    result = run("snapshot", "--format", "json", *args, input=input)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def events(*args):
    result = run("events", "--format", "json", *args)
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def dated(text):
    """Lines that start with a bare time are put on one day, to keep tests short."""
    lines = dedent(text).strip("\n").split("\n")
    return "".join(f"12/25/26 {line}\n" if line[2:3] == ":" else f"{line}\n" for line in lines)


def engine_of(logs, settings=None, **options):
    """From {"host/File": text}. Under the key "answers" there may be a list of those: see replies.py."""
    engine = Engine(Hub("", "saved"), settings or Settings(), **options)
    for path, text in logs.items():
        if path != "answers":
            engine.accept(Chunk(*path.split("/"), clean(dated(text).encode()), NOW, final=True))
    for answer in logs.get("answers", ()):
        engine.accept(answer)
    engine.settle()
    return engine


def read(*sources, settings=None, raw_cap=1e9):
    plan = Plan()
    for source in sources:
        plan.add(str(source))
    engine = Engine(start(plan, settings or Settings(), follow=False), settings or Settings(), raw_cap)
    engine.read_all()
    return engine


def as_json(engine):
    return json.loads(export.render(report(engine.pool, "", "saved", engine.now), "json"))


def diagnose(logs, settings=None):
    return as_json(engine_of(logs, settings))


def kinds(told):
    return {finding["kind"] for finding in told["findings"]}


def finding(told, kind):
    (found,) = [finding for finding in told["findings"] if finding["kind"] == kind]
    return found


def error_roots(told):
    return sorted(f["kind"] for f in told["findings"] if f["severity"] == "error" and f["caused_by"] is None)


def prose(finding):
    return f"{finding['summary']} {finding['cause']} {finding['advice']}"


def until(condition, step=lambda: time.sleep(0.02), seconds=60):
    """The limit only stops a broken test from hanging; nothing is timed."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        step()
    return result


def pump(engine, condition, seconds=60):
    return until(condition, lambda: engine.advance(0.05, wait=0.02), seconds)


def numbered(first, last):
    return "".join(f"12/25/26 10:00:00 line number {n} of the test\n" for n in range(first, last))


def problems(told):
    """The active roots that need someone, in rank order."""
    return [f for f in told["findings"] if f["active"] and not f["caused_by"] and f["severity"] != "info"]
