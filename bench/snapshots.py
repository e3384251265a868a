"""Headless snapshots."""

import json
import os
import shutil
from pathlib import Path

from bench.inputs import copies
from bench.measure import CONDORTUI, Cost, cost, typical

QUERY = ";select count(*) from all_logs where log_body like '%PERMISSION DENIED%'"


def snapshot(folder: Path, output: Path = Path(os.devnull)) -> Cost:
    return cost(CONDORTUI, "snapshot", "--format", "json", folder, output=output)


def against_lnav(scratch: Path) -> str:
    """Taking turns, so that both meet the same noise."""
    folder, lnav = copies(scratch, "busy", 20), shutil.which(os.environ.get("LNAV", "lnav"))
    if not lnav:
        return f"ours {typical([snapshot(folder) for _ in range(5)])}; no lnav on PATH or in $LNAV, so no ratio"
    turns = [(snapshot(folder), cost(lnav, "-n", "-r", "-c", QUERY, folder)) for _ in range(7)]
    ours, theirs = (typical(list(costs)) for costs in zip(*turns, strict=True))
    return (
        f"ours {ours}; lnav {theirs}; time {ours.seconds / theirs.seconds:.2f}, memory "
        f"{ours.megabytes / theirs.megabytes:.2f}"
    )


def growth(scratch: Path) -> str:
    few, many = copies(scratch, "busy", 20), copies(scratch, "busy", 200)
    turns = [(snapshot(few), snapshot(many), snapshot(few)) for _ in range(2)]
    small, big = typical([turn[side] for turn in turns for side in (0, 2)]), typical([turn[1] for turn in turns])
    shutil.rmtree(many)
    return f"20 copies {small}; 200 copies {big}; {big.seconds / small.seconds:.1f} times the time"


def storm(scratch: Path) -> str:
    told = []
    for faults in (20_000, 200_000):
        folder = scratch / f"storm-{faults}"
        times = [
            (n, f"12/25/26 {n // 3 // 3600:02}:{n // 3 // 60 % 60:02}:{n // 3 % 60:02}") for n in range(faults // 2)
        ]
        denial = (
            "PERMISSION DENIED to condor@pool from host 192.0.2.11 for command 442 (REQUEST_CLAIM), access level DAEMON"
        )
        logs = {
            "ep/StartLog": (f"{at} {denial}: reason: cached result for DAEMON\n" for _, at in times),
            "ap/ShadowLog": (
                f'{at} ({n % 5000}.0) ({n}): ERROR "Can no longer talk to it" at line 1 in file x\n' for n, at in times
            ),
        }
        for path, lines in logs.items():
            (folder / path).parent.mkdir(parents=True)
            (folder / path).write_text("".join(lines))
        spent = snapshot(folder, scratch / "out.json")
        told.append(
            f"{faults:,} faults {spent}, {len(json.loads((scratch / 'out.json').read_text())['findings'])} findings"
        )
    return "; ".join(told)


def small(scratch: Path) -> str:
    folder = copies(scratch, "incident", 1)
    return str(typical([snapshot(folder) for _ in range(11)]))
