"""Logs that were opened, and still tell nothing of now: not understood, or stopped long ago."""

import asyncio
import json
import os
import time
from contextlib import closing

import pytest

from condortui.cli import second_core
from condortui.engine import Engine
from condortui.export import check as plugin
from condortui.model.intake import Link
from condortui.model.settings import Settings
from condortui.sources.plan import Plan, start
from tests.cli.test_watch import watched, watching
from tests.forked import run_forked
from tests.helpers import CONDORTUI, numbered, pump, read, run, snapshot
from tests.sources.test_coverage import FATAL, LINE, check, folder
from tests.ui.screen import console

ODD_TIME = "[25.12.2026 10h00] slot1: Changing state: Owner -> Unclaimed\n"
DAY_FIRST = "25/12/26 10:00:00 slot1: Changing state: Owner -> Unclaimed\n"
RUBBISH = "lorem ipsum dolor\n"
AD = "".join(f"Attribute{n} = {n}\n" for n in range(400))
EVENT = "001 (001.000.000) 2026-12-25 10:00:00 Job executing on host: <10.0.0.1:9618>\n...\n"

NOT_UNDERSTOOD = {
    "odd times": ("StartLog", ODD_TIME, "time_format"),
    "day first": ("StartLog", DAY_FIRST * 3, "time_format"),
    "format changed": ("StartLog", LINE + ODD_TIME * 8, "time_format"),
    "rubbish": ("StarterLog.slot1", RUBBISH * 8, "not HTCondor log lines"),
    "turned to rubbish": ("StartLog", LINE + RUBBISH * 300, "not HTCondor log lines"),
    "event log": ("EventLog", RUBBISH * 8, "not HTCondor log lines"),
}
HARMLESS = {
    "just rotated": ("StartLog", ""),
    "stray lines alone": ("StartLog", RUBBISH * 2),
    "stray lines": ("StartLog", LINE + RUBBISH * 20 + ODD_TIME),
    "an ad at the end": ("StartLog", LINE + AD),
    "the end of an ad": ("StarterLog.slot1", AD),
    "events": ("EventLog", EVENT),
    "a lesser log": ("KernelTuning.log", RUBBISH * 100),
}
not_understood = pytest.mark.parametrize(("file", "text", "cause"), NOT_UNDERSTOOD.values(), ids=NOT_UNDERSTOOD)
harmless = pytest.mark.parametrize(("file", "text"), HARMLESS.values(), ids=HARMLESS)


def host_with(root, file, text):
    return folder(root, {"ep1/MasterLog": numbered(0, 1), f"ep1/{file}": text})


@not_understood
def test_one_main_log_that_is_not_understood_makes_the_check_unknown(tmp_path, file, text, cause):
    status, line = check(host_with(tmp_path, file, text))
    assert status == 3 and f"cannot understand {file}" in line and cause in line


@harmless
def test_what_healthy_hosts_write_is_ok(tmp_path, file, text):
    assert check(host_with(tmp_path, file, text))[0] == 0


def test_the_second_core_does_not_hide_lines_that_are_not_understood(tmp_path, monkeypatch):
    monkeypatch.setattr(second_core, "WORTH_IT", 0)
    monkeypatch.setattr(second_core, "can_use_second_core", lambda: True)
    assert check(host_with(tmp_path, "StartLog", numbered(0, 3000) + ODD_TIME * 40_000))[0] == 3


@pytest.mark.parametrize("form", ["text", "markdown", "html", "json", "prometheus"])
def test_every_format_says_why(tmp_path, form):
    text = run("snapshot", host_with(tmp_path, "StartLog", ODD_TIME), "--format", form).stdout
    assert "cannot understand StartLog" in text


def test_doctor_watch_the_console_and_a_bundle_say_why(tmp_path):
    logs, bundle = host_with(tmp_path / "pool", "StartLog", ODD_TIME), tmp_path / "pool.tar.gz"
    doctor = run("doctor", logs).stdout
    assert "ep1: FAILED" in doctor and "time_format" in doctor
    assert "cannot understand StartLog" in watched(*(logs / "ep1").iterdir())[1][0]
    run("snapshot", logs, "-o", bundle)
    assert check(bundle) == check(logs)

    async def hosts_screen():
        async with console(read(logs), size=(200, 36)) as screen:
            await screen.press("H")
            return screen.text()

    assert "cannot understand StartLog" in asyncio.run(hosts_screen())


def test_a_followed_host_is_seen_again_once_its_lines_are_understood(tmp_path):
    log = folder(tmp_path, {"ep1/StartLog": ODD_TIME}) / "ep1/StartLog"
    with closing(start(Plan(paths=[tmp_path]), Settings(), follow=True)) as hub, log.open("a", buffering=1) as file:
        engine = Engine(hub, Settings())
        host = engine.pool.host("ep1")
        pump(engine, lambda: host.report.link in (Link.LIVE, Link.FAILED))
        assert host.status == "failed"
        file.write(LINE)
        pump(engine, lambda: host.status == "ok")
        file.write(ODD_TIME * 8)
        pump(engine, lambda: host.status == "stale")
        file.write(LINE)
        pump(engine, lambda: host.status == "ok" and not host.report.unreadable)


def ago(minutes, message="slot1: Changing state: Owner -> Unclaimed"):
    return f"{time.strftime('%m/%d/%y %H:%M:%S', time.localtime(time.time() - 60 * minutes))} {message}\n"


