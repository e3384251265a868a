import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import jsonschema
import pytest

from condortui.alerts.change import ProblemChange, What
from condortui.alerts.tracker import Tracker
from condortui.cli.watch import _retry_logins
from condortui.model.intake import Attach, HostReport, Link
from condortui.sources.plan import Plan
from tests.alerts.stage import found, live_engine
from tests.conftest import RECORDINGS
from tests.export.test_json import SCHEMA
from tests.forked import run_forked
from tests.helpers import CONDORTUI, problems, run, snapshot, until
from tests.samples import held, logged

INCIDENT = RECORDINGS / "incident.tar.xz"
WITH_LESS_PATIENCE = "import condortui.cli, condortui.alerts.tracker as t; t.SETTLE = 0.5; condortui.cli.main()"


@contextmanager
def watching(*args):
    """As systemd starts it: no terminal, no input, and output to something that is not a terminal."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, "-c", WITH_LESS_PATIENCE, "watch", *map(str, args)]
    with subprocess.Popen(command, env=environment, text=True, start_new_session=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def watched(*args):
    result = run_forked(*CONDORTUI, "watch", *args)
    return result.returncode, result.stdout.splitlines(), result.stderr


def next_change(process):
    line = json.loads(process.stdout.readline())
    jsonschema.validate(line, {"$defs": SCHEMA["$defs"], "$ref": "#/$defs/change"})
    return line["change"], line["finding"]["kind"]


@pytest.mark.parametrize("only", [None, "pool", "job"])
def test_saved_logs_give_their_open_problems_and_page_nobody(tmp_path, only):
    (tmp_path / "config.toml").write_text(f'on_problem = ["touch", "{tmp_path}/paged"]')
    narrowing = ["--only", only] if only else []
    status, lines, _ = watched(INCIDENT, "--format", "json", "--config", tmp_path / "config.toml", *narrowing)
    expected = [found for found in problems(snapshot(INCIDENT)) if only in (None, found["scope"])]
    assert expected and [json.loads(line)["finding"] for line in lines] == expected
    assert status == 0 and not (tmp_path / "paged").exists()


def test_the_text_line():
    _, lines, _ = watched(INCIDENT)
    first = problems(snapshot(INCIDENT))[0]
    assert lines[0][20:] == f"opened   error   {first['id']} {first['summary']} (open at the start)"
    assert watched(INCIDENT, "--since", "2030-01-01")[:2] == (0, [])


def test_a_silenced_problem_is_marked():
    first = problems(snapshot(INCIDENT))[0]
    assert run("silence", first["id"], "--for", "2h", "--reason", "known").exit_code == 0
    _, lines, _ = watched(INCIDENT)
    assert [first["id"] in line for line in lines if line.endswith("; silenced)")] == [True]


def test_nothing_to_read_is_an_error(tmp_path):
    for source in (tmp_path, tmp_path / "missing.log"):
        status, _, errors = watched(source)
        assert status == 2 and source.name in errors


def test_a_fault_a_lost_host_and_a_repair_and_then_sigterm(tmp_path):
    (logs := tmp_path / "pool/ap1").mkdir(parents=True)
    (tmp_path / "config.toml").write_text(f'on_problem = ["tee", "-a", "{tmp_path}/paged"]')
    (logs / "EventLog").write_text(held("The job exceeded allowed execute duration of 10", 47))
    with watching(logs.parent, "--format", "json", "--config", tmp_path / "config.toml") as process:
        assert next_change(process) == ("opened", "job-held")
        shutil.move(logs, tmp_path / "away")
        assert next_change(process) == ("opened", "host-not-seen")
        assert not (tmp_path / "paged").exists()  # So far, the folder might be a copy.
        shutil.move(tmp_path / "away", logs)
        assert next_change(process) == ("resolved", "host-not-seen")
        with open(logs / "EventLog", "a") as log:
            log.write(logged(9, "10:05:00", "Job was aborted."))
        assert next_change(process) == ("resolved", "job-held")
        until(lambda: (tmp_path / "paged").read_text().count("\n") == 4)
        process.send_signal(signal.SIGTERM)
        assert (process.wait(60), process.stdout.read(), process.stderr.read()) == (0, "", "")


def test_it_ends_quietly_when_the_reader_goes(recorded):
    with watching(recorded("healthy")) as process:
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0, "")


def test_a_refused_login_is_tried_again_but_no_host_that_only_a_file_names():
    engine, tried = live_engine(), []
    engine.intake.request = tried.append
    for name in ("ep3", "from-a-bundle"):
        engine.accept(HostReport(name, Link.FAILED, "permission denied"))
    plan = Plan(paths=[INCIDENT])
    plan.add("ep[2-3]")
    _retry_logins(engine, plan)
    assert tried == [Attach("ep3")]


@pytest.mark.parametrize(("form", "count"), [("text", 1), ("json", 0)])
def test_only_the_text_format_tells_of_a_new_silence(monkeypatch, form, count):
    silenced = ProblemChange(What.SILENCED, found("A", silenced=True), 0)
    monkeypatch.setattr(Tracker, "update", lambda *_, is_last=False: [silenced] if is_last else [])
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(sys.modules["condortui.cli.watch"], "reader_has_gone", lambda: False)
    result = run("watch", INCIDENT, "--format", form)
    assert (result.exit_code, len(result.stdout.splitlines())) == (0, count)
