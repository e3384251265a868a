import random

import pytest

from condortui.model.intake import HostReport, Link, Listed
from condortui.views.events.filters import Filter
from condortui.views.slots.board import Board
from condortui.views.slots.filtered_board import FilteredBoard
from condortui.views.steps import filtered, finish, in_order, mapped
from tests import replies as said
from tests.big_pool import big_pool, execute_hosts


def result_and_pauses(steps):
    pauses = 0
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value, pauses
        pauses += 1


@pytest.mark.parametrize(("length", "pauses"), [(0, 0), (10, 0), (11, 1), (35, 3)])
def test_only_a_long_list_pauses(length, pauses):
    assert result_and_pauses(mapped(str, range(length), 10)) == ([str(n) for n in range(length)], pauses)
    assert result_and_pauses(filtered(bool, range(length), 10)) == (list(range(1, length)), pauses)


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("length", [0, 1, 500, 501, 1700])
def test_sorting_in_steps_keeps_ties_as_sorted_does(length, reverse):
    rng = random.Random(length)
    items = [(rng.randrange(20), position) for position in range(length)]
    result, _ = result_and_pauses(in_order(items, lambda item: item[0], reverse))
    assert result == sorted(items, key=lambda item: item[0], reverse=reverse)


def test_the_filtered_board_follows_the_filter_and_the_board():
    engine, _ = big_pool(hosts=12)
    board = Board(engine.pool)
    through = FilteredBoard(board)

    def hosts(wanted):
        board.update(engine.now)
        finish(through.updating(wanted))
        assert [row.host for row in through.rows] == list(through.by_host)
        return list(through.by_host)

    ones = Filter("host:ep1*")
    assert hosts(ones) == ["ep1", "ep10", "ep11", "ep12"]
    assert hosts(Filter("host:ep2")) == ["ep2"]
    assert hosts(Filter("")) == execute_hosts(1, 12)
    engine.accept(said.collector("cm", "10:01:00", *(said.slot_ad(name, "10:01:00") for name in execute_hosts(1, 13))))
    engine.accept(Listed(tuple(HostReport(name, Link.LISTED, discovered=True) for name in execute_hosts(1, 13))))
    engine.settle()
    assert hosts(ones) == ["ep1", "ep10", "ep11", "ep12", "ep13"]
