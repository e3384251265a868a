"""Every core and every job is in exactly one row, whatever the pool looks like."""

from collections import Counter
from random import Random

import pytest

from condortui.model.intake import HostReport, Link
from tests import replies as said
from tests.helpers import as_json, engine_of

TIME = "10:00:00"
STATES = ("Unclaimed", "Unclaimed", "Claimed", "Claimed", "Owner", "Drained", "Matched", "Preempting", "Backfill")
ROWS = ("idle", "running", "held", "completed", "failed", "removed", "other")


def random_slots(host, random):
    heard = random.choice([TIME, TIME, "09:40:00"])
    for number in range(1, random.randint(1, 4)):
        size = {"Cpus": random.randint(0, 8), "Memory": random.choice([0, 64, 500, 4096]), "GPUs": random.randint(0, 2)}
        ad = said.slot_ad(host, heard, f"slot{number}", **size) | {"State": random.choice(STATES)}
        ad |= {"IsStopping": random.random() < 0.1, "FalseStart": random.choice([None, None, "false"])}
        if random.random() < 0.5:
            child = {"Name": f"slot{number}_1@{host}", "SlotType": "Dynamic", "State": "Claimed", "Activity": "Busy"}
            yield ad | child | {"Cpus": 1, "Memory": 256, "GPUs": 0, "FalseStart": None}
            whole = {
                "TotalSlotCpus": ad["Cpus"] + 1,
                "TotalSlotMemory": ad["Memory"] + 256,
                "TotalSlotGPUs": ad["GPUs"],
            }
            ad |= whole | {"SlotType": "Partitionable"}
        yield ad


def random_job(number, status, random):
    more = {"Owner": random.choice(["alice", "bob"]), "JobBatchName": random.choice([None, "fit", "sweep"])}
    more |= {"ExitCode": random.choice([0, 1]), "RequestMemory": random.choice([256, 1024])}
    return said.job_ad(f"{number // 3 + 1}.{number % 3}", status, "09:50:00", **more)


def random_pool(seed):
    random = Random(seed)
    slots = [ad for host in ("ep1", "ep2", "ep3", "ep4") for ad in random_slots(host, random)]
    slots.append(said.slot_ad("ep5", TIME, Cpus=1, Memory=1024))
    queued = [random_job(number, random.choice([1, 2, 5, 6, 7]), random) for number in range(12)]
    past = [random_job(number, random.choice([3, 4, 4]), random) for number in range(12, 24)]
    answers = [*said.central_manager(TIME, *slots), said.queue("ap1", TIME, *queued), said.history("ap1", TIME, *past)]
    engine = engine_of({})
    for host, link in zip(("ep1", "ep2", "ep3"), (Link.LIVE, Link.LISTED, Link.LOST), strict=True):
        engine.accept(HostReport(host, link))
    for answer in answers:
        engine.accept(answer)
    engine.settle()
    return slots, [*queued, *past], as_json(engine)


@pytest.mark.parametrize("seed", range(40))
def test_the_rows_add_up(seed):
    slots, jobs, told = random_pool(seed)
    for resource, attribute in (("cpus", "Cpus"), ("memory_mb", "Memory"), ("gpus", "GPUs")):
        assert_adds_up(told["totals"][resource], sum(ad.get(attribute, 0) for ad in slots))
    for host in (host for host in told["hosts"] if host["cpus"]):
        assert_adds_up(host["cpus"], sum(ad["Cpus"] for ad in slots if ad["Machine"] == host["name"]))
    could_be_free = (ad for ad in slots if ad["State"] in ("Unclaimed", "Backfill", "Matched") and ad["Memory"])
    assert told["totals"]["cpus"]["free"] <= sum(
        ad["Cpus"] for ad in could_be_free if not ad.get("IsStopping") or ad["State"] == "Matched"
    )

    in_batches = Counter({row: sum(batch[row] for batch in told["batches"]) for row in ROWS})
    of_status = {1: "idle", 2: "running", 3: "removed", 5: "held", 6: "running", 7: "other"}
    assert +in_batches == Counter(
        of_status.get(ad["JobStatus"]) or ("completed", "failed")[ad["ExitCode"]] for ad in jobs
    )
    for row in ("idle", "running", "held", "failed"):
        assert sum(user[row] for user in told["users"]) == in_batches[row]


def assert_adds_up(share, total):
    rows = [share["in_use"], share["free"], *share["unusable"].values()]
    assert share["total"] == total == sum(rows) and min(rows) >= 0


def test_the_random_pools_reach_every_row():
    rows = {why for seed in range(12) for why in random_pool(seed)[2]["totals"]["cpus"]["unusable"]}
    assert rows == {"drained", "owner", "stopping", "start_false", "matched", "full", "stranded", "silent", "unseen"}
