"""A site that is busy, noisy and well."""

import json
import subprocess
import time
from collections import Counter

import pytest

from tests.live import campus, desk, truth
from tests.live.hosts import ACCESS_POINTS, HOSTS
from tests.live.stage import on

pytestmark = pytest.mark.pool

MINUTES = 3
STATUSES = {"1": "idle", "2": "running", "5": "held"}


def test_an_ordinary_day_pages_nobody():
    campus.dress()
    command = desk.command("watch", "--only", "pool", "--format", "json", *HOSTS)
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as watch:
        try:
            campus.ordinary_work(MINUTES)
            checks, end = [], time.monotonic() + MINUTES * 60
            while time.monotonic() < end:
                time.sleep(20)
                checks.append(desk.run("snapshot", "--check", "--only", "pool", *HOSTS))
            assert watch.poll() is None
        finally:
            watch.terminate()
        assert [json.loads(line)["finding"]["summary"] for line in watch.stdout] == []
    assert [check.stdout for check in checks if check.returncode] == []


def test_the_rows_are_those_of_condor_status_and_condor_q():
    """With GPUs, a glidein, a drained host, and one whose health check has taken it out."""
    campus.dress()
    on("cm", "condor_off -daemon defrag")
    on("ap2", "su - carol -c 'job 3 900 request_gpus=1; job 2 900 hold=true'")
    on("ap1", "su - alice -c 'job 2 900 request_cpus=3'")
    on("cm", "condor_drain ep3.pool.test")
    on("ep2", "mv /scratch /scratch.gone")
    on("ep2", campus.loop(campus.GLIDEINS, campus.ROUND, campus.ROUND))

    def assert_same():
        told, rows = desk.snapshot(*HOSTS)["totals"], Counter()
        for slot in truth.table("cm", "condor_status", "State", "Cpus", "START"):
            row = {"Claimed": "in_use", "Drained": "drained"}.get(slot["State"])
            rows[row or ("start_false" if slot["START"] == "false" else "free")] += int(slot["Cpus"])
        cores = told["cpus"]
        assert {"in_use": cores["in_use"], "free": cores["free"], **cores["unusable"]} == rows
        assert cores["total"] == rows.total() == 22 and len(+rows) == 4
        ads = [ad for host in ACCESS_POINTS for ad in truth.table(host, "condor_q -allusers", "JobStatus")]
        jobs = Counter(STATUSES[ad["JobStatus"]] for ad in ads)
        assert {status: told[status] for status in STATUSES.values()} == jobs == {"idle": 1, "running": 4, "held": 2}

    desk.eventually(assert_same, 75)
