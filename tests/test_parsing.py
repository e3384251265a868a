import random
from calendar import timegm

import pytest

from condortui.model.event import LOCAL, REPEATED, UTC
from condortui.model.intake import Chunk
from condortui.parse.logs import Parsers
from tests.helpers import NOW

CHANGE = "slot1: Changing state: Owner -> Unclaimed"


def parse(text, file="StartLog", written=NOW, **options):
    return Parsers(**options).events(Chunk("h", file, text, written, final=True))


def face(*parts):
    return timegm((*parts, 0, 0, 0))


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


def test_a_site_time_format():
    (event,) = parse(f"Fri Dec 25 01:02:03 PM 2026{CHANGE}\n", time_format="%a %b %d %I:%M:%S %p %Y")
    assert event.stamp == face(2026, 12, 25, 13, 2, 3)


def test_no_year_across_new_year():
    events = parse(f"12/31 23:59:58 {CHANGE}\n1/1 00:00:02 {CHANGE}\n", written=face(2027, 1, 1, 8, 0, 0))
    assert [event.stamp for event in events] == [face(2026, 12, 31, 23, 59, 58), face(2027, 1, 1, 0, 0, 2)]


def test_29_february_finds_a_leap_year():
    assert parse(f"2/29 12:00:00 {CHANGE}\n")[0].stamp == face(2024, 2, 29, 12, 0, 0)


def test_an_impossible_date_is_no_event():
    assert parse(f"13/45/26 25:61:00 {CHANGE}\n") == []


def test_the_repeated_hour_is_marked_but_a_shadows_small_step_back_is_not():
    times = ("01:59:58", "01:59:55", "01:00:01", "01:30:00", "02:00:00")
    events = parse("".join(f"11/01/26 {time} {CHANGE}\n" for time in times))
    assert [event.basis for event in events] == [LOCAL, LOCAL, REPEATED, REPEATED, LOCAL]


def test_a_fatal_error_of_several_lines_is_one_event():
    (event,) = parse(
        '12/25/26 10:00:00 ERROR "first "quoted"\nsecond" at line 7 in file C:\\x.cpp\n12/25/26 10:00:01 other\n'
    )
    assert event.reason == 'first "quoted" second'


def test_a_stack_dump_is_its_own_record_with_its_own_time():
    text = f"12/25/26 10:00:00 {CHANGE}\nCaught signal 11: si_code=1\nStack dump for process 9 at timestamp 1798199883 (1 frames)\nlib.so(x)[0x1]\n"
    change, crash = parse(text)
    assert "\n" not in change.text
    assert (crash.stamp, crash.pid, crash.fields["signal"], crash.text.count("\n")) == (1798199883, "9", "11", 2)


def test_everything_keeps_every_line(recorded):
    text = (recorded("daemon-crash") / "ap1/SchedLog").read_text()
    assert "".join(f"{event.text}\n" for event in parse(text, "SchedLog", everything=True)) == text


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("everything", [False, True])
def test_any_cutting_gives_the_same_events(recorded, seed, everything):
    def digest(events):
        return [(event.stamp, event.seq, event.kind, event.text, event.job, event.slot) for event in events]

    rng = random.Random(seed)
    for path in [
        *recorded("incident").glob("*/S[thc]*Log*"),
        recorded("incident") / "ap1/job.log",
        recorded("verbose") / "ap1/EventLog",
    ]:
        lines, parsers, events = path.read_text().splitlines(keepends=True), Parsers(everything=everything), []
        whole = parse("".join(lines), path.name, everything=everything)
        while lines:
            size = rng.choice((1, 1, 2, 3, 40))
            piece, lines = "".join(lines[:size]), lines[size:]
            events += parsers.events(Chunk("h", path.name, piece, NOW, caught_up=not lines, final=not lines))
        assert digest(events) == digest(whole), path
