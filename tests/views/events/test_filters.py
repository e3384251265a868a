import pytest

from condortui.model.intake import InputError
from condortui.views.events.filters import Filter
from condortui.views.slots.slot_row import SlotRow

ROW = SlotRow("ep1.pool.test", "slot2", "Claimed", "Busy", "ap1.pool.test#35.2", "alice", 0, False, False)


@pytest.mark.parametrize(
    ("expression", "admitted"),
    [
        ("ALICE claimed", True),
        ("alice idle", False),
        ('"Busy ap1"', True),
        (r"/slot\d@/", True),
        ("!alice", False),
        ("host:ep*", True),
        ("host:ep", False),
        ("slot:slot2@ep1", True),
        ("slot:slot2@ep2", False),
        ("state:owner,claim", True),
        ("job:35", True),
        ("job:3", False),
        ("job:ap1#035.002.000", True),
        ("job:ap2#35.2", False),
        ("severity:error", True),
        ("https://data.test/f", False),
        ("/var/log", False),
    ],
)
def test_terms(expression, admitted):
    assert Filter(expression).admits(ROW) is admitted


@pytest.mark.parametrize(
    ("expression", "complaint"),
    [
        ("hots:ep1", "no field 'hots:'"),
        ("host:", "host: needs a value"),
        ("!", "needs something to leave out"),
        ('"open', '" is not closed'),
        ("/open", "/ is not closed"),
        ("/(/", "bad regex"),
        ("severity:bad", "try error, warning, info"),
        ("kind:permit", "try permission-denied"),
        ("job:x", "is not a job"),
    ],
)
def test_a_mistake_is_explained(expression, complaint):
    with pytest.raises(InputError, match=complaint):
        Filter(expression)
