"""One engine that follows the pool as the console's does, and writes what it would show to a file.

It is a program of its own, because it has to run at the desk.
"""

import json
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

from condortui import export
from condortui.atomic import write_atomically
from condortui.engine import Engine
from condortui.model.settings import MIB, Settings, Ssh
from condortui.sources.plan import Plan, start
from condortui.views.report import report
from tests.helpers import until
from tests.live import pool

_SLICE = 0.004  # Seconds of work at a time.
_WAIT_FOR_DELIVERY = 0.05
_WRITE_EVERY = 1.0


@contextmanager
def following(output: Path, *hosts: str):
    """Gives a function that returns the engine's present view, in the form of a JSON snapshot."""
    command = [sys.executable, "-m", __name__, str(output), str(pool.ssh_config()), *hosts]
    with subprocess.Popen(pool.at_desk(command), stdin=subprocess.DEVNULL) as process:

        def view():
            if process.poll() is not None:
                raise RuntimeError(f"the engine ended with status {process.returncode}")
            return json.loads(output.read_text())

        try:
            until(lambda: output.exists() or process.poll() is not None)
            yield view
        finally:
            process.terminate()


def main(output: str, ssh_config: str, *hosts: str) -> None:
    plan, settings = Plan(), Settings(ssh=Ssh(config=ssh_config))
    for host in hosts:
        plan.add(host)
    with closing(start(plan, settings, follow=True)) as hub:
        engine = Engine(hub, settings, raw_cap=settings.caps.raw_text_mib * MIB)
        due = 0.0
        while True:
            has_work = engine.advance(_SLICE, _WAIT_FOR_DELIVERY)
            if not has_work and time.monotonic() > due:
                view = report(engine.pool, hub.label, hub.mode, engine.now)
                write_atomically(Path(output), export.render(view, "json"))
                due = time.monotonic() + _WRITE_EVERY


if __name__ == "__main__":
    main(*sys.argv[1:])
