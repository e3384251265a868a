"""HTCondor writes the global event log's header again just before it rotates the file."""

import json
import random
import re
from itertools import count, pairwise

import pytest

from condortui.model.intake import GAP_MARK, Chunk
from condortui.sources.follow.folder import LocalFolder
from condortui.sources.follow.follower import Follower
from condortui.sources.saved.layout import lay_out
from condortui.sources.saved.members import in_folder
from condortui.sources.saved.saved import read_hosts
from tests.helpers import snapshot
from tests.sources.follow.test_follower import Disk, polled

CREATED = 1798588897  # 2026-12-30 00:01:37 UTC


def header(sequence, time="00:01:37", size=0, form="text"):
    is_lost = form != "text" and size  # HTCondor cannot read back a header in JSON, and makes up another.
    own_id = "id= sequence=0" if is_lost else f"id=0.55.{CREATED}.304363.{sequence} sequence={sequence}"
    info = (
        f"Global JobLog: ctime={CREATED + 200 if is_lost else CREATED} {own_id} "
        f"size={size} events=0 offset=0 event_off=0 max_rotation=1 creator_name=<>"
    ).ljust(256)
    if form == "text":
        return f"008 (-01.-01.-01) 12/30 {time} {info}\n...\n"
    ad = {"EventTime": f"2026-12-30T{time}", "EventTypeNumber": 8, "MyType": "GenericEvent", "Info": info}
    return json.dumps(ad, indent=4) + "\n"


def started(cluster, time="00:01:40"):
    return f"001 ({cluster:03}.000.000) 12/30 {time} Job executing on host: <192.0.2.22:9618?alias=ep2>\n...\n"


def clusters(text):
    return [int(cluster) for cluster in re.findall(r"^001 \((\d+)", text, re.MULTILINE)]


class Writer:
    """Takes HTCondor's steps one at a time, so that a reader can come between any two."""

    def __init__(self, files, kept, form="text"):
        self.files, self.form, self.events, self.sequence = files, form, 0, 1
        self.names = ["EventLog", *(["EventLog.old"] if kept == 1 else [f"EventLog.{n + 1}" for n in range(kept)])]
        files["EventLog"] = header(1, form=form).encode()

    def write(self):
        """No two files come to the same size, since the disk's clock stands still and a listing must show a change."""
        self.events += 1
        self.files["EventLog"] += started(self.events).replace("\n", " " * self.sequence + "\n", 1).encode()

    def rotation(self):
        self.write()
        again = header(self.sequence, "00:04:54", len(self.files["EventLog"]), self.form).encode()
        self.files["EventLog"] = again + self.files["EventLog"][len(again) :]
        yield
        for name, older in reversed(list(pairwise(self.names))):
            if name in self.files:
                self.files[older] = self.files.pop(name)
                yield
        self.sequence += 1
        self.files["EventLog"] = header(self.sequence, form=self.form).encode()
        yield


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize("kept", [1, 3])
def test_no_schedule_of_writes_and_rotations_loses_or_repeats_an_event(kept, form):
    for seed in range(70):
        assert_read_once(random.Random(seed), kept, form)


def assert_read_once(rng, kept, form):
    disk, got = Disk(), []
    writer, follower, files_begun = Writer(disk.files, kept, form), Follower("ap1", disk), 0

    def steps():
        while True:
            for _ in range(rng.choice((0, 1, 2, 15))):
                writer.write()
            yield
            would_delete_unread_events = writer.sequence - files_begun >= kept
            if not would_delete_unread_events and rng.random() < 0.5:
                yield from writer.rotation()

    acts = steps()
    for _ in range(8):
        disk.meanwhile = lambda: rng.random() < 0.4 and next(acts)
        got.append(polled(follower))
        for _ in range(rng.randrange(6)):
            next(acts)
        disk.meanwhile = lambda: None
        got.append(polled(follower) + polled(follower))
        files_begun = "".join(got).count("Global JobLog")
    text = "".join(got)
    assert (clusters(text), GAP_MARK in text) == (list(range(1, writer.events + 1)), False)


def rotate_on_disk(folder, kept):
    names = ["EventLog", *(["EventLog.old"] if kept == 1 else [f"EventLog.{n + 1}" for n in range(kept)])]
    sequence = int(re.search(r"sequence=(\d+)", (folder / "EventLog").read_text())[1])
    with (folder / "EventLog").open("r+") as file:
        file.write(header(sequence, "00:04:54", size=100178))
    for name, older in reversed(list(pairwise(names))):
        if (folder / name).exists():
            (folder / name).replace(folder / older)
    (folder / "EventLog").write_text(header(sequence + 1) + started(sequence + 1))


@pytest.mark.parametrize("kept", [1, 3])
def test_a_followed_folder_gives_each_event_once_and_its_older_lines_too(tmp_path, kept):
    (tmp_path / "EventLog").write_text(header(1) + started(900) * 20 + started(1))
    follower = Follower("ap1", LocalFolder(tmp_path), backfill=len(started(1)))
    text = polled(follower)
    for rotation in range(5):
        rotate_on_disk(tmp_path, kept)
        text += polled(follower)
        if rotation == 0:
            assert clusters(follower.older("EventLog")) == [900] * 20
    assert clusters(text) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("kept", "moment", "read"), [(1, 0, [4]), (1, 1, [3, 4]), (3, 0, [2, 3, 4]), (3, 2, [1, 2, 3, 4])]
)
def test_a_snapshot_that_races_a_rotation_reads_the_files_that_it_listed(tmp_path, kept, moment, read):
    (tmp_path / "EventLog").write_text(header(1) + started(1))
    for _ in range(3):
        rotate_on_disk(tmp_path, kept)
    (host,) = lay_out(in_folder(tmp_path), "ap1", named=True)
    turns = count()

    def members():
        for member in host.members:
            if next(turns) == moment:
                rotate_on_disk(tmp_path, kept)
            yield member

    chunks = [chunk for chunk in read_hosts([host], members(), "") if isinstance(chunk, Chunk)]
    assert clusters("".join(chunk.text for chunk in chunks)) == read


@pytest.mark.parametrize("rotated_at", ["00:04:54", "00:31:37"])
def test_a_rewritten_header_is_understood_and_says_nothing_of_the_time_or_the_zone(tmp_path, rotated_at):
    (tmp_path / "EventLog").write_text(header(1, rotated_at, size=100178) + started(1))
    (tmp_path / "SchedLog").write_text("12/30/26 00:01:00 Got SIGHUP.  Re-reading config files.\n")
    told = snapshot(tmp_path)
    (host,), (job,) = told["hosts"], told["jobs"]
    assert (host["lines_not_understood"], host["utc_offset_seconds"]) == (0, 0)
    assert job["runs"][0]["start"] == "2026-12-30T00:01:40+00:00"
