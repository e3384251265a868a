import pytest

from condortui.model.logs.event import LOCAL, UTC
from tests.parse.reading import CHANGE, face, parse


@pytest.mark.parametrize(
    ("header", "stamp", "basis"),
    [
        ("1/26 17:23:11", face(2026, 1, 26, 17, 23, 11), LOCAL),
        ("01/26 17:23:11", face(2026, 1, 26, 17, 23, 11), LOCAL),
        ("04/08/13 14:06:26", face(2013, 4, 8, 14, 6, 26), LOCAL),
        ("04/08/13 14:06:26.125", face(2013, 4, 8, 14, 6, 26) + 0.125, LOCAL),
        ("04/08/13 14:06:26 ", face(2013, 4, 8, 14, 6, 26), LOCAL),
        ("(1365447986)", 1365447986, UTC),
        ("1365447986", 1365447986, UTC),
        ("1365447986.500", 1365447986.5, UTC),
        ("2013-04-08 14:06:26", face(2013, 4, 8, 14, 6, 26), LOCAL),
        ("2013-04-08T14:06:26+02:00", face(2013, 4, 8, 12, 6, 26), UTC),
        (
            "04/08/13 14:06:26 (fd:6) (pid:81) (tid:2) (cid:7) (bt:ee12:14) (D_ALWAYS|D_FAILURE)",
            face(2013, 4, 8, 14, 6, 26),
            LOCAL,
        ),
    ],
)
def test_header_forms(header, stamp, basis):
    (event,) = parse(f"{header} {CHANGE}\n")
    assert (event.stamp, event.basis, event.slot, event.fields["state"]) == (stamp, basis, "slot1", "Unclaimed")


@pytest.mark.parametrize(
    ("prefix", "slot"), [("vm2: ", "vm2"), ("slot1_3[35.0]: ", "slot1_3"), ("gpu4: ", "gpu4"), ("", None)]
)
def test_slot_prefixes(prefix, slot):
    assert parse(f"12/25/26 10:00:00 {prefix}Changing activity: Idle -> Busy\n")[0].slot == slot


@pytest.mark.parametrize(
    "prefix", ["(35.0) (4653): ", "(35.0) (4653):", "(pid:4653) (35.0) (4653):", "(35.0) (4653>4660): "]
)
def test_shadow_prefixes(prefix):
    (event,) = parse(f"12/25/26 10:00:00 {prefix}Reconnect SUCCESS\n", "ShadowLog")
    assert (event.job, event.pid) == ("35.0", "4653")
