import fcntl
import json
import sys

import pytest

from tests.forked import run_forked
from tests.helpers import POOLS

# A new process is needed, because condortui forks only while it has a single thread.
SNAPSHOT_THAT_REPORTS_FORKS = """
import os, sys
from condortui.cli import main, second_core

second_core.WORTH_IT = second_core._ITEMS_WORTH_IT = int(sys.argv[1])
os.sched_getaffinity = lambda pid: {0, 1}  # The test must also work on a machine with one core.
os.register_at_fork(after_in_parent=lambda: print("forked", file=sys.stderr))
main(["snapshot", "--format", "json", sys.argv[2]])
"""

pytestmark = pytest.mark.skipif(not hasattr(fcntl, "F_SETPIPE_SZ"), reason="only Linux uses a second core")


def snapshot_and_forks(folder, worth_it):
    run = run_forked(sys.executable, "-c", SNAPSHOT_THAT_REPORTS_FORKS, worth_it, folder)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout), run.stderr.splitlines().count("forked")


@pytest.mark.parametrize("pool", POOLS)
def test_parsing_and_writing_on_the_second_core_changes_nothing(recorded, told_of, pool):
    told, forks = snapshot_and_forks(recorded(pool), worth_it=0)
    assert forks == 2
    assert told == told_of(pool)


def test_a_small_pool_is_read_without_a_fork(recorded):
    _, forks = snapshot_and_forks(recorded("healthy"), worth_it=10**9)
    assert forks == 0
