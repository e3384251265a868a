"""Tests of exit statuses rely on a forked process ending as a new Python would."""

import sys

from tests.forked import run_forked


def test_exit_handlers_run_and_the_status_is_kept():
    result = run_forked(
        sys.executable, "-c", "import atexit, sys; atexit.register(print, sys.argv[1]); sys.exit(3)", "x"
    )
    assert (result.returncode, result.stdout) == (3, "x\n")


def test_output_that_cannot_be_flushed_changes_the_status():
    assert run_forked(sys.executable, "-c", "import os; print('lost'); os.close(1)").returncode == 120
