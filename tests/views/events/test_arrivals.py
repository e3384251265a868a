"""The feed and the histogram keep up with a growing store."""

from math import inf

import pytest

from condortui.views.events.feed import PAGE, Feed
from condortui.views.events.filters import Filter
from condortui.views.events.histogram import Histogram
from condortui.views.events.scopes import EventScope
from condortui.views.times import ALWAYS
from tests.helpers import engine_of
from tests.samples import DENIAL
from tests.views.logs import changes, say

AMPLE_TIME = 60


def slots(feed):
    feed.update(AMPLE_TIME)
    return [row.event.slot for row in feed.rows]


def test_the_store_tells_what_arrived_or_that_it_was_too_much():
    engine = engine_of({"ep1/StartLog": changes(0, 3)})
    store = engine.pool.store
    bookmark = store.added
    assert store.arrivals_since(bookmark) == []
    say(engine, changes(3, 5))
    assert [event.slot for event, _ in store.arrivals_since(bookmark)] == ["slot5", "slot4"]
    say(engine, f"11:00:00 {DENIAL}x\n" * store.recent.maxlen)
    assert store.arrivals_since(bookmark) is None


def test_the_feed_adds_what_arrives_and_passes_its_filter():
    engine = engine_of({"ep1/StartLog": changes(0, 2)})
    feed = Feed(engine.pool, EventScope(), Filter("!slot:slot3"), ALWAYS, main_only=False)
    assert slots(feed) == ["slot1", "slot2"]
    say(engine, changes(2, 4))
    assert slots(feed) == ["slot1", "slot2", "slot4"]


def test_the_feed_reads_further_back_on_request():
    feed = Feed(engine_of({"ep1/StartLog": changes(0, 1000)}).pool, EventScope(), Filter(), ALWAYS, main_only=False)
    assert slots(feed) == [f"slot{n + 1}" for n in range(1000 - PAGE, 1000)]
    feed.reach_back()
    assert slots(feed) == [f"slot{n + 1}" for n in range(1000 - 2 * PAGE, 1000)]


def test_the_feed_finds_the_nearest_match_in_each_direction():
    engine = engine_of({"ep1/StartLog": changes(0, 2000)})
    feed = Feed(engine.pool, EventScope(), Filter(), ALWAYS, main_only=False)
    wanted = Filter("slot:slot10,slot20,slot900,slot1500")
    feed.update(AMPLE_TIME)
    start = feed.rows[-1].time - 1950
    assert feed.seek(wanted.admits, start, forward=False).slot == "slot20"
    assert feed.seek(wanted.admits, start, forward=True).slot == "slot900"


@pytest.mark.parametrize("denials", [3, 5000])
def test_the_histogram_counts_each_event_once(denials):
    engine = engine_of({"ep1/StartLog": changes(0, 2000)})
    histogram = Histogram(engine.pool)
    histogram.update(AMPLE_TIME)
    say(engine, f"11:00:00 {DENIAL}x\n" * denials)
    for _ in range(2):
        histogram.update(AMPLE_TIME)
    bars = histogram.bars(10, -inf, engine.now)
    assert sum(bar.events for bar in bars) == 2000 + denials
    assert [bar.errors for bar in bars] == [0] * 9 + [denials]


def test_a_held_feed_counts_what_arrives_and_shows_it_on_resuming():
    engine = engine_of({"ep1/StartLog": changes(0, 1)})
    feed = Feed(engine.pool, EventScope(), Filter(), ALWAYS, main_only=False)
    feed.update(AMPLE_TIME)
    feed.hold()
    say(engine, changes(1, 3))
    assert slots(feed) == ["slot1"]
    assert feed.waiting == 2
    feed.resume()
    assert slots(feed) == ["slot1", "slot2", "slot3"]
