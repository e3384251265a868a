from condortui.model.intake import Older
from condortui.sources.hub import Hub


def test_sources_start_at_the_first_take():
    hub, began = Hub("", "live"), []
    hub.start("ep1", lambda: (began.append(True), hub.put(Older("ep1", "StartLog", "a"))))
    assert not began
    assert not hub.finished()
    assert hub.take(5) == Older("ep1", "StartLog", "a")


def test_giving_way_delays_deliveries_and_loses_none():
    hub, sent = Hub("", "live"), [Older("ep1", "StartLog", text) for text in "abc"]
    hub.give_way(0.05)
    hub.start("ep1", lambda: [hub.put(delivery) for delivery in sent])
    assert [hub.take(5) for _ in sent] == sent
