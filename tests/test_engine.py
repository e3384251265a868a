"""When the engine reviews. Its clock is ours, so nothing here is timed."""

from types import SimpleNamespace

import pytest

from condortui import engine as engine_module
from condortui.engine import Engine
from condortui.model.intake import Chunk, HostReport, Link
from condortui.model.settings import Settings
from condortui.sources.hub import Hub
from tests import replies
from tests.helpers import NOW, dated
from tests.samples import DENIAL


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=100.0)
    monkeypatch.setattr(engine_module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def reviewed_engine(hosts, clock):
    engine = Engine(Hub("", "live"), Settings())
    for number in range(hosts):
        engine.accept(HostReport(f"ep{number}", Link.LIVE))
    engine.advance(1)
    assert engine.is_settled
    clock.now += 0.5
    return engine


@pytest.mark.parametrize(("hosts", "waits"), [(6, False), (50, True)])
def test_a_list_of_processes_waits_a_moment_only_among_many_hosts(hosts, waits, clock):
    engine = reviewed_engine(hosts, clock)
    engine.accept(replies.processes("ep1", "10:00:00", "master"))
    engine.advance(1)
    assert engine.is_settled is not waits
    clock.now += 4
    engine.advance(1)
    assert engine.is_settled


def test_a_log_line_does_not_wait_with_the_lists(clock):
    engine = reviewed_engine(50, clock)
    engine.accept(replies.processes("ep1", "10:00:00", "master"))
    engine.accept(Chunk("ep2", "StartLog", dated(f"10:00:00 {DENIAL}x"), NOW, final=True))
    engine.advance(1)
    assert engine.is_settled
