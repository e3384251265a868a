"""New processes, forked from one that has done the slow imports: Python takes longer over those than most tests run."""

import ctypes
import multiprocessing
import os
import runpy
import signal
import sys
import tempfile
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from subprocess import CompletedProcess

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.warm"])


class Forked:
    """Calls a function in a new process, with our environment and these three file descriptors. It is like `Popen`."""

    def __init__(self, streams, function, *args):
        copies = [Connection(os.dup(stream)) for stream in streams]  # This class can take a descriptor to a child.
        self._process = _FORKS.Process(target=_begin, args=(copies, dict(os.environ), function, args), daemon=True)
        self._process.start()
        self.pid = self._process.pid
        for copy in copies:
            copy.close()

    def poll(self):
        return self._process.exitcode

    def wait(self):
        self._process.join()
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)


def _begin(streams, environment, function, args):
    """Forgets what Python learnt of its surroundings when it started."""
    for number, (stream, name) in enumerate(zip(streams, ("stdin", "stdout", "stderr"), strict=True)):
        os.dup2(stream.fileno(), number)
        stream.close()
        file = open(number, "w" if number else "r", buffering=1 if name == "stderr" else -1, closefd=False)  # noqa: SIM115
        setattr(sys, name, file)
        setattr(sys, f"__{name}__", file)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    tempfile.tempdir = None
    status = 0
    try:
        function(*args)
    except SystemExit as ending:
        if not isinstance(ending.code, int | None):
            raise
        status = ending.code or 0
    ctypes.pythonapi.Py_Exit(int(status))  # multiprocessing would skip `atexit`, and the last flush with its status.


def become(command):
    """Like `execvp`, but `python -m` and `python -c` run in this Python."""
    program, *args = map(str, command)
    if program != sys.executable:
        os.execvp(program, [program, *args])
    option, what, *sys.argv[1:] = args
    if option == "-m":
        runpy.run_module(what, run_name="__main__")
    else:
        exec(what, {})


def run_forked(*command, stdout=None, stderr=None):
    """Like `subprocess.run`, with no input. Output for which no file is given comes back as text."""
    with open(os.devnull) as nothing, tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        status = Forked([file.fileno() for file in (nothing, stdout or out, stderr or errors)], become, command).wait()
        out.seek(0)
        errors.seek(0)
        return CompletedProcess(command, status, out.read(), errors.read())
