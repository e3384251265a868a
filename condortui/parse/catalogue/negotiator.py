"""NegotiatorLog and MatchLog."""

from condortui.model.logs.event import Message
from condortui.model.logs.kinds import Kind
from condortui.parse.catalogue.shapes import JOB, REASON, SINFUL, WARNING

# fmt: off
MESSAGES = (
    Message(Kind.CYCLE_STARTED, r"---------- Started Negotiation Cycle", "started a negotiation cycle",
        "---------- Started Negotiation Cycle ----------"),
    Message(Kind.CYCLE_FINISHED, r"---------- Finished Negotiation Cycle", "finished a negotiation cycle",
        "---------- Finished Negotiation Cycle ----------"),
    Message(Kind.GROUP_BEGUN, r"Group (?P<group>\S+) - BEGIN NEGOTIATION", "began to negotiate for {group}",
        "Group physics - BEGIN NEGOTIATION with a quota limit of 7"),
    Message(Kind.COLLECTOR_ANSWERED, r"Got ads: ", "fetched ads from the collector",
        "Got ads: 10 public and 7 private"),
    Message(Kind.MATCHED, rf"Matched {JOB} (?P<owner>\S+) (?P<schedd>{SINFUL}) preempting [^<\n]*(?P<startd>{SINFUL})(?: (?P<name>[^\s(]+))?", "matched with {name}",
        "Matched 1.0 alice@pool.test <192.0.2.11:9618> preempting none <192.0.2.22:9618> slot1@ep2.pool.test"),
    Message(Kind.MATCH_NAMED, r"Successfully matched with (?P<name>\S+)", "matched with {name}",
        "Successfully matched with slot1@ep2.pool.test"),
    Message(Kind.REJECTED, rf"Rejected {JOB} (?P<owner>\S+) (?P<schedd>{SINFUL}): {REASON}", "rejected: {reason}",
        "Rejected 1.0 alice@pool.test <192.0.2.11:9618>: no match found"),
    Message(Kind.PREEMPTION, r"Preempting (?P<victim>\S+) \([^)\n]*\) on (?P<name>\S+) for (?P<winner>\S+)", "preempting {victim} on {name} for {winner}",
        "Preempting bob@pool.test (user prio=900.00, startd rank=0.00) on slot1@ep2.pool.test for alice@pool.test (user prio=500.00, startd rank=0.00)", WARNING),
)
