"""HTCondor's own view of the running pool, to hold condortui's against."""

import json
import shutil
import subprocess
from pathlib import Path

from tests.live import pool
from tests.live.desk import short
from tests.live.hosts import ACCESS_POINTS, EXECUTE_HOSTS, HOSTS
from tests.live.stage import on

_JOB_ATTRIBUTES = (
    "GlobalJobId", "Owner", "JobStatus", "NumShadowStarts", "RemoteHost", "LastRemoteHost", "HoldReasonCode",
)  # fmt: skip
_PACK_LOGS = "cd /var/log/condor; cp /home/*/job.log . 2>/dev/null; tar c --exclude=core* *; rm -f job.log"


def table(host: str, command: str, *attributes: str) -> list[dict[str, str]]:
    rows = on(host, f"{command} -af:t {' '.join(attributes)}").splitlines()
    return [dict(zip(attributes, row.split("\t"), strict=True)) for row in rows]


def job_id(ad: dict[str, str]) -> str | None:
    """As condortui writes it when hosts are given by their short names. None for a slot with no job."""
    if ad["GlobalJobId"] == "undefined":
        return None
    schedd, number, _submitted = ad["GlobalJobId"].split("#")
    return f"{short(schedd)}#{number}"


def slots() -> list[dict[str, str]]:
    """From the startds themselves, because the collector's copy lags."""
    query = 'condor_status -direct "$(head -1 /var/log/condor/.startd_address)"'
    return [row for host in EXECUTE_HOSTS for row in table(host, query, "Name", "State", "Activity", "JobId")]


def jobs(*commands: str) -> list[dict[str, str]]:
    return [row for host in ACCESS_POINTS for command in commands for row in table(host, command, *_JOB_ATTRIBUTES)]


def save(folder: Path) -> None:
    """Writes logs/HOST/* and truth.json, at a moment when no slot changes state."""
    before, after = None, slots()
    while before != after:
        shutil.rmtree(folder / "logs", ignore_errors=True)
        all_jobs = jobs("condor_q -all", "condor_history")
        for host in HOSTS:
            target = folder / "logs" / host
            target.mkdir(parents=True)
            archive = subprocess.check_output(pool.inside(host, ["sh", "-c", _PACK_LOGS]))
            subprocess.run(["tar", "x", "--no-same-owner", "-C", target], input=archive, check=True)
        before, after = after, slots()
    (folder / "truth.json").write_text(json.dumps({"slots": after, "jobs": all_jobs}, indent=1) + "\n")
