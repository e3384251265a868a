"""Event logs and answers about how jobs ended."""

from tests import replies
from tests.samples import logged

SITE_REMOVES = "The system macro SYSTEM_PERIODIC_REMOVE expression 'RemoteWallClockTime > 20' evaluated to TRUE"
SITE_RELEASES = "The system macro SYSTEM_PERIODIC_RELEASE expression 'true' evaluated to TRUE"
GRID_DOWN = logged(
    26, "10:00:00", "Detected Down Grid Resource\n    GridResource: condor ce.pool.test ce.pool.test:9619"
)
GRID_UP = logged(25, "10:05:00", "Grid Resource Back Up\n    GridResource: condor ce.pool.test ce.pool.test:9619")


def executing(job, host, minute):
    address = f"<192.0.2.2{host[-1]}:9618?alias={host}>"
    return logged(1, f"{minute}:00", f"Job executing on host: {address}\n\tSlotName: slot1@{host}", job)


def exited(job, host, minute, status):
    end = logged(5, f"{minute}:05", f"Job terminated.\n\t(1) Normal termination (return value {status})", job)
    return executing(job, host, minute) + end


def cluster(statuses):
    """From the exit statuses on each host. The hosts work side by side, each on one job a minute."""
    runs = sorted((turn, host, status) for host, some in statuses.items() for turn, status in enumerate(some))
    return "".join(
        exited(f"001.{proc:03}.000", host, f"10:{turn:02}", status) for proc, (turn, host, status) in enumerate(runs)
    )


def requeued(times, status=1, expression="ExitCode == 0"):
    text = (
        f"Job was evicted.\n\t(0) Job terminated and was requeued\n\t(1) Normal termination (return value {status})\n"
        f"\tThe job attribute OnExitRemove expression '{expression}' evaluated to FALSE"
    )
    return "".join(
        executing("001.000.000", "ep1", f"10:{n:02}") + logged(4, f"10:{n:02}:05", text) for n in range(times)
    )


def requeued_in_daemon_logs(times, exits_read):
    """Only the starter logs a run's status, and its log was read as far as that many exits."""
    shadow, starter = [], []
    for run in range(times):
        minute, pid = f"12/20/26 10:{run:02}", 100 + run
        shadow += [
            f"{minute}:00 (1.0) ({pid}): Request to run on slot1@ep1 <192.0.2.21:9618> was ACCEPTED",
            f"{minute}:05 (1.0) ({pid}): Job 1.0 is being put back in the job queue: The job attribute OnExitRemove "
            "expression 'ExitCode == 0' evaluated to FALSE",
            f"{minute}:05 (1.0) ({pid}): **** condor_shadow (condor_SHADOW) pid {pid} EXITING WITH STATUS 107",
        ]
        starter += [
            f"{minute}:00 (pid:{pid}) ** condor_starter (CONDOR_STARTER) STARTING UP",
            f"{minute}:00 (pid:{pid}) Starting a VANILLA universe job with ID: 1.0",
        ]
        if run < exits_read:
            starter.append(f"{minute}:05 (pid:{pid}) Process exited, pid=57, status=1")
    return {"ap1/ShadowLog": "\n".join(shadow) + "\n", "ep1/StarterLog.slot1": "\n".join(starter) + "\n"}


def removed(reason):
    return logged(9, "10:20:00", f"Job was aborted.\n\t{reason}")


def released(times, hold="Not today\n\tCode 3 Subcode 0"):
    return "".join(
        executing("001.000.000", "ep1", f"10:{n:02}")
        + logged(12, f"10:{n:02}:05", f"Job was held.\n\t{hold}")
        + logged(13, f"10:{n:02}:40", f"Job was released.\n\t{SITE_RELEASES}")
        for n in range(times)
    )


def factory(paused, reason=None):
    ad = {"ClusterId": 4, "Owner": "alice", "TotalSubmitProcs": 100, "JobMaterializeNextProcId": 7}
    pause = {"JobMaterializePaused": paused, "JobMaterializePauseReason": reason}
    return {"answers": [replies.factories("ap1", "10:00:00", ad | pause)]}
