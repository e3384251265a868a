"""Pools that are known mostly by what their hosts answered."""

from condortui.answers.job_ads import queue_query
from condortui.model.intake import HostReport, Link
from tests import replies as said
from tests.helpers import engine_of
from tests.replies import COMPLETED, IDLE, RUNNING, job_ad, slot_ad
from tests.samples import master

TIME = "10:00:00"
SLOT = "09:00:01 slot1: Changing state: Owner -> Unclaimed\n"
NO_CONDOR_Q = "could not check the job queue: condor_q is not installed, or not on the PATH"


def answering(*answers, logs=None, reports=(), settings=None):
    """Every host that answers is live."""
    engine = engine_of({**(logs or {}), "answers": answers}, settings)
    for report in [*(HostReport(answer.host, Link.LIVE) for answer in answers), *reports]:
        engine.accept(report)
    engine.settle()
    return engine


def access_point(host, *daemons, frozen=()):
    """Its condor_q is missing."""
    return [
        said.processes(host, TIME, *(daemons or ("master", "schedd")), frozen=frozen),
        said.config(host, TIME, "MASTER SCHEDD"),
        said.answered(host, queue_query(), TIME, status=127),
    ]


def dead_host():
    """Its one finding has no log line."""
    return answering(said.processes("ep1", TIME), said.config("ep1", TIME))


def listed_jobs(arguments="60"):
    """A DAG with a running node and a failed one, and an idle job. No log tells of any."""
    requests = {"RequestCpus": 2, "RequestMemory": 4096, "RequestDisk": 1536, "RequestGPUs": 1}
    busy = {"State": "Claimed", "Activity": "Busy", "GlobalJobId": "ap1#2.0#1", "RemoteOwner": "alice@pool"}
    return answering(
        said.queue(
            "ap1",
            TIME,
            job_ad("1.0", RUNNING, "09:10:00", Cmd="/usr/bin/condor_dagman", JobUniverse=7),
            job_ad("2.0", RUNNING, "09:20:00", DAGManJobId=1, DAGNodeName="B", RemoteHost="slot1_1@ep1"),
            job_ad("4.0", IDLE, "09:30:00", Arguments=arguments, **requests),
        ),
        said.history("ap1", TIME, job_ad("3.0", COMPLETED, "09:25:00", ExitCode=3, DAGManJobId=1, DAGNodeName="A")),
        said.processes("ep1", TIME, "master", "startd"),
        *said.central_manager(
            TIME,
            slot_ad("ep1", TIME, SlotType="Partitionable", Cpus=7, Memory=3072, GPUs=0),
            slot_ad("ep1", TIME, "slot1_1", Cpus=1, Memory=1024) | busy,
        ),
        logs={"ep1/MasterLog": master("startd"), "ep1/StartLog": SLOT},
    )
