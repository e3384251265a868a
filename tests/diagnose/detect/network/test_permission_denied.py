import pytest

from tests import replies
from tests.helpers import diagnose, finding

DENIED = (
    "10:00:00 PERMISSION DENIED to condor@pool from host 192.0.2.11 for command 442 (REQUEST_CLAIM), access level "
    "DAEMON: reason: DAEMON authorization policy contains no matching ALLOW entry for this request\n"
)
ENTRY = "condor@pool/192.0.2.11"


@pytest.mark.parametrize(
    ("allowed", "says"), [("condor@pool/cm", f"append {ENTRY}"), (f"condor@pool/cm, {ENTRY}", f"already has {ENTRY}")]
)
def test_an_entry_is_asked_for_only_if_the_list_lacks_it(allowed, says):
    told = diagnose({"ep1/StartLog": DENIED, "answers": [replies.config("ep1", "10:01:00", ALLOW_DAEMON=allowed)]})
    advice = finding(told, "permission-denied")["advice"]
    assert says in advice
    assert ("append" in advice) == (ENTRY not in allowed)


@pytest.mark.parametrize("knobs", [{}, {"DENY_DAEMON": "192.0.2.*"}])
def test_the_removal_of_an_entry_is_asked_for_only_while_there_is_one(knobs):
    line = DENIED.replace("contains no matching ALLOW entry for this request", "denies IP address 192.0.2.11")
    told = diagnose({"ep1/StartLog": line, "answers": [replies.config("ep1", "10:01:00", **knobs)]})
    advice = finding(told, "permission-denied")["advice"]
    assert ("remove the entry" in advice, "no DENY list now" in advice) == (bool(knobs), not knobs)
