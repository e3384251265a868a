"""The typed answer, with no diagnosis in between."""

from condortui.state.idle import reasons
from condortui.state.idle.matchmaking import Matchmaking
from condortui.state.idle.misfits import TooBig
from condortui.state.idle.waits import waits_in
from tests import replies
from tests.helpers import read
from tests.state.idle.test_idle import BUNDLES


def why_by_job(pool):
    return {job.id: wait.why for wait in waits_in(Matchmaking(pool)) for job in wait.group.jobs}


def test_each_group_has_one_reason():
    why = why_by_job(read(BUNDLES["23"]).pool)
    assert why["ap1#3.0"] == reasons.FitsNoSlot(TooBig("cpus", 64, 8), origin=None, may_run_elsewhere=False)
    assert isinstance(why["ap1#8.0"], reasons.StartsLater)
    assert why["ap1#9.0"] == reasons.LimitTooSmall("cm", "MATLAB_LIMIT", "matlab")
    assert why["ap1#11.0"] == reasons.SlotsFull(cores=4, holders=(("bob", 4),), is_the_whole_pool=False)


def test_a_job_that_fits_only_a_dead_host_waits_for_that_host():
    engine = read(BUNDLES["25"])
    engine.accept(replies.processes("ep2", "21:42:30"))
    engine.settle()
    assert why_by_job(engine.pool)["ap1#10.3"] == reasons.HostsAreDown(("ep2",))
    assert engine.pool.why_idle("ap1#10.3") == "it fits only on ep2, where the startd is down"
