"""Headless snapshots."""

import json
import os
import shutil
import time
from pathlib import Path

from bench.inputs import Piece, append, copies
from bench.measure import CONDORTUI, Cost, cost, typical

QUERY = ";select count(*) from all_logs where log_body like '%PERMISSION DENIED%'"
DENIAL = (
    "PERMISSION DENIED to condor@pool from host 192.0.2.11 for command 442 (REQUEST_CLAIM), access level DAEMON: "
    "reason: cached result for DAEMON"
)


def snapshot(folder: Path, output: Path = Path(os.devnull)) -> Cost:
    return cost(CONDORTUI, "snapshot", "--format", "json", folder, output=output)


def against_lnav(scratch: Path) -> str:
    return _beside_lnav(copies(scratch, "busy", 20), turns=7)


def _beside_lnav(folder: Path, turns: int) -> str:
    """The two programs take turns, so that other load on the machine affects both alike."""
    lnav = shutil.which(os.environ.get("LNAV", "lnav"))
    if not lnav:
        return f"ours {typical([snapshot(folder) for _ in range(turns)])}; no lnav on PATH or in $LNAV, so no ratio"
    our_costs = []
    their_costs = []
    for _ in range(turns):
        our_costs.append(snapshot(folder))
        their_costs.append(cost(lnav, "-n", "-r", "-c", QUERY, folder))
    ours = typical(our_costs)
    theirs = typical(their_costs)
    return (
        f"ours {ours}; lnav {theirs}; time {ours.seconds / theirs.seconds:.2f}, memory "
        f"{ours.megabytes / theirs.megabytes:.2f}"
    )


def growth(scratch: Path) -> str:
    few = copies(scratch, "busy", 20)
    many = copies(scratch, "busy", 200)
    few_costs = []
    many_costs = []
    for _ in range(2):
        few_costs.append(snapshot(few))
        many_costs.append(snapshot(many))
        few_costs.append(snapshot(few))
    shutil.rmtree(many)
    small = typical(few_costs)
    big = typical(many_costs)
    return f"20 copies {small}; 200 copies {big}; {big.seconds / small.seconds:.1f} times the time"


def storm(scratch: Path) -> str:
    results = []
    output = scratch / "out.json"
    for faults in (20_000, 200_000):
        spent = snapshot(_storm_logs(scratch / f"storm-{faults}", faults), output)
        findings = json.loads(output.read_text())["findings"]
        results.append(f"{faults:,} faults {spent}, {len(findings)} findings")
    return "; ".join([*results, _beside_lnav(scratch / "storm-200000", turns=3)])


def _storm_logs(folder: Path, faults: int) -> Path:
    """Half of the faults are denials and half are shadow exceptions, three of each in every second."""
    pieces = []
    for n in range(faults // 2):
        at = time.strftime("12/25/26 %H:%M:%S", time.gmtime(n // 3))
        exception = f'({n % 5000}.0) ({n}): ERROR "Can no longer talk to it" at line 1 in file x'
        pieces.append(Piece("ep", "StartLog", f"{at} {DENIAL}\n"))
        pieces.append(Piece("ap", "ShadowLog", f"{at} {exception}\n"))
    append(folder, pieces)
    return folder


def small(scratch: Path) -> str:
    folder = copies(scratch, "incident", 1)
    return str(typical([snapshot(folder) for _ in range(11)]))
