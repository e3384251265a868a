import pytest

from condortui.views.problems.traces import Trace
from tests.alerts.stage import found

OLD = found("A", hosts=("ep2", "ap1"), jobs=("ap1#1.0",))


@pytest.mark.parametrize(
    ("changes", "is_the_same"),
    [
        ({"hosts": ("ep2", "ap1", "ap2")}, True),
        ({"hosts": ("ep2", "ap2")}, False),
        ({"hosts": ("ep2", "ap2"), "caused_by": "C"}, True),
        ({"hosts": ("ep3", "ap1")}, False),
        ({"hosts": OLD.hosts, "jobs": ("ap1#2.0",)}, False),
    ],
)
def test_one_identity_may_have_several_incidents(changes, is_the_same):
    assert Trace.of(OLD).is_like(found("B", **changes)) is is_the_same
