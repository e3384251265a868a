"""The console overrides Textual's private `_fatal_error`. These tests fail if Textual stops calling it."""

import sys

import pytest

from tests.forked import run_forked

PASSPHRASE = "OpenSesame42"


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.setenv("PASSPHRASE", PASSPHRASE)
    monkeypatch.setenv("COLUMNS", "200")


def crash_report(*arguments):
    result = run_forked(sys.executable, "-m", "tests.ui.crash", *arguments)
    return result.stdout + result.stderr


@pytest.mark.parametrize("where", ["login", "engine"])
def test_a_crash_report_holds_no_passphrase(where):
    report = crash_report(where)
    assert "RuntimeError: crashed with a secret of 12 characters" in report
    assert PASSPHRASE not in report


@pytest.mark.parametrize("where", ["login", "engine"])
def test_textuals_own_report_would_hold_it(where):
    assert PASSPHRASE in crash_report(where, "textual")
