"""Lines of the startd about claims. Messages cross on the network, so it often hears of a claim that has just ended."""

from condortui.model.logs.notice import echo, harmless

_CLAIM_IS_GONE = "the claim had already ended"
_PEER_HUNG_UP = "the other side closed the connection, and its own log says why"
_LOST_A_RACE = "the slot was taken in the meantime, and the job is matched again"

# fmt: off
LINES = (
    harmless(r"Error: can't find resource with (?:ClaimId|capability)", "Error: can't find resource with ClaimId (<192.0.2.23:9618>#1798202786#5#...) -- perhaps this claim was already removed?", _CLAIM_IS_GONE),
    harmless(r"Error: problem finding resource for ", "Error: problem finding resource for 403 (DEACTIVATE_CLAIM)", _CLAIM_IS_GONE),
    harmless(r"Error: can't find resource with name", "Error: can't find resource with name (slot1_4@ep1.pool.test)", "a command named a slot that no longer exists"),
    harmless(r"(?:Incomplete ACTIVATE command for old or invalid claim|Invalid ClaimId from negotiator|ERROR: Can't find resource of expired match|ERROR: Match timed out but there's no ClaimId|WARNING: CODMgr::removeClaim)", "Invalid ClaimId from negotiator (<192.0.2.23:9618>#1798202786#5#...)", _CLAIM_IS_GONE),
    echo(r"ClaimId \(.{1,1500}?\) and GlobalJobId \(.{1,300}?\) not found", "ClaimId (<192.0.2.23:9618>#1798208831#2#......) and GlobalJobId ( ap1.pool.test#1.1#1798208842 ) not found", "a shadow asked for a starter that had already exited"),
    harmless(r"Warning: got matched twice for same ClaimId", "Warning: got matched twice for same ClaimId. Canceling old match timer (7)", "the negotiator had an old ad of the slot"),
    harmless(r"Warning: starting ClaimLease timer before", "Warning: starting ClaimLease timer before lease duration set.", "the default lease is used"),
    harmless(r"(?:Preempting claim doesn't have sufficient rank|Fetched claim doesn't have sufficient rank|State change: preempting claim refused)", "Preempting claim doesn't have sufficient rank, refusing.", "the host's policy prefers the job that has the slot"),
    harmless(r"Error: slot \S+ still has retirement time", "Error: slot slot1_2 still has retirement time, can't preempt immediately", "the running job is allowed to finish"),
    harmless(r"(?:Refusing claim of pslot|Refusing request from schedd \S+ for claimed pslot|Request to create dslot resource refused)", "Refusing claim of pslot that's already claimed", _LOST_A_RACE),
    harmless(r"(?:Got ACTIVATE_CLAIM while shutting down|got ACTIVATE while not in claimed state)", "Got ACTIVATE_CLAIM while shutting down, refusing.", "the job is matched again"),
    echo(r"(?:activate_claim refused: |Machine Requirements check )", "activate_claim refused: Claim worklife expired", "the shadow logs the refusal for the job"),
    echo(r"(?:Claiming protocol failed|State change: claiming protocol failed)", "State change: claiming protocol failed", "the line before it says why the claim was not made"),
    echo(r"(?:Failed to parse attributes for request|Failed to build new resource for request)", "Failed to build new resource for request, aborting", "the line before it says why the slot was not made"),
    echo(r"WARNING: Match timed out while still in the ", "WARNING: Match timed out while still in the Claimed state. This might mean your MATCH_TIMEOUT setting (120) is too small", "it follows a match that was not claimed in time"),
    harmless(r"Failed to (?:start|cancel) draining, error code \d+: (?:Draining already in progress|No matching draining request)", "Failed to start draining, error code 1: Draining already in progress.", "the startd was already doing what was asked"),

    echo(r"(?:Can't read ClaimId|command_request_claim\(\): Can't read ClaimId|Can't read capability|Can't read name|Can't read end_of_message|Error: can't read end of message for )", "Can't read ClaimId", _PEER_HUNG_UP),
    echo(r"Can't receive (?:classad from schedd|schedd addr|preempting claim|eom from schedd|starter type|request classad from shadow|eom\(\) from shadow)", "Can't receive classad from schedd", _PEER_HUNG_UP),
    echo(r"Can't (?:to )?send (?:ClaimId to client|EOM to client|claimed slot to schedd|partitionable slot leftovers|eom to schedd|OK to shadow|eom to shadow)", "Can't send partitionable slot leftovers to schedd.", _PEER_HUNG_UP),
    echo(r"Failed to send (?:cmd \d+ to schedd as claim|response ClassAd |update machine ad reply)", "Failed to send response ClassAd in deactivate_claim.", _PEER_HUNG_UP),
    echo(r"(?:Failed to reply to request|command_give_state\(\): failed)", "command_give_state(): failed to send state", _PEER_HUNG_UP),
    echo(r"command_(?:cancel_)?drain_jobs: failed to (?:read|send)", "command_drain_jobs: failed to send response to <192.0.2.10:40112>", _PEER_HUNG_UP),
    echo(r"(?:Couldn't send ALIVE to schedd|Failed to send Alive to schedd|Alive failed - couldn't initiate|Response problem from schedd)", "Couldn't send ALIVE to schedd at <192.0.2.11:9618>", "the schedd did not answer, and the claim lasts until its lease ends"),
    echo(r"(?:Can't evaluate \w+ in the context of following ads|ERROR: Failed to spawn starter for fetched work)", "Can't evaluate PREEMPT in the context of following ads", "the line before it tells the fault"),
)
