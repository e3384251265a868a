"""SchedLog."""

from condortui.model.logs.event import Message
from condortui.model.logs.kinds import Kind
from condortui.parse.catalogue.shapes import ERROR, FACTORY_FAILURE, JOB, MATCH, PID, REASON, SINFUL, WARNING

# fmt: off
MESSAGES = (
    Message(Kind.SHADOW_STARTED, rf'Started shadow for job {JOB} on "?{MATCH}"?, \(shadow pid = {PID}\)', "started a shadow for {name}",
        "Started shadow for job 1.0 on slot1@ep2.pool.test <192.0.2.22:9618> for alice, (shadow pid = 22)"),
    Message(Kind.SHADOW_STARTED, rf"Shadow pid {PID} switching to job {JOB}", "reused shadow {pid} for this job",
        "Shadow pid 23 switching to job 1.14."),
    Message(Kind.SHADOW_EXITED, rf"Shadow pid {PID} (?:for job {JOB} )?(?:exited with status|reports job exit reason) (?P<shadow_status>\d+)", "run ended: {shadow_status}",
        "Shadow pid 23 for job 1.4 reports job exit reason 100."),
    Message(Kind.SHADOW_DIED, rf"Shadow pid {PID} (?:for job {JOB} )?died with (?:signal (?P<signal>\d+)|{REASON})", "the shadow died: {signal}{reason}",
        "Shadow pid 22 died with signal 9 (Killed)", ERROR),
    Message(Kind.CLAIM_FAILED, rf"Failed to send REQUEST_CLAIM to startd {MATCH}:? ?{REASON}", "could not claim {name}",
        'Failed to send REQUEST_CLAIM to startd slot2@ep2.pool.test <192.0.2.22:9618> for alice: SECMAN:2010:Received "DENIED" from server for user condor@password using method IDTOKENS.', ERROR),
    Message(Kind.CLAIM_FAILED, rf"(?:Response problem from startd|Timed out requesting claim|Couldn't send eom to startd|Couldn't send REQUEST_CLAIM|Couldn't encode request claim)(?:[a-z ]{{0,30}}? {MATCH})?", "a claim request got no answer",
        "Response problem from startd when requesting claim slot1@ep2.pool.test <192.0.2.22:9618> for alice.", ERROR),
    Message(Kind.CLAIM_FAILED, rf"Request was (?P<declined>NOT accepted)(?: for claim {MATCH})?", "{name} refused the claim",
        "Request was NOT accepted for claim slot1@ep2.pool.test <192.0.2.22:9618> for alice", WARNING),
    # A match that has no job gives a negative number in its place, such as 12.-1.
    Message(Kind.MATCH_DELETED, rf"Match record \({MATCH}, (?:{JOB}|-?\d+\.-\d+)\) deleted", "deleted the match with {name}",
        "Match record (slot1@ep1.pool.test <192.0.2.21:9618> for alice, 1.386) deleted"),
    # Old versions write job 12.3 as `12, 3`.
    Message(Kind.MATCH_DELETED, rf"Match record \((?P<startd>{SINFUL})\S*, (?:(?P<job>\d{{1,12}}, \d{{1,12}})|-?\d+, -\d+)\) deleted", "deleted the match",
        "Match record (<192.0.2.21:40001>, 12, 3) deleted"),
    Message(Kind.JOB_HELD, rf"Putting job {JOB} on hold", "put on hold",
        "Putting job 1.0 on hold", ERROR),
    Message(Kind.JOB_HELD, rf"Job {JOB} put on hold: {REASON}", "put on hold: {reason}",
        "Job 4.0 put on hold: The system macro SYSTEM_PERIODIC_HOLD expression 'NumJobStarts > 9' evaluated to TRUE", ERROR),
    Message(Kind.JOB_RELEASED, rf"Job {JOB} released from hold: {REASON}", "released: {reason}",
        "Job 4.0 released from hold: via condor_release (by user alice)"),
    Message(Kind.JOB_REMOVED, rf"Job {JOB} aborted: {REASON}", "removed: {reason}",
        "Job 4.0 aborted: via condor_rm (by user alice)"),
    Message(Kind.TRANSFER_FAILED, rf"(?:generalJobFilesWorkerThread|Scheduler::spoolJobFiles|spoolJobFiles|transferJobFiles)\w*\(\): failed to transfer files for job {JOB}", "could not transfer the job's spooled files",
        "generalJobFilesWorkerThread(): failed to transfer files for job 8.0", ERROR),
    Message(Kind.TRANSFER_FAILED, r"(?:ERROR - Staging of job files failed|ERROR - Transfer of job files failed)", "spooling failed",
        "ERROR - Staging of job files failed!", ERROR),
    Message(Kind.SUBMIT_BEGAN, r"job_transforms for (?P<cluster>\d{1,10})\.0: ", "cluster {cluster} is being submitted",
        "job_transforms for 2.0: 1 considered, 0 applied (<none>)"),
    # The reason may have a second line. It has no line end, so the schedd's next message follows it on a third.
    Message(Kind.FACTORY_FAILED, rf"ERROR: {FACTORY_FAILURE}(?P<reason>.*(?:\n\t[A-Za-z].*)?)", "the factory of cluster {factory} stopped: {reason}",
        "ERROR: failed to create ClassAd for Job 1.3 : Submit:-1:Parse error in expression: \n\tRequestCpus = 1 +", WARNING),
    Message(Kind.JOB_ERROR, rf"ERROR in DedicatedScheduler::giveMatches: {REASON}", "could not assign slots to a parallel job: {reason}",
        "ERROR in DedicatedScheduler::giveMatches: can't find cluster 5 in allocation table - aborting", WARNING),
)
