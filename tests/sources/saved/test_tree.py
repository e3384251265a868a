"""Each real file is read once, whatever links lead to it."""

from contextlib import closing

import pytest

from condortui.engine import Engine
from condortui.model.settings import Settings
from condortui.sources.plan import Plan, start
from tests.helpers import as_json, pump, snapshot
from tests.sources.helpers import HOSTS, essence


def seen(told):
    return essence(told), [(host["name"], host["status"]) for host in told["hosts"]]


def followed(folder):
    with closing(start(Plan(paths=[folder]), Settings(), follow=True)) as hub:
        engine = Engine(hub, Settings())
        pump(engine, lambda: engine.pool.hosts and all(host.status == "ok" for host in engine.pool.hosts.values()))
        engine.settle()
    return seen(as_json(engine)), engine.characters


@pytest.mark.parametrize(
    "links",
    [
        {"log": "."},
        {"ep2/log": "."},
        {"ep2/a": ".", "ep2/b": ".", "ep2/c": ".."},
        {"current": "ep2"},
        {"up": ".."},
        {"ep2/StartLog.old": "StartLog"},
        {"ep2/latest.log": "StartLog"},
        {"ap1/StartLog": "../ep2/StartLog"},
        {"ep2/loop": "loop"},
    ],
    ids=str,
)
def test_links_change_nothing(tidy, links):
    (tidy.parent / "StartLog").write_text("12/25/26 10:00:00 slot9: Changing state: Owner -> Unclaimed\n")
    before = seen(snapshot(tidy)), followed(tidy)
    for name, target in links.items():
        (tidy / name).symlink_to(target)
    assert seen(snapshot(tidy)) == before[0]
    assert followed(tidy) == before[1]


def test_a_hard_link_is_read_once(tidy):
    before = seen(snapshot(tidy)), followed(tidy)
    (tidy / "ep2/StartLog.old").hardlink_to(tidy / "ep2/StartLog")
    assert (seen(snapshot(tidy)), followed(tidy)) == before


def test_links_that_are_the_only_way_in_are_followed(tidy, tmp_path):
    before = seen(snapshot(tidy))
    (tidy / "ep2").symlink_to((tidy / "ep2").rename(tmp_path / "mounted"))
    (tidy / "ap1/SchedLog").symlink_to((tidy / "ap1/SchedLog").rename(tidy / "ap1/data"))
    assert seen(snapshot(tidy)) == before


def test_a_log_that_links_to_nothing_is_reported(tidy):
    (tidy / "ep2/MasterLog").symlink_to("/no/such/file")
    assert "MasterLog" in snapshot(tidy)["hosts"][2]["unreadable"]
    with closing(start(Plan(paths=[tidy]), Settings(), follow=True)) as hub:
        engine = Engine(hub, Settings())
        pump(engine, lambda: "MasterLog" in engine.pool.host("ep2").report.unreadable)


def test_a_folder_that_is_named_twice_is_read_once(tidy, tmp_path):
    (tmp_path / "again").symlink_to(tidy)
    told = snapshot(tidy, tmp_path / "again")
    assert seen(told) == seen(snapshot(tidy))
    assert len(told["hosts"]) == len(HOSTS)
