"""Harmless lines of the schedd, the shadow, the credd and the job router."""

from condortui.model.logs.event import Message
from condortui.model.logs.notice import echo, harmless

# fmt: off
_QUEUE = (
    harmless(r"schedd: New(?:Cluster|Proc) rval \d", "schedd: NewCluster rval 1 errno 0",
        "a job was accepted"),
    harmless(r"Cannot set pipe size to \d+ bytes, error 0", "Cannot set pipe size to 156684 bytes, error 0: Success",
        "the kernel gave a larger pipe than was asked for"),
    harmless(r"(?:can't parse constraint: |can't evaluate constraint: )", "can't parse constraint: Owner = alice",
        "a mistake in a tool's arguments"),
    harmless(r"(?:SetAttribute|DeleteAttribute|ModifyAttrCheck) (?:got invalid attribute|received invalid attribute value|of protected attribute denied)", "SetAttribute got invalid attribute named 1x for job 4.0",
        "a user's edit was refused, and the tool said so"),
    harmless(r"(?:OwnerCheck|UserCheck)\d?\(.{0,200}?\) failed in ", "UserCheck(bob@pool.test) failed in SetAttribute for job 4.0",
        "a user tried to change the job of another"),
    harmless(r"QMGT command failed: anonymous user not permitted", "QMGT command failed: anonymous user not permitted",
        "someone who has never submitted a job here tried to change one"),
    harmless(r"(?:Job|job) \d+\.\d+ (?:is not in the queue, cannot|not in queue\. Can't)", "Job 4.0 is not in the queue, cannot perform action Remove",
        "the job had already left the queue"),
    harmless(r"(?:tried to abort \d+\.\d+; not found|ERROR fetching job \S+ status in check_zombie|Warning: Job \S+ is marked dirty, but|ERROR: Can't find ClassAd for job |Scheduler::StartJob\(\) failed to GetJobAd|ERROR: ClusterCleanup\(\) could not find)", "tried to abort 4.0; not found.",
        "the job had already left the queue"),
    harmless(r"WARNING: (?:\S+ no longer in job queue for|job \S+ no longer in job queue|\w+TimerCallback could not find cluster ad)", "WARNING: job 4.0 no longer in job queue, cannot reconnect",
        "the job had already left the queue"),
    harmless(r"(?:Failed to send error ad for job ads query|Failed to send done message to job query|Failed to send response for child daemon|Failed to send response to GET_JOB|Failed to send error response to GET_JOB|Error sending result ad for|Error sending size of results|Error sending eom for|Failed to receive end of message for RESCHEDULE|Failed to receive input ClassAd for GET_JOB_CONNECT_INFO|Failed to write final ad to client)", "Failed to send done message to job query.",
        "a tool hung up"),
    harmless(r"GET_JOB_CONNECT_INFO failed: ", "GET_JOB_CONNECT_INFO failed: Job 4.0 is not running.",
        "condor_ssh_to_job was tried on a job that is not running"),
    harmless(r"(?:Can't find owner |Can't find Submitter )", "Can't find Submitter alice@pool.test in Submitters table",
        "the submitter's last job had already left"),
    harmless(r"(?:Next cluster id exceeded configured max|NewCluster\(\): Next cluster id)", "Next cluster id exceeded configured max 99999: wrapping to 1",
        "cluster ids start again, as configured"),
    harmless(r"Loaded \d+ job factories, \d+ were paused, ", "Loaded 3 job factories, 0 were paused, 1 failed to load",
        "a count; each factory that failed has a line of its own"),
    harmless(r"Failed to remove \S+: (?:No such file or directory|Directory not empty)", "Failed to remove /var/lib/condor/spool/4/0: Directory not empty (errno 39)",
        "the spool folder was already gone, or another job uses it"),
    echo(r"(?:Unable to log |unable to log event in pseudo_ulog|Failed to log ULOG_|Failed to write \w+ event to the user log|WARNING: Failed to initialize user log|WriteUserLog::initialize: failed to open file)", "Unable to log ULOG_EXECUTE event for job 4.0",
        "the line before it says why the job's log could not be written"),
)

