"""Runs condortui at the admin's desk, against the running pool."""

import json
import subprocess
import time

from tests.helpers import CONDORTUI
from tests.live import pool

PATIENCE = 180
"""Seconds. It only stops a broken test from hanging."""

_SECONDS_BETWEEN_LOOKS = 3


def command(*args):
    return pool.at_desk([*CONDORTUI, *map(str, args), "-F", str(pool.ssh_config())])


def run(*args):
    return subprocess.run(command(*args), stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=PATIENCE)


def snapshot(*args):
    result = run("snapshot", "--format", "json", *args)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def eventually(check, seconds=PATIENCE):
    """Calls `check` until its assertions hold. Only a call that began after the time was up can fail the test."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            return check()
        except AssertionError:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
    return check()


def short(host):
    return host.partition(".")[0]


def outline(told):
    """All the findings, for the message of a failed assertion."""
    lines = []
    for found in told["findings"]:
        state = "active" if found["active"] else "resolved"
        place = f"beneath {found['caused_by']}" if found["caused_by"] else "root"
        lines.append(f"{found['id']} ({state} {found['severity']}, {place}) on {found['hosts']}: {found['summary']}")
        lines.append(f"    {found['cause']} {found['advice']}")
    return "\n".join([*lines, *told["notes"]])
