"""StartLog. The slot comes from each line's prefix."""

from condortui.model.logs.event import Message
from condortui.model.logs.kinds import Kind
from condortui.parse.catalogue.shapes import EPOCH_SECONDS, ERROR, JOB, PID, SINFUL, WARNING

# fmt: off
MESSAGES = (
    Message(Kind.SLOT_CHANGED, r"(?:Changing state and activity|Reverting state and activity): (?P<was>\w+/\w+) -> (?P<state>\w+)/(?P<activity>\w+)", "{was} → {state}/{activity}",
        "Changing state and activity: Claimed/Idle -> Preempting/Vacating"),
    Message(Kind.SLOT_CHANGED, r"(?:Changing state|Reverting state): (?P<was>\w+) -> (?P<state>\w+)", "{was} → {state}",
        "Changing state: Unclaimed -> Matched"),
    Message(Kind.SLOT_CHANGED, r"(?:Changing activity|Reverting activity): (?P<was>\w+) -> (?P<activity>\w+)", "{was} → {activity}",
        "Changing activity: Idle -> Busy"),
    # A pSlot is partitionable and a dSlot is dynamic.
    Message(Kind.SLOT_CREATED, r"New (?:broken )?(?:(?P<backfill>backfill) |\w+ )?(?:machine resource|(?P<partitionable>p)Slot|dSlot|Slot)(?P<typed> of type -?\d+)? allocated", "slot created",
        "New pSlot allocated"),
    Message(Kind.SLOT_SIZED, r"Cpus: (?P<cpus>\d{1,9})(?:\.\d+)?, Memory: (?P<memory>\d{1,12})(?:.*?, GPUs: (?P<gpus>\d{1,9}))?", "has {cpus} cores and {memory} MB",
        "Cpus: 2.00, Memory: 384, Swap: 0, Disk: 1048576, GPUs: 0"),
    # This is logged by the slot that a new dynamic slot was taken from.
    Message(Kind.SLOT_SPLIT, r"Request accepted", "accepted a claim",
        "Request accepted."),
    Message(Kind.DRAIN_REQUESTED, r'Processing drain request from (?:(?:.*\n)+?DrainReason = "(?P<why>.*)")?', "was asked to drain",
        'Processing drain request from <192.0.2.10:39079>\nDrainReason = "kernel update"'),
    Message(Kind.SLOT_NOT_MADE, r"ERROR: Can't allocate \w+ slot of type (?P<type>\d+)(?:\s+Requesting: (?P<wanted>.*?)\s+Available: +(?P<left>.*))?", "could not make a slot of type {type}",
        "ERROR: Can't allocate 3rd slot of type 1\n\tRequesting: Cpus: 1.00, Memory: 2048, Swap: auto\n\tAvailable:  Cpus: 2, Memory: 0, Swap: 24683712", ERROR),
    Message(Kind.SLOT_NOT_MADE, r"ERROR: Can't allocate slot id \d+ \(slot type (?P<type>\d+)\) during (?P<auto>auto) allocation of resources(?:\s+Requesting: (?P<wanted>.*?)\s+Available: +(?P<left>.*))?", "could not make a slot of type {type}",
        "ERROR: Can't allocate slot id 1 (slot type 1) during auto allocation of resources\n\tRequesting: Cpus: 1.00, Memory: 1024, Disk: auto\n\tAvailable:  Cpus: 0, Memory: 4096, Disk: 0", ERROR),
    Message(Kind.SLOT_DELETED, r"(?:Resource no|Slot )(?:\S+ no)? longer needed, deleting", "slot deleted",
        "Slot slot1_6 no longer needed, deleting"),
    # A claim id starts with the address of the startd and the time at which it started.
    Message(Kind.MATCH_RECEIVED, rf"Received match (?P<address>{SINFUL})?(?:#(?P<birth>{EPOCH_SECONDS})#)?", "received a match",
        "Received match <192.0.2.21:9618>#1798202904#1#..."),
    Message(Kind.MATCH_TIMEOUT, r"State change: match timed out", "match timed out",
        "State change: match timed out", WARNING),
    Message(Kind.CLAIMED, r"Remote owner is (?P<owner>\S+)", "claimed by {owner}",
        "Remote owner is alice@pool.test"),
    Message(Kind.CLAIM_REFUSED, r"(?:Request to claim resource refused|Refusing request to claim|Job requirements not|Job Requirements |Machine requirements not|Slot requirements not|Slot Requirements not|Partitionable slot can't be split)", "{body}",
        "Slot requirements not satisfied.", WARNING),
    Message(Kind.ACTIVATION_REQUESTED, r"Got activate_claim request from shadow \((?P<schedd>[^)\n]*)\)", "a shadow on {schedd} asks to run a job",
        "Got activate_claim request from shadow (192.0.2.11)"),
    Message(Kind.JOB_ASSIGNED, rf"Remote job ID is {JOB}", "accepted the job",
        "Remote job ID is 1.6"),
    Message(Kind.STARTER_CRASH, rf"Starter pid {PID} died on (?:signal (?P<signal>\d+)|(?P<reason>.*))", "the starter died: {signal}{reason}",
        "Starter pid 24 died on signal 11 (signal 11 (Segmentation fault))", ERROR),
    Message(Kind.STARTER_FAILED, rf"Starter pid {PID} exited with status (?P<status>-?[1-9]\d*)", "the starter exited with status {status}",
        "Starter pid 24 exited with status 4", WARNING),
    Message(Kind.PREEMPTION, r"State change: (?P<reason>preempting claim based on [\w ]+|PREEMPT is (?i:true))", "preempted: {reason}",
        "State change: preempting claim based on machine rank", WARNING),
    Message(Kind.POLICY_SUSPENDS, r"State change: SUSPEND is (?i:true)", "policy suspends the job",
        "State change: SUSPEND is TRUE."),
    Message(Kind.JOB_ERROR, r"State change: (?P<reason>WANT_HOLD is (?i:true))", "policy holds the job: {reason}",
        "State change: WANT_HOLD is TRUE", WARNING),
    Message(Kind.VACATED, r"State change: (?P<reason>received VACATE\w+ command|(?i:entering drained|.{0,40}drain).*)", "vacated: {reason}",
        "State change: received VACATE_CLAIM command"),
    Message(Kind.VACATED, r"(?:shutdown graceful|shutdown fast|Initiating graceful draining|Initiating quick draining|Initiating fast draining)", "{body}",
        "shutdown graceful"),
    Message(Kind.LEASE_EXPIRED, r"State change: (?P<reason>claim lease expired|claim timed out|claim no longer recognized by the schedd)", "{reason}",
        "State change: claim lease expired (condor_schedd gone?), evicting claim", WARNING),
    Message(Kind.DAEMON_HUNG, rf"starter \(pid {PID}\) is not responding", "starter {pid} is not responding",
        "starter (pid 24) is not responding to the request to hardkill its job.  The startd will now directly hard kill the starter and all its decendents.", ERROR),
    Message(Kind.EXEC_FAILED, r"ERROR: (?P<reason>exec_starter (?:failed|returned).*)", "could not start a starter",
        "ERROR: exec_starter failed!", ERROR),
)
