import pytest

from tests.helpers import diagnose, problems
from tests.samples import EP

NO_ROUTE = f"09:59:10 attempt to connect to {EP} failed: Network is unreachable (connect errno = 101).\n" * 3


@pytest.mark.parametrize(
    ("logs", "blamed"), [(["ap1/SchedLog"], "ap1"), (["ap1/SchedLog", "cm/NegotiatorLog"], "ep1.pool.test")]
)
def test_an_address_is_at_fault_if_several_hosts_have_no_way_to_it(logs, blamed):
    (found,) = problems(diagnose(dict.fromkeys(logs, NO_ROUTE)))
    assert (found["kind"], found["hosts"][0]) == ("connect-failed", blamed)
