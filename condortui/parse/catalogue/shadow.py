"""ShadowLog. The job and the pid come from each line's prefix."""

from condortui.model.logs.event import Message
from condortui.model.logs.kinds import Kind
from condortui.parse.catalogue.shapes import EPOCH_SECONDS, ERROR, FATAL, JOB, PID, REASON, SINFUL, STARTD, WARNING

_DAY = r"\w{3} \w{3} +\d+"  # Fri Dec 25
# Debug lines about activation start with the same words as its failures.
_ACTIVATION_FAILURE = r"DCStartd::activateClaim: (?P<reason>(?i:fail|error|can).*)"

# fmt: off
MESSAGES = (
    Message(Kind.PARALLEL_SHADOW, rf"(?:Initializing a PARALLEL|Initializing a MPI) shadow(?: for job {JOB})?", "started a parallel run",
        "Initializing a PARALLEL shadow for job 1.0"),
    Message(Kind.ACTIVATED, rf"Request to run on {STARTD} was ACCEPTED", "{name} accepted the job",
        "Request to run on slot1@ep2.pool.test <192.0.2.22:9618> was ACCEPTED"),
    Message(Kind.ACTIVATION_FAILED, rf"Request to run on {STARTD} was (?P<declined>REFUSED) ?{REASON}", "{name} refused the job: {reason}",
        "Request to run on slot1@ep2.pool.test <192.0.2.22:9618> was REFUSED", ERROR),
    Message(Kind.ACTIVATION_REQUESTED, rf'Hostname = "(?P<startd>{SINFUL})", Job = {JOB}', "asked {startd} to run the job",
        'Hostname = "<192.0.2.21:9668>", Job = 3.1'),
    Message(Kind.ACTIVATED, r"Shadow: Request to run a job was ACCEPTED", "the slot accepted the job",
        "Shadow: Request to run a job was ACCEPTED"),
    Message(Kind.ACTIVATION_FAILED, r"Shadow: Request to run a job was (?P<declined>REFUSED)", "the slot refused the job",
        "Shadow: Request to run a job was REFUSED", ERROR),
    Message(Kind.ACTIVATION_FAILED, rf"(?:slot|vm)\S*@(?P<startd>\S+): {_ACTIVATION_FAILURE}", "could not activate the claim: {reason}",
        "slot3@ep2.pool.test: DCStartd::activateClaim: Failed to send command ACTIVATE_CLAIM to the startd", ERROR),
    Message(Kind.ACTIVATION_FAILED, _ACTIVATION_FAILURE, "could not activate the claim: {reason}",
        "DCStartd::activateClaim: Failed to connect to startd", ERROR),
    Message(Kind.JOB_TERMINATED, rf"Job {JOB} terminated: (?:exited with status (?P<exit>-?\d+)|killed by signal (?P<signal>\d+))", "the job {ended}",
        "Job 1.4 terminated: exited with status 0"),
    Message(Kind.JOB_TERMINATED, rf"Shadow: Job {JOB} exited, termsig = (?:0|(?P<signal>\d+)), coredump = \d+, retcode = (?P<exit>-?\d+)", "the job {ended}",
        "Shadow: Job 3.1 exited, termsig = 0, coredump = 0, retcode = 2"),
    Message(Kind.JOB_EVICTED, rf"Job {JOB} is being evicted(?: from (?P<name>\S+))?", "evicted",
        "Job 1.0 is being evicted from slot1@ep3.pool.test"),
    Message(Kind.JOB_HELD, rf"Job {JOB} going into Hold state(?: \(code (?P<code>\d+),(?P<subcode>-?\d+)\))?: {REASON}", "put on hold: {reason}",
        "Job 2.0 going into Hold state (code 6,2): Error from slot1@ep2.pool.test: Failed to execute '/home/alice/run': (errno=2: 'No such file or directory')", ERROR),
    Message(Kind.JOB_REQUEUED, rf"Job {JOB} is being put back in the job queue:? ?{REASON}", "put back in the queue: {reason}",
        "Job 2.0 is being put back in the job queue: The job attribute OnExitRemove expression 'ExitCode == 0' evaluated to FALSE"),
    Message(Kind.JOB_REMOVED, rf"Job {JOB} is being removed:? ?{REASON}", "removed: {reason}",
        "Job 2.0 is being removed: The job attribute PeriodicRemove expression 'true' evaluated to TRUE"),
    Message(Kind.VACATED, r"(?:Got SIGTERM|Got SIGQUIT|Requesting graceful removal|Requesting fast removal)", "was asked to stop the job",
        "Got SIGTERM. Performing graceful shutdown."),
    Message(Kind.JOB_DISCONNECTED, r"Can no longer talk to ", "lost contact with the starter",
        "Can no longer talk to condor_starter <192.0.2.21:9618>", WARNING),
    Message(Kind.RECONNECTING, r"(?:Trying to reconnect to disconnected job|Attempting to locate disconnected starter)", "trying to reconnect",
        "Trying to reconnect to disconnected job", WARNING),
    Message(Kind.RECONNECTED, r"Reconnect SUCCESS", "reconnected",
        "Reconnect SUCCESS: connection re-established"),
    Message(Kind.RECONNECT_FAILED, rf"Reconnect FAILED: {REASON}", "could not reconnect: {reason}",
        "Reconnect FAILED: Job not found at execution machine", ERROR),
    Message(Kind.EPOCH, rf"LastJobLeaseRenewal: (?P<epoch>{EPOCH_SECONDS}) {_DAY} (?P<clock>\d\d:\d\d:\d\d)", "lease last renewed at {clock}",
        "LastJobLeaseRenewal: 1798199882 Fri Dec 25 11:58:02 2026"),
    Message(Kind.SHADOW_EXCEPTION, FATAL, "shadow exception: {reason}",
        'ERROR "Can no longer talk to condor_starter <192.0.2.23:9618>" at line 647 in file ./src/condor_shadow.V6.1/remoteresource.cpp', ERROR),
    Message(Kind.SHADOW_EXITED, rf"\*\*\*\* condor_shadow \S+ (?:pid {PID} )?EXITING WITH STATUS (?P<shadow_status>\d+)", "the shadow exited: {shadow_status}",
        "**** condor_shadow (condor_SHADOW) pid 42 EXITING WITH STATUS 107"),
    Message(Kind.SHADOW_EXITED, r"\*\*\*\*\*\*\*\*\*\* Shadow Exiting\((?P<shadow_status>\d+)\)", "the shadow exited: {shadow_status}",
        "********** Shadow Exiting(107) **********"),
)
