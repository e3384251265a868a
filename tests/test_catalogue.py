import pytest

from condortui.model.event import CENSUS, EVENT_LOG, KERNEL
from condortui.model.intake import Chunk
from condortui.parse.catalogue import FIRST_ONLY, OWN, common, leads, messages_of
from condortui.parse.logs import Parsers
from condortui.views.events import says
from tests.helpers import NOW

FILES = {"startd": "StartLog", "schedd": "SchedLog", EVENT_LOG: "job.log", KERNEL: "dmesg", CENSUS: "condor_status"}
CASES = [
    (daemon, message)
    for daemon in OWN
    for message in (*messages_of(daemon), *FIRST_ONLY.get(daemon, ()))
    if not (daemon == "shadow" and message.kind == "fatal-error")  # A shadow's is its exception.
] + [("master", message) for message in (*common.HEADERLESS, *common.ANYWHERE)]


def line_for(daemon, message):
    if daemon == EVENT_LOG:
        return f"{message.example[:3]} (001.000.000) 2026-12-25 10:00:00 {message.example[4:]}\n...\n"
    return f"{'' if message in common.HEADERLESS else '12/25/26 10:00:00 '}{message.example}\n"


@pytest.mark.parametrize(("daemon", "message"), CASES, ids=[f"{d}-{m.kind}" for d, m in CASES])
def test_each_example_is_read_as_its_own_entry(daemon, message):
    chunk = Chunk("h", FILES.get(daemon, f"{daemon.title()}Log"), line_for(daemon, message), NOW, final=True)
    (event,) = Parsers().events(chunk)
    assert event.message is message
    assert says(event)


def test_every_pattern_starts_with_words_that_the_scanner_can_find():
    for daemon in OWN.keys() - {EVENT_LOG, KERNEL}:
        for message in messages_of(daemon):
            assert min(map(len, leads(message))) >= 2, message.pattern
