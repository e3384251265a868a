"""Records the bundles in tests/faults/: causes each fault on a fresh test pool, and then repairs it.

Run it as root, with `python -m scripts.record_faults NAME...`.
"""

import os
import sys
import time
from pathlib import Path

from tests.faults.recordings import Recording, recordings
from tests.helpers import problems, snapshot
from tests.live import desk, pool, trial
from tests.live.hosts import HOSTS

_SECONDS_BETWEEN_LOOKS = 5


def save(bundle: Path) -> None:
    desk.run("snapshot", "-o", bundle, *HOSTS).check_returncode()


def record(recording: Recording) -> None:
    os.environ["POOL_VERSION"] = recording.version
    with pool.fresh():
        repair = recording.fault.cause()
        if repair:
            next(repair)
        save(recording.broken)
        if repair and recording.repaired:
            next(repair, None)
            deadline = time.monotonic() + trial.SECONDS_TO_CLEAR
            save(recording.repaired)
            while problems(snapshot(recording.repaired, *recording.fault.options)) and time.monotonic() < deadline:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
                save(recording.repaired)


def main(names: list[str]) -> None:
    known = recordings()
    if not names or not known.keys() >= set(names):
        sys.exit(f"Name one or more of: {' '.join(known)}")
    os.environ.setdefault("POOL_NAME", "record")
    for name in names:
        record(known[name])
        print(f"Recorded {name}")


if __name__ == "__main__":
    main(sys.argv[1:])
