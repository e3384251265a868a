"""Harmless lines of the master, the collector, the negotiator and the shared port."""

from condortui.model.logs.event import Message
from condortui.model.logs.notice import echo, harmless

# fmt: off
_MASTER = (
    harmless(r"Permission denied error during DISCARD_SESSION_KEYRING_ON_STARTUP", "Permission denied error during DISCARD_SESSION_KEYRING_ON_STARTUP, continuing anyway",
        "usual in a container"),
    harmless(r"Did not tune kernel param", "Did not tune kernel paramters: execl() failed: 2.",
        "kernel tuning is optional"),
    harmless(r"WARNING: (?:Preen is already running|PREEN has no configured value|DeferredQueryReadyReply)", "WARNING: Preen is already running (pid 412), ignoring command to run Preen.",
        "there was nothing to do"),
    harmless(r"(?:Error: Can't find daemon |Can't read subsystem name|Can't read command payload|Error: can't send reply ad|Failed to send reply message to ready query|Failed to receive ready command)", "Error: Can't find daemon of type STARDT",
        "a tool hung up, or named a daemon that this host does not run"),
    harmless(r"(?:ERROR: failed to remove shared port temporary directory|Can't remove lock on )", "ERROR: failed to remove shared port temporary directory: No such file or directory (errno=2).",
        "tidying up at exit"),
    harmless(r"GetLock warning: Expired lock found", "GetLock warning: Expired lock found '/share/SCHEDD.lock', current time='10:00:00', expired time='09:59:00'",
        "a standby takes over the lock"),
    echo(r"(?:ERROR: failed to send SIG\w+ to pid|error killing process family of daemon)", "ERROR: failed to send SIGTERM to pid 13",
        "the daemon had already gone"),
    echo(r"ERROR: Create_Process failed trying to start", "ERROR: Create_Process failed trying to start /usr/libexec/condor/condor_shared_port",
        "the lines before it say why"),
)

_COLLECTOR = (
    harmless(r"(?:Query info: |The invalidation query was this: )", "Query info: matched=0; skipped=4; type=Machine; requirements={(State == error)}; locate=0",
        "the words of a tool's query"),
    harmless(r"(?:Failed to receive invalidation on |Command \d+ on Sock not followed by ClassAd|receive_update_expect_ack: Failed to )", "Failed to receive invalidation on TCP: aborting",
        "a daemon hung up in mid-update"),
    harmless(r"(?:Error no collector table for |Invalidate failed - \S+ has no table)", "Error no collector table for Defrag",
        "no ad of that type has arrived"),
    harmless(r"WARNING: (?:expired|removed|invalidated) \d+ private ads for", "WARNING: invalidated 0 private ads for 1 ads",
        "a slot had no private ad"),
    harmless(r"WARNING: No \S+ ad for ", "WARNING: No master ad for < slot1@ep1.pool.test >",
        "one ad arrived before another"),
    harmless(r"(?:StartdAd|StartdPvtAd|MachineSlotAd|MachinePrivateAd|StartDaemonAd)\s*: Failed to merge update", 'StartdAd: Failed to merge update for ** "< slot1_1@ep1.pool.test >" because no existing ad matches.',
        "the slot had already gone"),
    harmless(r"(?:Start|Schedd|Master|Negotiator|Collector)Ad Warning: ", "StartAd Warning: No 'Name' attribute; trying 'Machine' and 'SlotID'",
        "another attribute is used instead"),
    harmless(r"Warning: Resetting COLLECTOR_QUERY_WORKERS_RESERVE_FOR_HIGH_PRIO", "Warning: Resetting COLLECTOR_QUERY_WORKERS_RESERVE_FOR_HIGH_PRIO to 0",
        "the collector fits the reserve to its number of workers"),
    harmless(r"WARNING: Unknown machine state \d+", "WARNING: Unknown machine state 9 from 'slot1@ep1.pool.test' (ignoring)",
        "the slot is only left out of statistics"),
    harmless(r"CCB: failed to (?:receive (?:registration|request)|send (?:registration response|heartbeat|result|proxy)|forward (?:proxy )?request|read (?:reverse|proxy)-connect|delete watch)", "CCB: failed to send heartbeat to target daemon <192.0.2.21:40112> with ccbid 12",
        "a daemon behind the CCB server went away"),
    harmless(r"CCB: (?:received error from target daemon|client for request \d+ .{0,1500}?went away)", "CCB: received error from target daemon <192.0.2.21:40112> with ccbid 12 for request 7 from (client which has gone away)",
        "the client reports this itself if it matters"),
    echo(r"(?:Unable to send UPDATE_COLLECTOR_AD|Can't send command \d+ to View Collector|Can't forward |Can't send end_of_message to View Collector)", "Unable to send UPDATE_COLLECTOR_AD to all configured collectors",
        "another collector could not be reached"),
    echo(r"(?:Could not make hashkey|Received malformed ad)", "Could not make hashkey --- ignoring ad",
        "the line before it says what the ad lacks"),
    echo(r"(?:Start|Schedd)Ad Error: Neither 'MyAddress' nor", "StartAd Error: Neither 'MyAddress' nor 'StartdIpAddr' found in ad",
        "the sender has no address, because its shared port is not running"),
)

