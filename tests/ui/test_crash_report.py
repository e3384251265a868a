"""The console overrides Textual's private `_fatal_error`. These tests fail if Textual stops calling it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

PASSPHRASE = "OpenSesame42"


def crash_report(*arguments):
    result = subprocess.run(
        [sys.executable, "-m", "tests.ui.crash", *arguments],
        cwd=Path(__file__).parents[2],
        env={**os.environ, "PASSPHRASE": PASSPHRASE, "COLUMNS": "200"},
        capture_output=True,
        text=True,
        timeout=60,
    )
    return result.stdout + result.stderr


@pytest.mark.parametrize("where", ["login", "engine"])
def test_a_crash_report_holds_no_passphrase(where):
    report = crash_report(where)
    assert "RuntimeError: crashed with a secret of 12 characters" in report
    assert PASSPHRASE not in report


@pytest.mark.parametrize("where", ["login", "engine"])
def test_textuals_own_report_would_hold_it(where):
    assert PASSPHRASE in crash_report(where, "textual")
