import fcntl
import gc
import os
import subprocess
import sys
from itertools import count

import pytest

from condortui.cli.tuning import no_garbage_collection, on_second_core, quick_answers_to_keys
from condortui.model.intake import InputError
from tests.helpers import run

needs_linux = pytest.mark.skipif(not hasattr(fcntl, "F_SETPIPE_SZ"), reason="only Linux uses a second core")


def runtime():
    return gc.isenabled(), gc.get_threshold(), sys.getswitchinterval()


def test_the_collector_is_off_inside_and_on_again_even_after_an_error():
    with pytest.raises(KeyError), no_garbage_collection():
        assert not gc.isenabled()
        raise KeyError
    assert gc.isenabled() and gc.get_freeze_count() == 0


def test_an_inner_pause_does_not_end_an_outer_one():
    with no_garbage_collection():
        with no_garbage_collection():
            pass
        assert not gc.isenabled()


def test_the_consoles_settings_are_put_back_even_after_an_error():
    before = runtime()
    thresholds = gc.get_threshold()
    interval = sys.getswitchinterval()
    with pytest.raises(KeyError), quick_answers_to_keys():
        assert gc.get_threshold() != thresholds and sys.getswitchinterval() < interval
        raise KeyError
    assert runtime() == before


@pytest.mark.parametrize("command", ["snapshot", "events", "doctor"])
def test_a_command_leaves_python_as_it_found_it(command):
    before = runtime()
    assert run(command, "--demo").exit_code == 0
    assert runtime() == before and gc.isenabled()


def test_objects_are_frozen_only_when_the_process_ends():
    code = """
import atexit, gc
from condortui.cli.tuning import skip_collection_at_exit

before = gc.get_freeze_count()
atexit.register(lambda: print(gc.get_freeze_count() > before + 1000))  # Handlers run last in, first out.
skip_collection_at_exit()
print(gc.get_freeze_count() > before + 1000)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["False", "True"]


@needs_linux
def test_the_child_is_gone_afterwards_even_if_we_stop_early():
    open_files = set(os.listdir("/proc/self/fd"))
    with on_second_core(os.getpid() for _ in count()) as items:
        child = next(items)
    assert child != os.getpid()
    with pytest.raises(ChildProcessError):
        os.waitpid(child, os.WNOHANG)
    assert set(os.listdir("/proc/self/fd")) <= open_files


@needs_linux
def test_a_child_that_dies_is_not_taken_for_the_end_of_the_logs():
    with pytest.raises(InputError, match="died"), on_second_core(1 / n for n in (2, 1, 0)) as items:
        list(items)
