import random

import pytest

from condortui.model.intake import Chunk
from condortui.parse.logs import Parsers
from tests.helpers import NOW
from tests.parse.reading import CHANGE, events_in, parse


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
    daemon_logs = sorted(recorded("incident").glob("*/S[thc]*Log*"))
    assert {"SchedLog", "ShadowLog", "StartLog"} <= {path.name for path in daemon_logs}
    events_compared = 0
    for path in [*daemon_logs, recorded("incident") / "ap1/job.log", recorded("verbose") / "ap1/EventLog"]:
        lines, parsers, events = path.read_text().splitlines(keepends=True), Parsers(everything=everything), []
        whole = parse("".join(lines), path.name, everything=everything)
        while lines:
            size = rng.choice((1, 1, 2, 3, 40))
            piece, lines = "".join(lines[:size]), lines[size:]
            events += events_in(Chunk("h", path.name, piece, NOW, caught_up=not lines, final=not lines), parsers)
        assert digest(events) == digest(whole), path
        events_compared += len(whole)
    assert events_compared > 100


@pytest.mark.parametrize("log", ["ap1/SchedLog", "ap1/ShadowLog", "ep2/StartLog"])
def test_a_glance_misses_no_event(recorded, log):
    def digest(events):
        return [(event.stamp, event.kind, event.text) for event in events]

    path = recorded("healthy") / log
    text = path.read_text()
    meant = [event for event in parse(text, path.name, everything=True) if event.kind != "other"]
    assert digest(parse(text, path.name)) == digest(meant) != []
