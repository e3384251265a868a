"""What a host's own startd, schedd and clock said when asked. Only bundles of format 1 have these lines."""

from condortui.model.logs.event import Message
from condortui.model.logs.kinds import Kind
from condortui.parse.catalogue.shapes import EPOCH_SECONDS, JOB

# A global job id, `schedd#1.0#time`, or one other word where there is no job.
_GLOBAL_JOB_ID = rf"(?:(?P<schedd>[^\s#]+)#{JOB}#\S*|\S+)"

# fmt: off
MESSAGES = (
    Message(Kind.SLOT_LISTED, rf"Slot (?P<name>\S+) (?P<state>\w+) (?P<activity>\w+) (?P<since>{EPOCH_SECONDS}) (?P<type>\w+) {_GLOBAL_JOB_ID} (?:undefined|(?P<owner>\S+))", "{name} is {state}/{activity}",
        "Slot slot1@ep2.pool.test Claimed Busy 1798204740 Static ap1.pool.test#1.0#1798204723 alice@pool.test"),
    Message(Kind.JOB_LISTED, rf"Queued {_GLOBAL_JOB_ID} (?P<owner>\S+) (?P<status>\d) (?P<since>{EPOCH_SECONDS}) (?:undefined|(?P<code>\d+)) (?:undefined|(?P<reason>.*))", "in the queue",
        "Queued ap1.pool.test#1.0#1798204723 alice 5 1798204740 1 via condor_hold (by user alice)"),
    Message(Kind.EPOCH, r"Clock is (?P<skew>[+-]\d+) s", "its clock differs from this machine's by {skew} s",
        "Clock is +95 s from the watching machine's"),
)
