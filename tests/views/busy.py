"""A pool with two users on two schedds: ep1 is full, ep2 has GPUs and room, and ep3 is drained."""

from tests import replies as said
from tests.replies import HELD, IDLE, RUNNING, job_ad, slot_ad
from tests.views.answered import TIME, answering


def shadow_run(number, host, start, end, status):
    return f"""
        {start} Initializing a VANILLA shadow for job {number}
        {start} ({number}) (7{start[3:5]}): Request to run on slot1@{host} <192.0.2.9:9618> was ACCEPTED
        {end} ({number}) (7{start[3:5]}): **** condor_shadow (condor_SHADOW) pid 7{start[3:5]} EXITING WITH STATUS {status}"""


EXITED, EVICTED, EXCEPTION = 100, 107, 4
SHADOW_LOG = (
    shadow_run("7.0", "ep1", "08:00:00", "08:30:00", EVICTED)
    + shadow_run("7.0", "ep1", "08:31:00", "08:40:00", EXITED)
    + shadow_run("8.0", "ep2", "08:41:00", "08:46:00", EXCEPTION)
    + shadow_run("8.0", "ep2", "08:47:00", "08:50:00", EXITED)
)


def partitionable(host, free, whole, **more):
    names = ("Cpus", "Memory", "GPUs")
    sizes = dict(zip(names, free, strict=True)) | {f"TotalSlot{n}": size for n, size in zip(names, whole, strict=True)}
    return slot_ad(host, TIME, SlotType="Partitionable", **sizes, **more)


def claimed(host, name, user, job, cpus, **more):
    busy = {"State": "Claimed", "Activity": "Busy", "GlobalJobId": f"{job}#1", "RemoteOwner": f"{user}@pool"}
    return slot_ad(host, TIME, name, Cpus=cpus, Memory=1024 * cpus) | busy | more


def slot_ads(reason="kernel update"):
    leaving = {"State": "Preempting", "Activity": "Vacating"}
    drained = {"State": "Drained", "DrainReason": reason}
    return [
        partitionable("ep1", (0, 512, 0), (8, 8704, 0), TotalLoadAvg=7.9),
        claimed("ep1", "slot1_1", "alice", "ap1#1.0", 6, TotalLoadAvg=7.9),
        claimed("ep1", "slot1_2", "bob", "ap2#1234.0", 2, TotalLoadAvg=7.9, **leaving),
        partitionable("ep2", (15, 64512, 1), (16, 65536, 2), TotalLoadAvg=12.5),
        claimed("ep2", "slot1_1", "alice", "ap2#2.0", 1, GPUs=1, TotalLoadAvg=12.5),
        slot_ad("ep3", TIME, Cpus=4, Memory=4096, TotalLoadAvg=0.0) | drained,
    ]


def queues(bob="bob"):
    def job(number, status, owner, cpus=1):
        return job_ad(number, status, "09:30:00", Owner=owner, RequestCpus=cpus)

    by_alice = [job("1.0", RUNNING, "alice", 6), job("2.0", IDLE, "alice")]
    by_bob = [job("1234.0", RUNNING, bob, 2), job("3.0", IDLE, bob), job("3.1", IDLE, bob), job("4.0", HELD, bob)]
    return [said.queue("ap1", TIME, *by_alice), said.queue("ap2", TIME, job("2.0", RUNNING, "alice"), *by_bob)]


def busy_pool(followed=("ep1", "ep2", "ep3"), bob="bob", reason="kernel update"):
    ended = [job_ad(number, said.COMPLETED, "08:50:00", QDate=said.epoch("07:00:00")) for number in ("7.0", "8.0")]
    return answering(
        *queues(bob),
        said.history("ap1", TIME, *ended),
        *(said.processes(host, TIME, "master", "startd") for host in followed),
        *said.central_manager(TIME, *slot_ads(reason)),
        logs={"ap1/ShadowLog": SHADOW_LOG},
    )
