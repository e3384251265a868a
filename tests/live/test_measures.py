"""Measures under the conditions of real sites: HTCondor's own timers, and more slots than are fetched."""

import time
from datetime import datetime

import pytest

from tests.helpers import problems, prose
from tests.live import crowd, desk
from tests.live.hosts import HOSTS
from tests.live.stage import configure, restart, running, submit, until

pytestmark = pytest.mark.pool

DEFAULT_TIMERS = """
NEGOTIATOR_INTERVAL = 60
NEGOTIATOR_CYCLE_DELAY = 20
NEGOTIATOR_MIN_INTERVAL = 5
NEGOTIATOR_INFORM_STARTD = false
UPDATE_INTERVAL = 300
SCHEDD_INTERVAL = 300
SCHEDD_MIN_INTERVAL = 5
"""


def test_default_timers_raise_no_alarm_and_old_figures_show_their_age():
    for host in HOSTS:
        restart(host, DEFAULT_TIMERS)
    until("cm", "condor_status -af Name | sed -n 7p")
    submit(20, arguments=900)
    running(14)
    began = time.monotonic()
    while time.monotonic() - began < 4 * 60:  # Longer than every patience of 3 cycles.
        time.sleep(30)
        told = desk.snapshot(*HOSTS)
        assert not problems(told), desk.outline(told)
    assert told["totals"]["cpus"] == {"in_use": 14, "free": 0, "unusable": {}, "total": 14}
    now = datetime.fromisoformat(told["as_of"])
    uses = [job["usage"] for job in told["jobs"] if job["status"] == "running"]
    vitals = [one for host in told["hosts"] for one in host["vitals"]]
    print(uses, vitals)
    assert len(uses) == 14 and all(use is None or use["memory_mb"] != 0 for use in uses)
    assert max((now - datetime.fromisoformat(one["as_of"])).total_seconds() for one in vitals) > 60


@pytest.mark.parametrize("version", ["25", "23"])
def test_among_many_slots_the_collector_finds_why_each_job_is_idle():
    crowd.fill_collector(600, slots_per_host=2)
    configure("ep3", 'START = TARGET.Project =?= "atlas"')
    cases = {
        "1.0": ({"request_memory": "900 GB"}, "the largest slot has 4 GB"),
        "2.0": (
            {"requirements": 'OpSys == "LINUKS" && Arch != "it\'s $(DOLLAR)(true)"'},
            '"LINUKS", which no slot has',
        ),
        "3.0": ({"requirements": "TARGET.InCrowd", "request_cpus": 8}, "no slot meets both TARGET.InCrowd and"),
        "4.0": ({"to": "ep3"}, "START on ep3 needs TARGET.Project"),
        "5.0": ({"requirements": "TARGET.InCrowd"}, "the slots that suit it are full"),
    }
    for commands, _ in cases.values():
        submit(**commands)

    def each_has_its_reason():
        told = desk.snapshot("--discover", "cm")
        verdicts = {job["id"].partition("#")[2]: job["verdict"] for job in told["jobs"]}
        assert all(why in verdicts[number] for number, (_, why) in cases.items()), (verdicts, told["notes"])
        assert [found["kind"] for found in problems(told)] == ["no-match"] * 4, list(map(prose, problems(told)))

    desk.eventually(each_has_its_reason, 60)
