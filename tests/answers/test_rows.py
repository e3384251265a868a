"""A job's owner chooses its strings, and must not be able to hide the queue or add to it."""

import random

import pytest

from condortui.answers.rows import printed_rows, rows
from condortui.model.answer import Question, Reply
from tests.replies import table

COLUMNS = ("ClusterId", "Args", "HoldReason", "Owner")


def read(output, columns=COLUMNS):
    return list(rows(Reply("ap1", Question.QUEUE, "condor_q", 0.0, output, columns=columns)))


def assert_is_read_whole(args, reason):
    ads = [{"ClusterId": 1, "Args": args, "HoldReason": reason, "Owner": "alice"}, {"ClusterId": 2, "Owner": "bob"}]
    first, second = read(table(COLUMNS, ads))
    assert (first.text("Args").split(), first.text("HoldReason").split()) == (args.split(), reason.split())
    assert (first.text("Owner"), second.text("Owner")) == ("alice", "bob")


@pytest.mark.parametrize(
    "text",
    ["one\ttwo", "\tone\n\ttwo", "one\n\ntwo\n", 'say "x"\tmore', "stars ***\tmore", r"C:\new\table\\x", "ends\\"],
)
def test_a_string_is_one_value_whatever_it_holds(text):
    assert_is_read_whole(text, "plain")
    assert_is_read_whole("plain", text)


def test_a_string_that_looks_like_more_rows_adds_no_job():
    assert_is_read_whole("ends\\", 'x\tundefined\n9\tundefined\t"forged"\ty')


def test_any_strings_are_read_as_they_were_written():
    chance = random.Random(3)
    pieces = [*'"\\\t\n 7', "***", "#...", "undefined"]
    for _ in range(2000):
        assert_is_read_whole(*("".join(chance.choices(pieces, k=6)) for _ in range(2)))


@pytest.mark.parametrize("start", ["\t", "\n"])
def test_a_string_may_end_in_a_backslash_before_one_that_starts_with_a_separator(start):
    assert_is_read_whole("C:\\data\\", f"{start}Traceback")


def test_a_string_with_very_many_possible_ends_is_read():
    assert_is_read_whole('x"\t' * 20_000, "plain")


def test_a_mask_may_take_the_closing_quote():
    first, second = read('1\t"a\nb=***\t"<c>#...\t"alice"\n2\tundefined\tundefined\t"bob"\n')
    assert (first.text("Args"), first.text("HoldReason"), second.text("Owner")) == ("a b=***", "<c>#...", "bob")


def test_an_expression_reads_as_in_the_long_form_of_its_ad():
    (row,) = read(r'"regexp(\"a\\.b\\"c\",Machine)"', ("Requirements",))
    assert row.expression("Requirements") == r'regexp("a\.b\"c",Machine)'


def test_splitting_loses_nothing():
    chance = random.Random(4)
    for _ in range(2000):
        output = "".join(chance.choices([*'"\\\t\n7', "***"], k=20))
        assert "\n".join("\t".join(values) for values in printed_rows(output, 3)) == output
