import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from condortui import config
from condortui.model.settings import Settings
from condortui.sources.targets import parse_targets
from scripts import reference
from tests.helpers import CONDORTUI, events, kinds, run, snapshot

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize(
    ("pool", "status", "word"), [("healthy", 0, "OK"), ("starter-crash", 0, "OK"), ("claim-denied", 2, "CRITICAL")]
)
def test_check_judges_active_findings(recorded, pool, status, word):
    result = run("snapshot", recorded(pool), "--check")
    assert (result.exit_code, result.stdout.split()[1], result.stdout.count("\n")) == (status, word, 1)


def test_check_warns():
    assert (
        run("snapshot", "-", "--check", input="12/25/26 10:00:00 slot1: State change: match timed out\n").exit_code == 1
    )


@pytest.mark.parametrize("more", [["./missing"], ["--since", "soon"], ["--nonsense"]])
def test_check_is_unknown_when_it_cannot_see(recorded, more):
    result = run("snapshot", recorded("healthy"), "--check", *more)
    assert (result.exit_code, result.stdout.split()[1]) == (3, "UNKNOWN")


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("1.0", ["ap1#1.0", "ap2#1.0"]),
        ("001.000.000", ["ap1#1.0", "ap2#1.0"]),
        ("ap2#2.0", ["ap2#2.0"]),
        ("3", ["ap1#3.0", "ap1#3.1"]),
    ],
)
def test_job_names(name, ids):
    assert [job["id"] for job in snapshot("--demo", "--job", name)["jobs"]] == ids


def test_one_jobs_story_has_the_denial_that_names_no_job():
    text = run("snapshot", "--demo", "--job", "3.0").stdout
    assert (
        "Matched but never started: ep2 refuses claims" in text
        and "DENIED REQUEST_CLAIM" in text
        and "result.dat" not in text
    )


def test_since_and_until_narrow_the_report_but_not_the_board():
    whole, late, early = (
        snapshot("--demo"),
        snapshot("--demo", "--since", "20s"),
        snapshot("--demo", "--until", "2026-12-25T12:46:40Z"),
    )
    assert "transfer-failed" in kinds(whole) - kinds(late) and "permission-denied" in kinds(late)
    assert early["findings"] == [] and whole["slots"] == late["slots"] == early["slots"]
    assert {event["time"][11:19] for event in events("--demo", "--since", "12:47:30", "--until", "12:47:30")} == {
        "12:47:30"
    }


def test_events_are_in_time_order_across_zones(recorded):
    rows = events(recorded("incident"))
    assert [row["time"] for row in rows] == sorted(row["time"] for row in rows)
    assert rows[0]["time"][:16] == "2026-12-25T12:46" and "ep3" in {row["host"] for row in rows[:40]}
    assert {"time", "host", "file", "kind", "severity", "job", "slot", "text"} <= rows[0].keys()


def test_events_all_has_every_line_once(recorded):
    folder = recorded("no-match") / "cm"
    lines = [
        line
        for log in folder.glob("*Log")
        if log.name not in ("MatchLog", "ProcLog")
        for line in log.read_text().splitlines()
    ]
    assert sorted(line for row in events(folder, "--all") for line in row["text"].split("\n")) == sorted(lines)


@pytest.mark.parametrize(
    ("expression", "test"),
    [
        ("host:ep2 severity:error daemon:startd", lambda row: row["kind"] == "permission-denied"),
        ("job:ap2#2.0 !daemon:eventlog", lambda row: row["job"] == "ap2#2.0" and row["daemon"] != "eventlog"),
        ("/status (4|108)$/ kind:shadow-exited", lambda row: row["text"].endswith(("4", "108"))),
        ("slot:slot1_6@ep1", lambda row: (row["slot"], row["slot_host"]) == ("slot1_6", "ep1")),
        ("user:bob kind:activated", lambda row: row["job"].startswith("ap2#")),
        ('state:matched "unclaimed -> matched"', lambda row: row["kind"] == "slot-changed"),
    ],
)
def test_filters(expression, test):
    rows = events("--demo", "--filter", expression)
    assert rows and all(map(test, rows))


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["events", "--demo", "--filter", "hots:ep2"], "no field 'hots:'"),
        (["events", "--demo", "--filter", "/(/"], "bad regex"),
        (["events", "--demo", "--filter", "severity:bad"], "try error"),
        (["snapshot", "--demo", "--job", "x"], "is not a job"),
        (["snapshot", "--demo", "--job", "99.0"], "not in the logs"),
        (["snapshot", "--demo", "--timezone", "Mars/Olympus"], "unknown time zone"),
        (["snapshot", "--demo", "-o", "/no/such/folder/x"], "cannot write"),
        (["snapshot", "--pool", "lab"], "no pool 'lab'"),
        (["snapshot", "--", "-oProxyCommand=x"], "not a host name"),
        (["snapshot", "ep[9-1]"], "low to high"),
        (["snapshot", "ep[1-999999999]"], "more than 10,000"),
        (["snapshot", "-F", "./missing", "ep1"], "no such SSH config"),
        (["--demo"], "needs a terminal"),
    ],
)
def test_bad_usage_gets_one_line(args, cause):
    result = run(*args)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1) and cause in result.stderr