_NEGOTIATOR = (
    harmless(r"(?:Failed to initiate socket to send MATCH_INFO|Could not send MATCH_INFO|Failed to send MATCH_INFO)", "Failed to initiate socket to send MATCH_INFO to slot2@ep2.pool.test",
        "the schedd can claim the slot without this notice"),
    harmless(r"group quotas: (?:WARNING: (?:(?:static|dynamic) quota for group \S+ rescaled|allocate-surplus|encountered precision error|forcing group)|(?:allocate-surplus|round-robin).{0,30}?WARNING: )", "group quotas: WARNING: static quota for group group_physics rescaled from 100 to 80",
        "quotas are fitted to the size of the pool"),
    harmless(r"(?:group quota: WARNING: defaulting submitter|group quotas: WARNING: defaulting undefined group name)", "group quotas: WARNING: defaulting undefined group name group_phisics to group <none>",
        "a job named a group that has no quota of its own"),
    harmless(r"(?:WARNING: Expected AcctLog entry|WARNING: Expected \S+ to be a defined group|WARNING: found duplicate key|Warning: duplicate key )", 'WARNING: Expected AcctLog entry "Customer.alice@pool.test" to exist',
        "the accountant corrects its own records"),
    harmless(r"Could not lookup (?:state|remote user|remote activity)", "Could not lookup remote user --- assuming not claimed",
        "the slot is not claimed"),
    harmless(r"(?:Could not read submitter name|Could not read accountant record name|Could not send priority information|Could not send resource list|GET_PRIORITY|SET_CEILING_or_FLOOR: |MANAGE_CEILING|MANAGE_FLOOR|MANAGE_PRIORITY_FACTOR|Failed to send response for SET_PRIORITY_FACTOR|Error: invalid priority factor)", "Could not send priority information",
        "condor_userprio hung up, or was given a bad value"),
    echo(r"Could not lookup Name and StartdIpAddr", "Could not lookup Name and StartdIpAddr",
        "the slot has no address, because its shared port is not running"),
    echo(r"(?:Failed to prefetch resource request lists|Error when prefetching from)", "Failed to prefetch resource request lists for alice@pool.test(<192.0.2.11:9618>).",
        "the negotiator asks the schedd again later in the cycle"),
    echo(r"(?:Failed to send NEGOTIATE|Failed to send negotiation header|Failed to send submitterName|Failed to send scheddName|Failed to send SEND_|Failed to get reply from schedd|Could not send END_NEGOTIATE|Could not send PERMISSION|Could not send rejection)", "Failed to send NEGOTIATE command to alice@pool.test (<192.0.2.11:9618>)",
        "the schedd hung up"),
)

_SHARED_PORT = (
    harmless(r"SharedPortServer: (?:failed to receive |got invalid more_args)", "SharedPortServer: failed to receive request from <192.0.2.11:40112>.",
        "a client connected and sent no request"),
    harmless(r"SharedPortServer: [^:\n]{0,40}failed to connect (?:to )?\S+ as requested by TOOL", "SharedPortServer: server was busy, failed to connect startd_10_7009 as requested by TOOL on <192.0.2.22:40151>: primary (<cookie>/startd_10_7009): Connection refused (111)",
        "a tool asked for a daemon that is not running"),
    harmless(r"SharedPortServer: [^:\n]{0,40}failed to connect (?:to )?(?:shadow|starter|slot|\d+_)\S* ", "SharedPortServer: server was busy, failed to connect shadow_10_c071_4 as requested by STARTER <192.0.2.22:9618>: primary (<cookie>/shadow_10_c071_4): Connection refused (111)",
        "the shadow or starter had already exited"),
)
# fmt: on

LINES: tuple[Message, ...] = (*_MASTER, *_COLLECTOR, *_NEGOTIATOR, *_SHARED_PORT)
