import threading
from contextlib import closing

import pytest

from condortui.model.intake import Link, Older
from condortui.sources.hub import Hub
from tests.helpers import until

SENT = [Older("ep1", "StartLog", text) for text in "abc"]
PATIENCE = 60  # It only stops a broken test from hanging.


@pytest.fixture
def hub():
    with closing(Hub("", "live")) as hub:
        yield hub


def test_sources_start_at_the_first_take(hub):
    def source():
        hub.put_all(SENT)
        hub.closing.wait()

    hub.start("held source", source)
    assert "held source" not in [thread.name for thread in threading.enumerate()]
    assert not hub.finished()
    assert hub.take(PATIENCE) == SENT[0]


def test_giving_way_holds_a_source_and_loses_nothing(hub, monkeypatch):
    pauses = []
    time_is_up = threading.Event()

    def pause_until_told(seconds):
        pauses.append(seconds)
        time_is_up.wait(PATIENCE)

    monkeypatch.setattr(hub, "pause", pause_until_told)
    hub.give_way(3600)
    hub.start("ep1", lambda: hub.put_all(SENT))
    delivered = []

    def is_held_or_has_delivered():
        if delivery := hub.take(0):
            delivered.append(delivery)
        return pauses or delivered

    until(is_held_or_has_delivered)
    assert delivered == [] and hub.take(0) is None
    time_is_up.set()
    assert [hub.take(PATIENCE) for _ in SENT] == SENT


def test_a_bug_in_a_source_is_reported_as_a_failed_host(hub):
    hub.start("ep1", lambda: 1 / 0)
    report = hub.take(PATIENCE)
    assert (report.host, report.link) == ("ep1", Link.FAILED) and "ZeroDivisionError" in report.error
    until(hub.finished)
