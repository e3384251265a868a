from tests import replies as said
from tests.helpers import diagnose, problems

CLAUSE = "TARGET.Disk >= RequestDisk"
GIGABYTE = 1024**2


def asking_for_disk(*requests, free):
    """Each request is a job's, in KiB."""
    ads, analyses = [], []
    for cluster, asked in enumerate(requests, 1):
        query = said.analysis(f"ap1#{cluster}.0", {"Requirements": CLAUSE, "RequestDisk": str(asked)})
        row = {"Machine": "ep1", "State": "Unclaimed", "Start": "true", "Accepts": True, f"clause {CLAUSE}": False}
        disks = (column for column in query.columns if column.lower().endswith("disk") and column not in row)
        row |= {column: asked if "request" in column.lower() else free for column in disks}
        ads.append(said.job_ad(f"{cluster}.0", said.IDLE, "09:00:00", Requirements=CLAUSE, RequestDisk=asked))
        analyses.append(said.answered("cm", query, "10:00:00", said.table(query.columns, [row])))
    manager = said.central_manager("10:00:00", said.slot_ad("ep1", "10:00:00"))
    return diagnose({"answers": [said.queue("ap1", "10:00:00", *ads), *manager, *analyses]})


def test_the_id_changes_with_neither_the_free_disk_nor_the_request():
    cases = [(90, 50), (90, 40), (95, 50)]
    found = [one for asked, free in cases for one in problems(asking_for_disk(asked * GIGABYTE, free=free * GIGABYTE))]
    assert len({one["summary"] for one in found}) == 3
    assert len({one["id"] for one in found}) == 1


def test_requests_of_several_sizes_are_one_problem_that_is_true_of_each():
    told = asking_for_disk(95 * GIGABYTE, 90 * GIGABYTE, free=50 * GIGABYTE)
    (problem,) = problems(told)
    assert problem["summary"].endswith("each asks for at least 90 GB of disk; the largest slot has 50 GB")
    assert [job["verdict"].split(";")[0] for job in told["jobs"]] == [
        "Idle: it asks for 95 GB of disk",
        "Idle: it asks for 90 GB of disk",
    ]