def test_logs_that_stopped_before_since_are_unknown(tmp_path):
    logs = folder(tmp_path, {"ep1/StartLog": ago(300)})
    status, line = check(logs, "--since", "1h")
    assert status == 3 and "before --since" in line
    assert [host["status"] for host in snapshot(logs, "--since", "1h")["hosts"]] == ["stale"]
    assert check(logs)[0] == check(logs, "--since", "6h")[0] == 0


def test_one_host_that_stopped_is_unknown_and_a_quiet_one_is_not(tmp_path):
    quiet = ago(300) + ago(20, "About to update statistics")
    logs = folder(tmp_path, {"ep1/StartLog": ago(1), "ep2/StartLog": ago(300), "ep3/StartLog": quiet})
    hosts = snapshot(logs, "--since", "10m")["hosts"]
    assert {host["name"]: host["status"] for host in hosts} == {"ep1": "ok", "ep2": "stale", "ep3": "ok"}


def test_watch_says_that_a_folder_stopped_before_since(tmp_path):
    with watching(folder(tmp_path, {"ep1/StartLog": ago(300) + ago(300, FATAL[18:-1])}), "--since", "1h") as process:
        assert "before --since" in process.stdout.readline()


def ahead(text):
    return text.replace("/26 ", "/86 ").replace("2026-", "2086-")


@pytest.mark.parametrize(("file", "record"), [("StartLog", LINE), ("job.log", EVENT)], ids=["daemon", "job"])
@pytest.mark.parametrize("place", [0, 1, 2])
def test_one_stamp_far_ahead_moves_nothing(tmp_path, file, record, place):
    records = [record, record]
    records.insert(place, ahead(record))
    told = snapshot(folder(tmp_path, {f"ep1/{file}": "".join(records)}))
    assert "2086-12-25T" not in json.dumps(told)
    assert told["hosts"][0]["last_event"] == "2026-12-25T10:00:00+00:00"
    assert any(file in note and "future" in note for note in told["notes"])


def test_an_error_with_a_stamp_far_ahead_takes_the_time_of_the_line_before(tmp_path):
    text = LINE + "12/25/26 11:00:00 nothing that we know\n" + ahead(FATAL)
    (found,) = snapshot(folder(tmp_path, {"ep1/StartLog": text}))["findings"]
    assert found["last_seen"] == "2026-12-25T11:00:00+00:00"


def test_a_clock_that_stays_ahead_is_believed(tmp_path):
    told = snapshot(folder(tmp_path, {"ep1/StartLog": LINE + ahead(LINE) * 2}))
    assert told["hosts"][0]["last_event"] == "2086-12-25T10:00:00+00:00"


def test_a_followed_clock_that_jumps_ahead_is_believed_from_its_second_line(tmp_path):
    log = folder(tmp_path, {"ep1/StartLog": LINE}) / "ep1/StartLog"
    with closing(start(Plan(paths=[tmp_path]), Settings(), follow=True)) as hub, log.open("a", buffering=1) as file:
        engine = Engine(hub, Settings())
        host = engine.pool.host("ep1")
        before = pump(engine, lambda: host.latest)
        file.write(ahead(LINE))
        pump(engine, lambda: engine.characters == 2 * len(LINE))
        assert host.latest == before
        file.write(ahead(LINE))
        pump(engine, lambda: host.latest > before)


def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    return os.fdopen(writer, "w")


def full_disk():
    if not os.path.exists("/dev/full"):
        pytest.skip("this system has no /dev/full")
    return open("/dev/full", "w")


@pytest.mark.parametrize(
    ("output", "text", "more", "status"),
    [
        (closed_pipe, FATAL, [], 2),
        (closed_pipe, LINE, [], 0),
        (closed_pipe, LINE, ["--nonsense"], 3),
        (closed_pipe, LINE, ["--since", "soon"], 3),
        (full_disk, FATAL, [], 2),
        (full_disk, LINE, [], 3),
    ],
)
@pytest.mark.parametrize("with_stderr", [False, True])
def test_the_check_keeps_its_status_when_its_line_cannot_be_written(tmp_path, output, text, more, status, with_stderr):
    logs = folder(tmp_path, {"ep1/StartLog": text, "ep1/MasterLog": "Dear all,\n" + numbered(0, 1)})
    with output() as out:
        command = [*CONDORTUI, "snapshot", "--check", logs, *more]
        result = run_forked(*command, stdout=out, stderr=out if with_stderr else None)
    assert result.returncode == status
    assert with_stderr or ("Traceback" not in result.stderr and "Exception" not in result.stderr)


@pytest.mark.parametrize("command", ["snapshot", "events", "doctor", "watch"])
def test_a_full_disk_gets_one_line(tmp_path, command):
    with full_disk() as out:
        log = folder(tmp_path, {"StartLog": FATAL}) / "StartLog"
        result = run_forked(*CONDORTUI, command, log, stdout=out)
    assert (result.returncode, result.stderr) == (2, "condortui: cannot write the output: No space left on device\n")


def test_a_silence_that_is_made_is_no_failure_when_its_warning_cannot_be_written():
    with full_disk() as errors:
        result = run_forked(*CONDORTUI, "silence", "f0000000a", "--for", "1h", "--reason", "known", stderr=errors)
    assert result.returncode == 0 and result.stdout.startswith("Silenced f0000000a")


def test_a_fault_of_our_own_is_unknown_and_not_a_warning(tmp_path, monkeypatch):
    monkeypatch.setattr(plugin, "check", lambda report: 1 / 0)
    status, line = check(folder(tmp_path, {"StartLog": LINE}))
    assert status == 3 and "ZeroDivisionError" in line