_CLAIMS = (
    harmless(r"Negotiator Socket activated, but could not read command", "Negotiator Socket activated, but could not read command (Negotiator probably invalidated cached socket)",
        "the negotiator closed an idle connection"),
    harmless(r"Can't find address for negotiator", "Can't find address for negotiator ",
        "no negotiator has advertised yet; the schedd only wanted to ask for an early cycle"),
    harmless(r"Warning: did not find flocking level for remote pool", "Warning: did not find flocking level for remote pool cm2.pool.test",
        "a remote negotiator called before its turn"),
    harmless(r"ERROR: [Cc]an't find shadow record for pid", "ERROR: can't find shadow record for pid 4411",
        "the shadow had already exited"),
    harmless(r"WARNING: IpVerify::FillHole error", "WARNING: IpVerify::FillHole error for 192.0.2.22",
        "the claim's access had already been withdrawn"),
    echo(r"(?:Can't receive request from negotiator|Can't receive request from manager|Can't receive [^\n]{0,40} from negotiator|Can't get my \w+ ad from negotiator|Can't send [^\n]{0,20} to mgr|Can't receive negotiation header)", "Can't receive request from negotiator",
        "the negotiator hung up"),
    echo(r"ERROR: (?:Shadow|Local starter) exited with (?:job )?exception code", "ERROR: Shadow exited with exception code!",
        "the shadow's own log says why"),
    echo(r"(?:ERROR in releaseClaim\(\): |ERROR in deactivateClaim\(\): |ERROR in giveMatches: can't send |Failed to get ClaimId)", "ERROR in deactivateClaim(): Couldn't connect to startd.",
        "the peer had gone"),
    echo(r"(?:recycleShadow\(\) failed|Failed to get ok when switching shadow|Failed to finish switching shadow)", "Failed to get ok when switching shadow 4411 to a new job.",
        "a new shadow is started instead"),
    echo(r"(?:TransferQueueRequest: failed to send GoAhead|TransferQueueManager: failed to receive transfer request|Failed to parse I/O report from file transfer worker)", "TransferQueueRequest: failed to send GoAhead to <192.0.2.11:40112> downloading job 4.0",
        "the shadow had already exited"),
)

_SHADOW = (
    harmless(r"ERROR in ParallelShadow::updateFromStarter: no Node defined", "ERROR in ParallelShadow::updateFromStarter: no Node defined in update ad, can't process!",
        "logged for parallel jobs that run well"),
    harmless(r"(?:Diagnostic '[^'\n]*' did not complete|Failed to write output for diagnostic|Failed to decode contents of diagnostic)", "Diagnostic 'send_ep_logs' did not complete: 'Error - Unable to open temporary file'",
        "extra logs about a failed run could not be fetched"),
    harmless(r"Can't get address for checkpoint server host \(NULL\)", "Can't get address for checkpoint server host (NULL): Success",
        "the pool has no checkpoint server"),
    echo(r"(?:RemoteResource::killStarter\(\): |Failed to kill starter, sleeping)", "RemoteResource::killStarter(): Could not send command to startd",
        "the startd had gone when the run ended"),
    echo(r"(?:locateStarter\(\): |Attempt to reconnect failed: Failed to connect|This job cannot reconnect to starter)", "locateStarter(): Failed to connect to startd <192.0.2.21:9618>",
        "a step of reconnecting, whose outcome has a line of its own"),
    echo(r"(?:Failed to update job queue|Failed to perform final update to job queue|Failed to commit job update|updateExprTree: Failed SetAttribute|QmgrJobUpdater::updateAttr: failed|clearDirtyAttrs\(\) failed)", "Failed to perform final update to job queue!",
        "the schedd was away or the job was removed; the shadow tries again"),
)

_CREDD_AND_ROUTER = (
    harmless(r"(?:store_cred: |store_pool_cred: |get_cred_handler: |get_passwd_handler: |check_creds: )(?:[Ff]ailed to (?:send|recv|receive)|cannot read \w+ off wire|error sending URL)", "store_cred: Failed to send result.",
        "a tool hung up"),
    harmless(r"CREDMON: Couldn't find dir ", 'CREDMON: Couldn\'t find dir "alice" in /var/lib/condor/oauth_credentials',
        "the credentials had already been swept away"),
    harmless(r"JobRouter: Checking for candidate jobs", "JobRouter: Checking for candidate jobs. routing table is: Route Name Submitted/Max Recent: Started Succeeded Failed",
        "the heading of a table"),
    harmless(r"JobRouter \([^)\n]*\): failed to find src ad in job collection mirror", "JobRouter (src=7.0,dest=8.0,route=Site): failed to find src ad in job collection mirror.",
        "the job had already left the queue"),
    echo(r"(?:Refresh GSI cred for job |updateGSICred: failed to reply|updateGSICred\(\d+\): failed to read expiration time)", "updateGSICred(499): failed to read expiration time of updated proxy for job 4.0: unable to read proxy file",
        "the line before it says why the proxy did not arrive"),
)

_DAGMAN = (
    harmless(r"Done +Pre +Queued +Post ", "Done     Pre   Queued    Post   Ready   Un-Ready   Failed   Futile",
        "the heading of a table"),
    harmless(r"Warning: failed to get attribute DAGNodeName", "Warning: failed to get attribute DAGNodeName",
        "this DAG is not a node of another"),
    harmless(r"Submit warning: ", "Submit warning: Submit:0:the line 'x = 1' was unused by DAGMAN. Is it a typo?",
        "the node was submitted all the same"),
    harmless(r"Can't open directory \"[^\"\n]*/passwords\.d\" as PRIV_ROOT, errno: 13", 'Can\'t open directory "/etc/condor/passwords.d" as PRIV_ROOT, errno: 13 (Permission denied)',
        "DAGMan runs as its owner, who may not read the pool's signing keys"),
)
# fmt: on

LINES: tuple[Message, ...] = (*_QUEUE, *_CLAIMS, *_SHADOW, *_CREDD_AND_ROUTER, *_DAGMAN)
