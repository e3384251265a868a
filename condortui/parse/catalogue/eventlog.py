"""Job event logs. Patterns match the code, the text and the body, with the job id and time taken out."""

from condortui.model.logs.event import Message
from condortui.model.logs.kinds import Kind
from condortui.parse.catalogue.shapes import EPOCH_SECONDS, ERROR, FACTORY_FAILURE, SINFUL, WARNING

_ANY_LINES = r"(?s:.*?)"  # As little text as possible, across line ends.
_END_OF_EVENT = r"\n\.\.\.|\Z"
# The reason ends at the byte counts, the code or an attribute. A mail may have pulled the first two onto its line.
_REASON = rf"\s*(?P<reason>{_ANY_LINES})(?=\s[\d.]+ +- +Run Bytes|\sCode \d+ Subcode|\n\s*\w+ = |{_END_OF_EVENT})"
_CODE = r"(?:\sCode (?P<code>\d+) Subcode (?P<subcode>-?\d+))?"
_TERMINATION = r"termination \((?:return value (?P<exit>-?\d+)|signal (?P<signal>\d+))"
_RESOURCE = rf"(?:{_ANY_LINES}(?:GridResource|RM-Contact): (?P<resource>.+))?"
_HOST = rf"executing on host:\s*(?P<startd>{SINFUL})?(?:\s*SlotName: (?P<name>\S+))?"

