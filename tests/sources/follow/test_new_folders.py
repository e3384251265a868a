"""Subfolders that appear while a folder is followed."""

import shutil
from contextlib import closing, contextmanager

import pytest

from condortui.engine import Engine
from condortui.model.settings import Settings
from condortui.sources.follow import local
from condortui.sources.plan import Plan, start
from tests.helpers import as_json, pump, snapshot

NEW_SLOT = "12/25/26 13:00:00 slot9: Changing state: Owner -> Unclaimed\n"


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(local, "_FULL_POLL_EVERY", 0.05)


@contextmanager
def following(folder, *hosts):
    with closing(start(Plan(paths=[folder]), Settings(), follow=True)) as hub:
        engine = Engine(hub, Settings())
        wait_for(engine, *hosts)
        yield engine


def wait_for(engine, *hosts):
    pump(engine, lambda: {name for name, host in engine.pool.hosts.items() if host.status == "ok"} == set(hosts))
    engine.settle()


def wait_for_slot(engine, host):
    pump(engine, lambda: any(s["host"] == host and s["name"] == "slot9" for s in as_json(engine)["slots"]))


def append(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(text)


def test_a_host_that_appears_later_is_read_and_followed(tidy, tmp_path):
    whole = snapshot(tidy)
    (tidy / "ep2").rename(tmp_path / "ep2")
    with following(tidy, "ap1", "cm") as engine:
        (tmp_path / "ep2").rename(tidy / "ep2")
        wait_for(engine, "ap1", "cm", "ep2")
        told = as_json(engine)
        assert (told["findings"], told["jobs"]) == (whole["findings"], whole["jobs"])
        append(tidy / "ep2/StartLog", NEW_SLOT)
        wait_for_slot(engine, "ep2")


@pytest.mark.parametrize("folder", ["ep7", "ep7/var/log/condor"])
@pytest.mark.parametrize("made_early", [False, True])
def test_a_second_host_gets_its_own_name(tidy, folder, made_early):
    shutil.rmtree(tidy / "ap1")
    shutil.rmtree(tidy / "cm")
    if made_early:
        (tidy / "ep7").mkdir()
    with following(tidy, "ep2") as engine:
        append(tidy / folder / "StartLog", NEW_SLOT)
        wait_for(engine, "ep2", "ep7")
        wait_for_slot(engine, "ep7")


def test_a_new_folder_of_a_known_host_is_followed_as_that_host(tidy):
    with following(tidy, "ap1", "cm", "ep2") as engine:
        append(tidy / "cm/log/StartLog", NEW_SLOT)
        wait_for_slot(engine, "cm")
        assert set(engine.pool.hosts) == {"ap1", "cm", "ep2"}


def test_a_link_or_a_copy_that_appears_later_is_not_read_again(tidy, tmp_path):
    with following(tidy, "ap1", "cm", "ep2") as engine:
        before = engine.characters
        (tidy / "current").symlink_to("ep2")
        (tidy / "ep2/StartLog.old").symlink_to("StartLog")
        shutil.copytree(tidy / "ep2", tmp_path / "saved").rename(tidy / "ep2/saved")
        (note,) = pump(engine, lambda: engine.pool.hosts["ep2"].report.notes)
        assert "ep2/saved/StartLog" in note
        append(tidy / "ep7/StartLog", NEW_SLOT)
        wait_for(engine, "ap1", "cm", "ep2", "ep7")
        assert engine.characters == before + len(NEW_SLOT)
