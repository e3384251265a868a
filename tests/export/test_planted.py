"""A real pool with secrets and names planted all over it. Its recording has all that the console would."""

import html
import re
import stat
import subprocess
import tarfile
from functools import cache

import pytest

from condortui.alerts.change import ProblemChange, What
from condortui.alerts.on_problem import OnProblem
from condortui.export import FORMATS
from condortui.model.settings import Settings
from condortui.views import job_facts
from tests.export.planted import ARGUMENTS, KNOB_VALUES, NAMES, PLAIN_WORDS, RECORDING
from tests.export.reading import exported
from tests.helpers import CONDORTUI, NOW, read, run, snapshot, until

SECRETS = ARGUMENTS | KNOB_VALUES
NEVER_READ = {"java"}  # That job is held, and we do not ask for the arguments of its JVM.


def found_in(text, planted):
    """A part of a token counts, and so does another case."""
    text = html.unescape(text).lower()
    return {place for place, token in planted.items() if any(part in text for part in long_parts(token))}


def long_parts(token):
    return re.findall(r"[a-z0-9]{8,}", token.lower())


@cache
def console():
    return read(RECORDING)


def test_the_recording_has_what_was_planted():
    with tarfile.open(RECORDING) as tar:
        text = "".join(tar.extractfile(member).read().decode() for member in tar)
    assert found_in(text, SECRETS | NAMES) >= (SECRETS | NAMES).keys() - NEVER_READ
    assert all(words in text for words in PLAIN_WORDS.values())


@pytest.mark.parametrize("form", FORMATS)
def test_no_format_has_a_secret(form):
    assert found_in(exported(RECORDING, form), SECRETS) == set()


@pytest.mark.parametrize("form", ["bundle", "json"])
def test_nothing_of_the_site_is_left_when_it_is_anonymized(form):
    """Every other format is made from what the bundle has."""
    text = exported(RECORDING, form, "--anonymize")
    assert found_in(text, SECRETS | NAMES) == set()
    assert [words for words in PLAIN_WORDS.values() if words in text] == []


@pytest.mark.parametrize("command", [["events", "--all"], ["watch", "--format", "json"]])
def test_no_stream_has_a_secret_unless_it_is_asked_for(command):
    def printed(*options):
        return subprocess.run([*CONDORTUI, *command, RECORDING, *options], capture_output=True, text=True).stdout

    assert found_in(printed(), SECRETS) == set()
    assert "not_started" in found_in(printed("--with-arguments"), SECRETS)


def test_arguments_can_be_asked_for_and_a_sites_knobs_cannot():
    found = found_in(exported(RECORDING, "bundle", "--with-arguments"), SECRETS)
    in_a_jobs_environment = {"job_environment", "transform_environment"}
    assert found >= ARGUMENTS.keys() - NEVER_READ and found & KNOB_VALUES.keys() <= in_a_jobs_environment
    assert run("snapshot", RECORDING, "--with-arguments", "--anonymize").exit_code == 2


def test_the_console_shows_arguments_and_knobs():
    pool = console().pool
    assert f"/bin/sleep {ARGUMENTS['idle']}" in map(job_facts.command, pool.jobs.by_id.values())
    assert pool.hosts["ap1"].answers.config.value(NAMES["site_knob"]) == KNOB_VALUES["plain"]


def test_on_problem_gets_no_secret_from_the_console(tmp_path, monkeypatch):
    engine, inbox = console(), tmp_path / "inbox"
    monkeypatch.setattr(engine.pool, "settings", Settings(on_problem=("tee", str(inbox))))
    hook = OnProblem(engine)
    hook._start([ProblemChange(What.OPENED, finding, NOW) for finding in engine.pool.findings], 0)
    until(lambda: not hook._running, lambda: hook._check(0))
    assert "with arguments [left out]" in inbox.read_text()
    assert found_in(inbox.read_text(), SECRETS) == set()


def test_what_is_left_out_changes_no_diagnosis(tmp_path):
    """A silence that is made in the console goes by the finding's id."""

    def shapes(findings):
        return sorted((f["kind"], f["severity"], f["count"], len(f["jobs"]), f["caused_by"] is None) for f in findings)

    run("snapshot", RECORDING, "-o", tmp_path / "again.tgz")
    told = snapshot(RECORDING)["findings"]
    assert sorted(finding["id"] for finding in told) == sorted(finding.id for finding in console().pool.findings)
    assert snapshot(tmp_path / "again.tgz")["findings"] == told
    assert shapes(snapshot(RECORDING, "--anonymize")["findings"]) == shapes(told)


def test_only_its_owner_can_read_a_bundle(tmp_path):
    (tmp_path / "SchedLog").write_text("12/25/26 10:00:00 a line\n")
    new, replaced, redirected = (tmp_path / f"{name}.tgz" for name in ("new", "replaced", "redirected"))
    for path in (replaced, redirected):
        path.touch()
        path.chmod(0o664)
    run("snapshot", tmp_path / "SchedLog", "-o", new)
    run("snapshot", tmp_path / "SchedLog", "-o", replaced)
    with redirected.open("wb") as file:
        subprocess.run([*CONDORTUI, "snapshot", tmp_path / "SchedLog", "--format", "bundle"], stdout=file, check=True)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (new, replaced, redirected)] == [0o600] * 3
