"""A line that is in both MatchLog and NegotiatorLog counts once, and one that is in MatchLog alone is not lost."""

from contextlib import closing

import pytest

from condortui.engine import Engine
from condortui.model.intake import Chunk
from condortui.model.logs.kinds import Kind
from condortui.model.settings import Settings
from condortui.sources.plan import Plan, start
from tests.helpers import NOW, dated, engine_of, pump, read


def rejections(*minutes):
    line = "10:0{}:01       Rejected 8.0 carol@pool.test <192.0.2.11:9618>: no match found"
    return dated("\n".join(map(line.format, minutes)))


CYCLE = dated("10:00:00 ---------- Started Negotiation Cycle ----------")
LOGS = {"MatchLog": rejections(0, 1, 2, 3), "NegotiatorLog": CYCLE + rejections(0, 1)}
EACH_ONCE = ["NegotiatorLog", "NegotiatorLog", "MatchLog", "MatchLog"]


def files_of_rejections(engine):
    events = [event for host in engine.pool.hosts.values() for event, _ in host.entries if event.kind is Kind.REJECTED]
    return [event.log.file for event in sorted(events, key=lambda event: event.stamp)]


@pytest.fixture
def folder(tmp_path):
    for name, text in LOGS.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_saved(folder):
    assert files_of_rejections(read(folder)) == EACH_ONCE


def test_pasted(tmp_path):
    (tmp_path / "mail.txt").write_text("".join(f"Here is the {name}:\n\n{text}\n" for name, text in LOGS.items()))
    assert files_of_rejections(read(tmp_path / "mail.txt")) == EACH_ONCE


def test_followed(folder):
    with closing(start(Plan(paths=[folder]), Settings(), follow=True)) as hub:
        engine = Engine(hub, Settings())
        pump(engine, lambda: len(files_of_rejections(engine)) >= len(EACH_ONCE))
        assert files_of_rejections(engine) == EACH_ONCE


def test_a_copy_that_comes_late_is_dropped_too():
    engine = engine_of({"cm/MatchLog": rejections(0)})
    engine.accept(Chunk("cm", "NegotiatorLog", rejections(0, 1), NOW))
    engine.settle()
    assert files_of_rejections(engine) == ["MatchLog", "NegotiatorLog"]
