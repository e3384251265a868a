"""Which execute hosts of a big pool are attached, and for how long."""

import pytest

from condortui.alerts.tracker import SETTLE, Tracker
from condortui.attachments import LET_GO_AFTER, MOST_OPENED
from condortui.diagnose.hosts_to_attach import hosts_to_attach
from condortui.model.intake import Chunk, HostReport, Link
from condortui.model.logs.kinds import Severity
from condortui.views.slots.board import Board
from tests import replies as said
from tests.alerts.stage import found
from tests.big_pool import big_pool, execute_hosts
from tests.helpers import NOW, dated, read


class Trouble:
    def __init__(self, **options):
        self.engine, self.asked = big_pool(**options)

    def at(self, seconds, **hosts_by_kind):
        """Returns the hosts that are then attached."""
        self.engine.pool.findings = [found(kind, kind, hosts=tuple(hosts)) for kind, hosts in hosts_by_kind.items()]
        self.engine.attachments.review(NOW + seconds)
        return self.asked[-1]

    def cannot_reach(self, *hosts):
        for host in hosts:
            self.engine.accept(HostReport(host, Link.FAILED, "timed out"))


def test_a_fault_everywhere_attaches_a_few_hosts_and_keeps_them():
    trouble = Trouble()
    assert trouble.at(0, storm=execute_hosts(1, 30)) == {"ep1", "ep2", "ep3"}
    assert trouble.at(5 * LET_GO_AFTER, storm=execute_hosts(1, 30)[::-1]) == {"ep1", "ep2", "ep3"}
    assert len(trouble.asked) == 2


def test_a_storm_leaves_room_for_other_trouble():
    trouble = Trouble()
    trouble.at(0, storm=execute_hosts(1, 29))
    assert "ep30" in trouble.at(1, storm=execute_hosts(1, 29), other=["ep30"])


def test_many_kinds_take_turns_within_the_bound():
    attached = Trouble().at(0, a=execute_hosts(1, 9), b=execute_hosts(11, 19), c=execute_hosts(21, 29))
    assert attached == {"ep1", "ep2", "ep11", "ep12", "ep21", "ep22"}


def test_a_host_is_let_go_some_time_after_its_trouble_or_when_its_place_is_needed():
    trouble = Trouble(most_attached=1)
    trouble.at(0, a=["ep1"])
    assert trouble.at(LET_GO_AFTER - 1) == {"ep1"}
    assert trouble.at(LET_GO_AFTER) == set()
    trouble.at(1000, a=["ep1"])
    assert trouble.at(1001, a=["ep1"], b=["ep2"]) == {"ep1"}
    assert trouble.at(1002, b=["ep2"]) == {"ep2"}


def test_hosts_that_cannot_be_reached_give_way_only_to_newer_trouble():
    trouble, dead = Trouble(), execute_hosts(1, 20)
    trouble.cannot_reach(*trouble.at(0, missing=dead))
    assert trouble.at(60, missing=dead) == {"ep1", "ep2", "ep3"}
    assert trouble.at(120, missing=[*dead, "ep30"]) == {"ep2", "ep3", "ep30"}


@pytest.mark.parametrize("how", [{"active": False}, {"severity": Severity.INFO}, {"hosts": ("cm", "glidein.org")}])
def test_what_attaches_nothing(how):
    engine, asked = big_pool()
    engine.pool.findings = [found("f1", **how)]
    engine.attachments.review(NOW)
    assert asked == [frozenset()]


def test_only_the_hosts_that_were_opened_last_stay_attached():
    engine, asked = big_pool()
    for host in execute_hosts(1, 20):
        engine.attachments.open(host, NOW)
    assert asked[-1] == set(execute_hosts(1, 20)[-MOST_OPENED:]) and max(map(len, asked)) == MOST_OPENED


def test_failed_runs_point_to_their_host_without_a_finding_but_not_for_ever(recorded):
    pool = read(recorded("starter-crash")).pool
    failing = [host for host, tally in pool.jobs.tallies.by_host.items() if tally.failed_runs]
    pool.findings = []
    assert len(failing) == 1 and list(hosts_to_attach(pool).values()) == [failing]
    pool.now += 2 * pool.settings.thresholds.linger_seconds
    assert hosts_to_attach(pool) == {}


def test_watch_waits_for_the_host_before_it_tells_of_a_problem():
    trouble = Trouble()
    tracker = Tracker(trouble.engine)
    trouble.at(0, a=["ep1"])
    assert tracker.update(0) + tracker.update(2 * SETTLE) == []
    trouble.engine.accept(HostReport("ep1", Link.LIVE))
    assert [change.finding.id for change in tracker.update(3 * SETTLE)] == ["a"]


def slots_of(engine, host):
    board = Board(engine.pool)
    board.update(said.epoch("10:00:40"))
    return [(row.name, row.state, row.offer) for row in board.of(host)]


def logs(engine, host, file, text):
    engine.accept(Chunk(host, file, dated(text), NOW))
    engine.settle()


def test_the_slots_of_a_host_that_was_let_go_are_the_collectors_again():
    engine, _ = big_pool()
    engine.accept(HostReport("ep1", Link.LIVE))
    logs(engine, "ep1", "StartLog", "10:00:30 slot1_1: Changing state: Owner -> Claimed")
    assert ("slot1_1", "Claimed", None) in slots_of(engine, "ep1")
    engine.accept(HostReport("ep1", Link.LISTED))
    assert slots_of(engine, "ep1") == [("slot1", "Unclaimed", None)]


def test_a_slot_is_not_said_to_await_a_claim_that_we_could_not_have_seen():
    engine, _ = big_pool()
    address = "<192.0.2.21:9618?alias=ep1>"
    logs(engine, "cm", "NegotiatorLog", f"10:00:30       Matched 1.0 alice@pool <192.0.2.11:9618> preempting none {address} slot1@ep1")  # fmt: skip
    assert slots_of(engine, "ep1") == [("slot1", "Unclaimed", None)]
    engine.accept(HostReport("ep1", Link.LIVE))
    assert slots_of(engine, "ep1") == [("slot1", "Unclaimed", "matched, awaiting claim")]
