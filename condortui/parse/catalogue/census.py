"""What a host's own startd, schedd and clock said when asked. The SSH source writes these lines."""

from condortui.model.event import Message
from condortui.model.kinds import Kind
from condortui.parse.catalogue.shapes import JOB

_WHOSE = rf"(?:(?P<schedd>[^\s#]+)#{JOB}#\S*|\S+)"

# fmt: off
MESSAGES = (
    Message(Kind.SLOT_LISTED, rf"Slot (?P<name>\S+) (?P<state>\w+) (?P<activity>\w+) (?P<since>\d{{9,10}}) (?P<type>\w+) {_WHOSE} (?:undefined|(?P<owner>\S+))", "{name} is {state}/{activity}",
        "Slot slot1@ep2.pool.test Claimed Busy 1798204740 Static ap1.pool.test#1.0#1798204723 alice@pool.test"),
    Message(Kind.JOB_LISTED, rf"Queued {_WHOSE} (?P<owner>\S+) (?P<status>\d) (?P<since>\d{{9,10}}) (?:undefined|(?P<code>\d+)) (?:undefined|(?P<reason>.*))", "in the queue",
        "Queued ap1.pool.test#1.0#1798204723 alice 5 1798204740 1 via condor_hold (by user alice)"),
    Message(Kind.EPOCH, r"Clock is (?P<skew>[+-]\d+) s", "the clock is {skew} s from this machine's",
        "Clock is +95 s from the watching machine's"),
)