# fmt: off
MESSAGES = (
    Message(Kind.JOB_SUBMITTED, rf"000 [^<\n]*\s*(?P<schedd>{SINFUL})?", "submitted",
        "000 Job submitted from host: <192.0.2.11:9618>"),
    Message(Kind.JOB_EXECUTING, rf"001 Job {_HOST}", "the job is running",
        "001 Job executing on host: <192.0.2.21:9618>\n\tSlotName: slot1_1@ep1.pool.test"),
    Message(Kind.EXEC_FAILED, r"002 (?:\(\d+\) )?(?P<reason>.*)", "could not start the job: {reason}",
        "002 (0) Job file not executable.", ERROR),
    Message(Kind.JOB_REQUEUED, rf"004 {_ANY_LINES}Job terminated and was requeued{_ANY_LINES}{_TERMINATION}\){_ANY_LINES}(?P<reason>The job attribute OnExitRemove .+)", "put back in the queue: {reason}",
        "004 Job was evicted.\n\t(0) Job terminated and was requeued\n\t(1) Normal termination (return value 1)\n\tThe job attribute OnExitRemove expression 'ExitCode == 0' evaluated to FALSE"),
    # The code is a vacate code, or a hold code if it is below 1000.
    Message(Kind.JOB_EVICTED, rf"004 (?:.*?Code (?P<vacate>(?P<code>\d+))(?: Subcode (?P<subcode>-?\d+))?)?(?:{_ANY_LINES}Reason: (?P<reason>.+))?", "evicted: {reason}",
        "004 Job was evicted. Code 1018 Subcode 0\n\t(0) CPU times\n\tReason: Preempted for a higher Ranked job"),
    Message(Kind.JOB_TERMINATED, rf"005 (?:{_ANY_LINES}{_TERMINATION})?", "the job {ended}",
        "005 Job terminated.\n\t(1) Normal termination (return value 0)"),
    Message(Kind.SHADOW_EXCEPTION, rf"007 (?:Shadow exception!)?{_REASON}", "shadow exception: {reason}",
        "007 Shadow exception!\n\tCan no longer talk to condor_starter <192.0.2.23:9618>\n\t0  -  Run Bytes Sent By Job", ERROR),
    Message(Kind.EPOCH, rf"008 Global JobLog: ctime=(?P<epoch>{EPOCH_SECONDS})", "the event log was opened",
        "008 Global JobLog: ctime=1798199797 id=0.13 sequence=1"),
    Message(Kind.JOB_REMOVED, rf"009 [^.\n]*\.?{_REASON}", "removed: {reason}",
        "009 Job was aborted.\n\tvia condor_rm (by user alice)"),
    Message(Kind.JOB_SUSPENDED, r"010 ", "suspended",
        "010 Job was suspended."),
    Message(Kind.JOB_UNSUSPENDED, r"011 ", "running again",
        "011 Job was unsuspended."),
    Message(Kind.JOB_HELD, rf"012 (?:Job was held\.?)?{_REASON}{_CODE}", "put on hold: {reason}",
        "012 Job was held.\n\tvia condor_hold (by user alice)\n\tCode 1 Subcode 0", ERROR),
    Message(Kind.JOB_RELEASED, rf"013 (?:Job was released\.?)?{_REASON}", "released: {reason}",
        "013 Job was released.\n\tvia condor_release (by user alice)"),
    Message(Kind.JOB_EXECUTING, rf"014 Node (?P<node>\d+) {_HOST}", "node {node} is running",
        "014 Node 1 executing on host: <192.0.2.22:9618>\n\tSlotName: slot3@ep2.pool.test"),
    Message(Kind.JOB_ERROR, rf"021 Error from\s+\S+\s+on\s+(?P<name>\S+):{_REASON}{_CODE}", "error from {name}: {reason}",
        "021 Error from starter on slot1_1@ep1.pool.test:\n\tFailed to execute '/home/alice/tool.exe': (errno=8: 'Exec format error')\n\tCode 6 Subcode 8", ERROR),
    Message(Kind.JOB_DISCONNECTED, rf"022 (?:Job disconnected, (?:attempting to|can not) reconnect)?\s*(?P<reason>{_ANY_LINES})(?:\sTrying to reconnect to\s(?P<name>\S+)|{_END_OF_EVENT})", "disconnected: {reason}",
        "022 Job disconnected, attempting to reconnect\n    Socket between submit and execute hosts closed unexpectedly\n    Trying to reconnect to slot1@ep3.pool.test <192.0.2.23:9618>", WARNING),
    Message(Kind.RECONNECTED, r"023 (?:Job reconnected to (?P<name>\S+))?", "reconnected",
        "023 Job reconnected to slot1_1@ep1.pool.test"),
    Message(Kind.RECONNECT_FAILED, rf"024 (?:Job reconnection failed)?\s*(?P<reason>{_ANY_LINES})(?:\sCan not reconnect to\s(?P<name>[^\s,]+)|{_END_OF_EVENT})", "could not reconnect: {reason}",
        "024 Job reconnection failed\n    Job not found at execution machine\n    Can not reconnect to slot1@ep3.pool.test, rescheduling job", ERROR),
    Message(Kind.GRID_RESOURCE_UP, rf"(?:019|025) {_RESOURCE}", "the grid resource is back: {resource}",
        "025 Grid Resource Back Up\n    GridResource: condor ce.pool.test ce.pool.test:9619"),
    Message(Kind.GRID_RESOURCE_DOWN, rf"(?:020|026) {_RESOURCE}", "the grid resource is down: {resource}",
        "026 Detected Down Grid Resource\n    GridResource: condor ce.pool.test ce.pool.test:9619", WARNING),
    Message(Kind.FACTORY_FAILED, rf"037 Job Materialization Paused\s+{FACTORY_FAILURE}(?P<reason>.*)", "the factory of cluster {factory} stopped: {reason}",
        "037 Job Materialization Paused\n\tfailed to create ClassAd for Job 1.3 : Submit:-1:Parse error in expression: |\tRequestCpus = 1 +|\n\tPauseCode 1", WARNING),
    Message(Kind.INPUT_TRANSFER, rf"040 Started transferring input files(?:\s*Transferring to host:\s*(?P<startd>{SINFUL}))?", "sending input files",
        "040 Started transferring input files\n\tTransferring to host: <192.0.2.21:9618>"),
    # Any other event. It must stay last.
    Message(Kind.JOB_NOTE, r"\d\d\d (?P<note>.*)", "{note}",
        "006 Image size of job updated: 45"),
)