def test_with_nothing_to_read_it_offers_the_demo(monkeypatch):
    monkeypatch.setattr(os.path, "isdir", lambda _: False)
    assert "--demo" in run().stderr


def test_targets():
    assert [target.host for target in parse_targets("ep[08-10,20].x")] == ["ep08.x", "ep09.x", "ep10.x", "ep20.x"]
    (target,) = parse_targets("admin@[2001:db8::1]:C:/condor/log")
    assert (target.user, target.host, target.log_dir) == ("admin", "2001:db8::1", "C:/condor/log")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[ssh]\ntimout = 3", "ssh.timout: unknown key; did you mean timeout?"),
        ("[caps]\nevents = 'many'", "caps.events: must be a whole number"),
        ("[caps]\nevents = 0", "caps.events: must be above 0"),
        ("[pools.lab]\nhosts = 'cm'", "pools.lab.hosts: must be a list"),
        ("[pools.lab]\nhosts = ['cm']\nhost.cm.timezone = 'Nowhere'", "pools.lab.host.cm.timezone: unknown time zone"),
        ("default_pool = 'x'", "default_pool: there is no [pools.x]"),
        ("time_format = '%H:%M'", "time_format: it needs a month"),
        ("theme = ", "config.toml: Invalid value"),
    ],
)
def test_a_mistake_in_the_config_is_reported_with_its_key(tmp_path, text, cause):
    (tmp_path / "config.toml").write_text(text)
    result = run("snapshot", "--demo", "--config", tmp_path / "config.toml")
    assert result.exit_code == 2 and cause in result.stderr


def test_the_default_pool_from_a_config_saved_on_windows(recorded, tmp_path, monkeypatch):
    text = f"[pools.lab]\r\nhosts = ['{recorded('healthy')}']\r\n[pools.lab.host.'ep*']\r\ntimezone = '+01:00'\r\n"
    (tmp_path / "config.toml").write_text(text, encoding="utf-8-sig")
    monkeypatch.setenv("CONDORTUI_CONFIG", str(tmp_path / "config.toml"))
    told = snapshot()
    assert (told["pool"], told["hosts"][-1]["utc_offset_seconds"]) == ("lab", 3600)


def test_follow_flushes_each_line_and_ends_quietly_when_the_reader_goes(tmp_path):
    (log := tmp_path / "StartLog").write_text("12/25/26 10:00:00 slot1: Changing state: Owner -> Unclaimed\n")
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    command = [*CONDORTUI, "events", "--follow", "--format", "json", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment) as process:
        try:
            assert json.loads(process.stdout.readline())["slot"] == "slot1"
            log.rename(tmp_path / "StartLog.old")
            log.write_text("12/25/26 10:00:01 slot2: Changing state: Owner -> Unclaimed\n")
            (tmp_path / "EventLog").write_text(
                '{\n "EventTypeNumber": 0, "Cluster": 4, "Proc": 0, "EventTime": "2026-12-25T10:00:02"\n}\n'
            )
            assert {json.loads(process.stdout.readline())["kind"] for _ in range(2)} == {
                "slot-changed",
                "job-submitted",
            }
            process.stdout.close()
            assert (process.wait(60), process.stderr.read()) == (0, b"")
        finally:
            process.kill()


def test_headless_commands_import_neither_textual_nor_paramiko():
    code = "import sys; from condortui.cli import main; main(['snapshot', '--demo'], standalone_mode=False); assert not {'textual', 'paramiko'} & sys.modules.keys()"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("words", "offered"),
    [("condortui sn", "snapshot"), ("condortui --dis", "--discover"), ("condortui snapshot --format ht", "html")],
)
def test_shell_completion(words, offered):
    environment = os.environ | {
        "_CONDORTUI_COMPLETE": "bash_complete",
        "COMP_WORDS": words,
        "COMP_CWORD": str(words.count(" ")),
    }
    assert offered in subprocess.run(CONDORTUI, env=environment, capture_output=True, text=True).stdout


def test_a_wheel_holds_everything_that_the_demo_needs(tmp_path):
    source = shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "tests", "*.egg-info", "build", "__pycache__")
    )
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--no-build-isolation",
        "--target",
        tmp_path / "site",
        source,
    ]
    subprocess.run(pip, check=True, capture_output=True)
    shipped = {
        path.relative_to(tmp_path / "site")
        for path in (tmp_path / "site/condortui").rglob("*")
        if "__pycache__" not in path.parts
    }
    assert {path.relative_to(source) for path in (source / "condortui").rglob("*")} | {
        Path("condortui/themes/dark.toml")
    } <= shipped


def test_the_generated_reference_pages_are_current():
    for path, text in reference.pages().items():
        assert path.read_text() == text, "run `make docs`"


def test_the_config_in_the_docs_is_valid_and_shows_the_real_defaults(tmp_path):
    (tmp_path / "config.toml").write_text((ROOT / "docs/config.md").read_text().split("```toml")[1].split("```")[0])
    settings, defaults = config.load(tmp_path / "config.toml").settings, Settings()
    assert (settings.ssh, settings.caps, settings.thresholds) == (defaults.ssh, defaults.caps, defaults.thresholds)
