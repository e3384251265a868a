"""usage: python -m bench [NAME...]"""

import sys
import tempfile
from pathlib import Path

from bench import console, journal, memory, pools, snapshots, ssh

BENCHMARKS = {
    "lnav": snapshots.against_lnav,
    "growth": snapshots.growth,
    "storm": snapshots.storm,
    "small": snapshots.small,
    "start": console.start,
    "keys": console.keys,
    "backlog": ssh.backlog,
    "ssh": ssh.fleet,
    "day": memory.day,
    "journal": journal.ninety_days,
    "live": pools.six_hosts,
    "crowd": pools.snapshot,
    "share": pools.share,
    "bigkeys": pools.keys,
}

if unknown := set(sys.argv[1:]) - BENCHMARKS.keys():
    sys.exit(f"no benchmark {unknown.pop()}; there are {', '.join(BENCHMARKS)}")
with tempfile.TemporaryDirectory() as scratch:
    for name in sys.argv[1:] or BENCHMARKS:
        print(f"{name:8}", BENCHMARKS[name](Path(scratch)), flush=True)
