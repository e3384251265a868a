"""StarterLog. The slot comes from the file's name."""

from condortui.model.condor.codes import VacateCode
from condortui.model.logs.event import Message
from condortui.model.logs.kinds import Kind
from condortui.parse.catalogue.shapes import ERROR, JOB, REASON, SINFUL, WARNING

_SUBCODE_AND_REASON = rf"subcode=(?P<subcode>-?\d+) reason={REASON}"
_PREEMPTED = "|".join((VacateCode.PREEMPT_EXPRESSION, VacateCode.MACHINE_RANK, VacateCode.USER_PRIORITY))
# These also follow a failure or a removal, so they do not show that the job was vacated on purpose.
_ENDED_BY_THE_ACCESS_POINT = "|".join((VacateCode.CLAIM_DEACTIVATED, VacateCode.CLAIM_RELEASED, VacateCode.JOB_REMOVED))

# fmt: off
SUBMIT_HOST = Message(Kind.SUBMIT_HOST, r'Submitting machine is "(?P<name>[^"\s]+)"', "submitted from {name}",
    'Submitting machine is "ap1.pool.test"', first_only=True)

MESSAGES = (
    SUBMIT_HOST,
    Message(Kind.STARTER_STARTED, rf"(?:Communicating with shadow|Starter communicating with condor_shadow) (?P<schedd>{SINFUL})", "started for a shadow on {schedd}",
        "Communicating with shadow <192.0.2.11:9618?addrs=192.0.2.11-9618&alias=ap1.pool.test&noUDP&sock=shadow_13_e8da_1>"),
    Message(Kind.JOB_STARTING, rf"Starting a (?P<universe>\w+) universe job with ID: {JOB}", "starting the job",
        "Starting a VANILLA universe job with ID: 1.6"),
    Message(Kind.JOB_EXECUTING, r"Create_Process succeeded", "the job is running",
        "Create_Process succeeded, pid=40"),
    Message(Kind.PROCESS_EXITED, r"Process exited, pid=\d+, (?:status=(?P<exit>-?\d+)|signal=(?P<signal>\d+))", "the job {ended}",
        "Process exited, pid=40, status=0"),
    Message(Kind.EXEC_FAILED, r"Create_Process\((?P<program>[^,\n]*),.{0,2000}?\) failed:? ?(?P<reason>.*)", "could not start {program}: {reason}",
        "Create_Process(/var/lib/condor/execute/dir_24/tool.exe,3, ...) failed: (errno=8: 'Exec format error')", ERROR),
    Message(Kind.EXEC_FAILED, r"Create_Process(?:\((?P<program>[^)\n]*)\))?: (?P<reason>(?:child (?:exec )?failed|Cannot access).*)", "could not start the job: {reason}",
        "Create_Process(/var/lib/condor/execute/dir_24/run.sh): child exec failed due to bad interpreter (/opt/none/python)", ERROR),
    Message(Kind.EXEC_FAILED, r"ERROR: (?P<program>.{1,500}?) (?P<reason>is not a valid Windows executable)", "{program} {reason}",
        r"ERROR: C:\condor\execute\dir_12\condor_exec.exe is not a valid Windows executable", ERROR),
    Message(Kind.EXEC_FAILED, r"(?:Cannot find/execute USER_JOB_WRAPPER|Singularity test failed|Singularity enabled but setup failed|Error running singularity test job|Failed to launch Docker universe job|Failed to create container|Unable to find image|Failed to execute ')", "{body}",
        "Cannot find/execute USER_JOB_WRAPPER file /opt/site/wrapper", ERROR),
    Message(Kind.EXEC_FAILED, r"DockerAPI::(?:createContainer|run)\(.{0,2000}?\) failed", "{body}",
        "DockerAPI::createContainer( debian:12, ./run.sh, ... ) failed with return value -1", ERROR),
    # Apptainer's test of the image logs three lines when it fails. Only the last has Apptainer's own words.
    Message(Kind.EXEC_FAILED, r"(?:singularity test returns |Singularity test returns )-?[1-9]", "{body}",
        "singularity test returns 65280", ERROR),
    Message(Kind.EXEC_FAILED, r"Non zero return code -?\d+ from singularity test", "{body}",
        "Non zero return code 65280 from singularity test of /usr/bin/apptainer test /images/a.sif", ERROR),
    Message(Kind.EXEC_FAILED, r"(?P<reason>singularity output was .*)", "{reason}",
        "singularity output was FATAL:   could not open image /images/a.sif", ERROR),
    Message(Kind.JOB_ERROR, rf"Got vacate code=(?P<code>[1-9]\d{{0,2}}) {_SUBCODE_AND_REASON}", "the startd stops the job: {reason}",
        "Got vacate code=21 subcode=102 reason=memory usage exceeded request_memory", WARNING),
    Message(Kind.PREEMPTION, rf"Got vacate code=(?P<vacate>{_PREEMPTED}) {_SUBCODE_AND_REASON}", "preempted: {reason}",
        "Got vacate code=1018 subcode=0 reason=Preempted for a higher Ranked job", WARNING),
    Message(Kind.JOB_NOTE, rf"Got vacate code=(?P<vacate>{_ENDED_BY_THE_ACCESS_POINT}) {_SUBCODE_AND_REASON}", "told to stop: {reason}",
        "Got vacate code=1009 subcode=0 reason=Claim deactivated"),
    Message(Kind.VACATED, rf"Got vacate code=(?P<vacate>\d{{4}}) {_SUBCODE_AND_REASON}", "vacated: {reason}",
        "Got vacate code=1013 subcode=0 reason=Startd was shutdown"),
    # A job's standard stream: a Unix path, _condor_stdout or the like, or a path on drive C.
    Message(Kind.JOB_ERROR, r"(?:Failed to open '/|Failed to open '_|Failed to open 'C|Failed to open standard )(?!.{0,500}?update ad)(?=.{0,500}?(?:' as standard|file))", "{body}",
        "Failed to open '/home/alice/out' as standard output: Permission denied (errno 13)", ERROR),
    Message(Kind.JOB_ERROR, r"(?:ERROR: the submitting host claims|Failed to initialize JobInfoCommunicator)", "{body}",
        "ERROR: the submitting host claims to be in our UidDomain (pool.test), yet its hostname (ap9) does not match", WARNING),
    # The `sandbox` field marks a failure to prepare the job's account or folder.
    Message(Kind.EXEC_FAILED, r"(?P<sandbox>ERROR: Uid for|Failed to initialize user_priv|couldn't create dir|Couldn't create dir)", "{body}",
        "couldn't create dir /var/lib/condor/execute/dir_31: Read-only file system", ERROR),
    Message(Kind.STARTER_FAILED, r"(?:Failed to start job|Unable to start job)", "could not start the job",
        "Failed to start job, exiting", WARNING),
    Message(Kind.OUT_OF_MEMORY, rf"(?:Job was held due to OOM event: |Job was OOM killed|Evicting job because system is out of memory|Docker job has gone over memory|Job has gone over ){REASON}", "{body}",
        "Job was held due to OOM event: Job has gone over memory limit of 128 megabytes. Peak usage: 130 megabytes.", ERROR),
    Message(Kind.JOB_DISCONNECTED, r"Lost connection to shadow", "lost contact with the shadow",
        "Lost connection to shadow, last activity was 0 secs ago, waiting 2400 secs for reconnect", WARNING),
    Message(Kind.RECONNECTED, r"Accepted request to reconnect", "reconnected",
        "Accepted request to reconnect from <192.0.2.11:9618>"),
    Message(Kind.RECONNECT_FAILED, r"No reconnect from shadow", "killed the job because the shadow did not reconnect",
        "No reconnect from shadow for 2400 seconds, aborting job execution!", ERROR),
    Message(Kind.DAEMON_STOPPING, r"(?:ShutdownFast all jobs|ShutdownGraceful all jobs)", "shutting down",
        "ShutdownFast all jobs."),
)
