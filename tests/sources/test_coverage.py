"""A main log that was not read, or not to its end, never leaves the check OK."""

import bz2
import gzip
import lzma
import shutil
from contextlib import closing

import pytest

from condortui.engine import Engine
from condortui.model.intake import HostReport, Link
from condortui.model.settings import Settings
from condortui.sources.coverage import covered
from condortui.sources.plan import Plan, start
from tests.helpers import numbered, pump, run, snapshot

LINE = "12/25/26 10:00:00 slot1: Changing state: Owner -> Unclaimed\n"
FATAL = '12/25/26 10:00:00 ERROR "Out of luck" at line 12 in file startd.cpp\n'


def folder(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def check(*args):
    result = run("snapshot", "--check", *args)
    return result.exit_code, result.stdout


@pytest.mark.parametrize("name", ["StartLog.gz", "StartLog.old.gz", "ep1-StartLog.txt.gz"])
@pytest.mark.parametrize(("first_line", "status"), [(FATAL, 2), (LINE, 3)])
def test_a_packed_log_that_was_cut_short_is_read_as_far_as_it_goes(tmp_path, name, first_line, status):
    cut = gzip.compress((first_line + numbered(0, 300)).encode())[:-20]
    logs = folder(tmp_path, {f"ep1/{name}": cut, "ep1/MasterLog": numbered(0, 1)})
    told_status, line = check(logs)
    assert told_status == status and name in line and "damaged" in line
    assert check(logs / "ep1" / name)[0] == status


@pytest.mark.parametrize(("ending", "pack"), [("bz2", bz2.compress), ("xz", lzma.compress)])
def test_other_packings_that_were_cut_short_are_called_damaged(tmp_path, ending, pack):
    files = {f"ep1/StartLog.{ending}": pack(numbered(0, 300).encode())[:-40], "ep1/MasterLog": LINE}
    status, line = check(folder(tmp_path, files))
    assert status == 3 and "damaged" in line


@pytest.mark.parametrize("file", ["StarterLog.slot1_1", "StartLog.old", "ScheddLog", "EventLog.1"])
def test_every_file_of_a_main_log_counts(file):
    report = covered(HostReport("ep1", Link.LIVE), "/log", ["MasterLog"], {file: "Permission denied"})
    assert report.error == f"cannot read {file} in /log: Permission denied"


@pytest.mark.parametrize("file", ["KernelTuning.log", "CredMonOAuthLog", "XferStatsLog", "MatchLog", "kern.log"])
def test_a_lesser_log_that_is_unreadable_is_only_listed(file):
    report = covered(HostReport("ep1", Link.LIVE), "/log", ["MasterLog", file], {file: "Permission denied"})
    assert (report.error, list(report.unreadable)) == (None, [file])


@pytest.mark.parametrize("name", ["StartLog", "ep1-StartLog.txt"])
@pytest.mark.parametrize(
    ("content", "cause"), [((LINE * 3).replace("\n", "\r").encode(), "CR"), (LINE.encode("utf-16"), "UTF-16")]
)
def test_text_that_was_saved_in_another_way_gets_a_message_that_names_it(tmp_path, name, content, cause):
    status, line = check(folder(tmp_path, {f"ep1/{name}": content, "ep1/MasterLog": LINE}))
    assert status == 3 and cause in line


def test_a_followed_log_with_cr_line_ends_is_named_until_it_is_replaced(tmp_path):
    folder(tmp_path, {"ep1/StartLog": (LINE * 3).replace("\n", "\r"), "ep1/MasterLog": LINE})
    with closing(start(Plan(paths=[tmp_path]), Settings(), follow=True)) as hub:
        engine = Engine(hub, Settings())
        host = engine.pool.host("ep1")
        pump(engine, lambda: host.report.link is Link.LIVE)
        assert "CR" in host.report.error
        (tmp_path / "ep1/StartLog").write_text(LINE)
        pump(engine, lambda: host.status == "ok")


@pytest.mark.parametrize("form", ["folder", "gztar", "zip"])
@pytest.mark.parametrize("inside", ["", "log/"])
def test_an_empty_folder_beside_other_hosts_is_a_host_that_was_not_read(tmp_path, form, inside):
    files = {f"ep1/{inside}StartLog": LINE, f"ep3/{inside}.StartLog.x8Kq2a": LINE, "notes/todo.txt": "Call Ann\n"}
    source = folder(tmp_path / "pool", files)
    for empty in ("ep2", "lost+found", ".snapshot", "ep1/spool", "tmp"):
        (source / empty).mkdir()
    if form != "folder":
        source = shutil.make_archive(tmp_path / "copy", form, tmp_path, "pool")
    hosts = snapshot(source)["hosts"]
    assert {host["name"]: host["status"] for host in hosts} == {"ep1": "ok", "ep2": "failed", "ep3": "failed"}
    status, line = check(source)
    assert status == 3 and "no HTCondor logs in" in line


@pytest.mark.parametrize("file", ["StartLog", "log/StartLog", "run1/diamond.dag.dagman.out"])
def test_an_empty_folder_that_stands_beside_no_host_is_nothing(tmp_path, file):
    (folder(tmp_path, {file: LINE}) / "execute").mkdir()
    assert check(tmp_path)[0] == 0


def test_an_empty_host_folder_is_not_seen_when_following(tmp_path):
    (folder(tmp_path, {"ep1/StartLog": LINE}) / "ep2").mkdir()
    with closing(start(Plan(paths=[tmp_path]), Settings(), follow=True)) as hub:
        engine = Engine(hub, Settings())
        pump(engine, lambda: engine.pool.host("ep1").report.link is Link.LIVE)
    assert {name: host.status for name, host in engine.pool.hosts.items()} == {"ep1": "ok", "ep2": "failed"}


def test_a_single_file_is_not_said_to_be_in_itself(tmp_path):
    log = folder(tmp_path, {"StartLog": (LINE * 3).replace("\n", "\r")}) / "StartLog"
    assert "cannot read StartLog: its lines end in CR" in check(log)[1]
