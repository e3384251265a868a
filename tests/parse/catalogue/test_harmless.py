"""Every harmless line is checked here, with no test of its own."""

import pytest

from condortui.model.logs.files import file_of
from condortui.model.logs.kinds import Kind
from condortui.parse.catalogue import leads
from condortui.parse.catalogue.harmless import HARMLESS
from condortui.parse.meaning import Lexicon
from condortui.parse.unfamiliar import Suspects, has_an_error_word
from tests.helpers import diagnose
from tests.parse.reading import parse

DAEMONS = ("master", "collector", "negotiator", "shared_port", "schedd", "shadow", "startd", "starter")
EACH_LINE = pytest.mark.parametrize("line", HARMLESS, ids=lambda line: line.example[:60])


@EACH_LINE
def test_the_example_is_matched_by_its_own_entry(line):
    meaning = Lexicon(HARMLESS)[line.example]
    assert meaning, "the pattern does not match the example"
    assert meaning.message is line, "an earlier entry matches the example"
    assert all(leads(line)), "it must start with plain words"


@EACH_LINE
def test_the_example_would_otherwise_be_unfamiliar(line):
    assert has_an_error_word(line.example)
    meaning = Suspects(())[line.example]
    assert meaning and meaning.kind is Kind.UNFAMILIAR_ERROR


@EACH_LINE
def test_the_example_gives_no_finding(line):
    logs = {f"h/{file_of(daemon)}": f"10:00:00 {line.example}" for daemon in DAEMONS}
    assert diagnose(logs)["findings"] == []


@pytest.mark.parametrize(
    "cause",
    [
        "Sock::bind failed: errno = 13 Permission denied",
        "SharedPortEndpoint: failed to open /var/lock/condor/shared_port_ad: Permission denied",
        "my_popenv: Failed to exec /usr/local/bin/site_hook, errno=2 (No such file or directory)",
        "Failed to send RELEASE_CLAIM to startd <192.0.2.22:9618>: SECMAN:2002:Remote server requires encryption",
        "Failed to remove /var/lib/condor/spool/4/0: Permission denied (errno 13)",
        "Send_Signal error: kill(4411,15) failed: errno=1 Operation not permitted",
        "condor_write() failed: send() 29 bytes to <192.0.2.23:35967> returned -1, timeout=0, errno=105 No buffer space available.",
        "condor_write(): timed out writing 4096 bytes to collector cm.pool.test",
    ],
)
def test_a_cause_that_resembles_a_harmless_line_is_kept(cause):
    (event,) = parse(f"12/25/26 10:00:00 {cause}\n", "SchedLog")
    assert event.kind not in (Kind.HARMLESS, Kind.ECHO)


def test_a_host_in_the_reserved_domain_is_no_error():
    inserted = '10:00:00 MachineSlotAd: Inserting ** "< slot2@node0.invalid >"'
    assert diagnose({"cm/CollectorLog": inserted})["findings"] == []
    assert Suspects(())["Frobbed node0.invalid with 0 errors"] is None
    assert Suspects(())["Could not frob node0.invalid"].kind is Kind.UNFAMILIAR_ERROR
