"""The follower, with its cursors and its handling of rotation."""

import errno
import random
from contextlib import suppress
from itertools import count

import pytest

from condortui.model.intake import GAP_MARK
from condortui.sources.follow.cursor import HEAD_SIZE, MARK_SIZE, Cursor
from condortui.sources.follow.folder import Stat
from condortui.sources.follow.follower import Follower
from condortui.sources.saved import limits
from tests.helpers import numbered


class Disk:
    """A folder whose clock never ticks, and whose writer may act between any two of our requests."""

    def __init__(self, **files):
        self.files = {name.replace("_", "."): text.encode() for name, text in files.items()}
        self.meanwhile = lambda: None
        self.closed = set()
        self.rotations = 0

    def listing(self):
        self.meanwhile()
        return {name: Stat(len(data), 0) for name, data in self.files.items()}

    def read(self, spans):
        return [self._read(*span) for span in spans]

    def _read(self, name, offset, length):
        self.meanwhile()
        if name in self.closed:
            return OSError(errno.EACCES, "Permission denied")
        if name not in self.files:
            return OSError(errno.ENOENT, "No such file or directory")
        return self.files[name][offset : offset + length]

    def write(self, text, name="StartLog"):
        self.files[name] = self.files.get(name, b"") + text.encode()

    def rotate(self, style="old"):
        self.rotations += 1
        ending = "old" if style == "old" else f"20261225T{self.rotations:06}"
        self.files[f"StartLog.{ending}"] = self.files.pop("StartLog", b"")


def polled(follower):
    return "".join(chunk.text for chunk in follower.poll())


@pytest.mark.parametrize("style", ["old", "timestamped"])
@pytest.mark.parametrize("seed", range(60))
def test_no_schedule_of_writes_rotations_and_dropped_connections_loses_or_repeats_a_line(seed, style):
    rng, disk, got = random.Random(seed), Disk(), []
    follower, text, at, may_rotate = Follower("h", disk), numbered(0, 200), 0, True

    def act():
        nonlocal at, may_rotate
        if (roll := rng.random()) < 0.5:
            end = at + rng.choice((1, 7, 45, 300))
            if rng.random() < 0.5:  # Write up to the end of a line.
                end = text.index("\n", min(end, len(text) - 1)) + 1
            disk.write(text[at:end])
            at = min(end, len(text))
        elif roll < 0.65 and disk.files.get("StartLog", b"").endswith(b"\n") and (may_rotate or style != "old"):
            disk.rotate(style)
            may_rotate = False  # A second rotation would overwrite lines that nobody could have read.
        elif roll > 0.97:
            raise ConnectionError

    while at < len(text):
        disk.meanwhile = act
        with suppress(ConnectionError):
            for chunk in follower.poll():
                got.append(chunk.text)
        if rng.random() < 0.4:
            disk.meanwhile = lambda: None
            got.append(polled(follower))
            may_rotate = b"\n" in disk.files.get("StartLog", b"")
    disk.meanwhile = lambda: None
    assert "".join(got) + polled(follower) == text


def test_it_starts_with_rotated_files_and_leaves_out_what_is_no_log():
    disk = Disk(
        StartLog=numbered(2, 4),
        StartLog_old=numbered(0, 2),
        NegotiatorLog="",
        ProcLog="x\n",
        core="x\n",
    )
    disk.files |= {"startd_history": b"x\n", ".startd_claim_id.slot1": b"x\n"}
    assert polled(Follower("h", disk)) == numbered(0, 4)


def test_a_log_that_appears_later_is_read_whole():
    disk = Disk(StartLog=numbered(0, 50))
    follower = Follower("h", disk, backfill=100)
    polled(follower)
    disk.write(numbered(0, 50), "StarterLog.slot1_7")
    assert polled(follower) == numbered(0, 50)


def test_a_change_that_the_listing_does_not_show_is_still_read():
    disk = Disk(StartLog=numbered(10, 20))
    follower = Follower("h", disk)
    polled(follower)
    disk.files["StartLog"] = numbered(20, 30).encode()  # The same size, within the same second.
    assert polled(follower).endswith(numbered(20, 30))


def test_the_unfinished_last_line_of_a_rotated_file_is_kept():
    disk = Disk(StartLog=numbered(0, 3) + "cut short")
    follower = Follower("h", disk)
    assert polled(follower) == numbered(0, 3)
    disk.rotate()
    disk.write(numbered(3, 5))
    assert polled(follower) == f"cut short\n{numbered(3, 5)}"


def test_a_finished_file_is_not_read_again_after_truncation():
    disk = Disk(StartLog_old=numbered(0, 9), StartLog=numbered(9, 19))
    follower = Follower("h", disk)
    polled(follower)
    disk.files["StartLog"] = numbered(30, 32).encode()
    assert polled(follower) == f"{GAP_MARK}it was truncated or replaced\n{numbered(30, 32)}"


@pytest.mark.parametrize("moment", range(8))
def test_a_rotation_between_any_two_requests_of_a_search_is_not_taken_for_a_gap(moment):
    disk = Disk(StartLog_old=numbered(0, 5), StartLog=numbered(5, 10))
    follower = Follower("h", disk)
    polled(follower)
    disk.closed.add("StartLog")  # A failed read makes the follower search for its file again.
    disk.write(numbered(10, 15))
    assert polled(follower) == ""
    disk.closed.clear()
    requests = count()

    def rotate_once():
        if next(requests) == moment:
            disk.rotate()
            disk.write(numbered(15, 20))

    disk.meanwhile = rotate_once
    assert polled(follower) + polled(follower) + polled(follower) == numbered(10, 20)


def test_a_cursor_learns_more_of_its_files_start_as_the_file_grows():
    data = numbered(0, 80).encode()
    cursor = Cursor("StartLog", head=numbered(0, 1).encode())
    cursor.move(data, len(data))
    assert (cursor.head, cursor.tail) == (data[:HEAD_SIZE], data[-MARK_SIZE:])


def test_truncation_shows_a_gap():
    disk = Disk(StartLog=numbered(0, 9))
    follower = Follower("h", disk)
    polled(follower)
    disk.files["StartLog"] = numbered(20, 22).encode()
    assert polled(follower) == f"{GAP_MARK}it was truncated or replaced\n{numbered(20, 22)}"


def test_two_rotations_show_a_gap_and_keep_what_is_left():
    disk = Disk(StartLog=numbered(0, 9))
    follower = Follower("h", disk)
    polled(follower)
    for start_at in (20, 30):
        disk.rotate()
        disk.write(numbered(start_at, start_at + 10))
    assert polled(follower) == f"{GAP_MARK}it rotated more than once between two reads\n{numbered(20, 40)}"


def test_backfill_starts_at_a_whole_line_and_older_lines_can_be_fetched():
    disk = Disk(StartLog_old=numbered(0, 9000), StartLog=numbered(9000, 18000))
    follower = Follower("h", disk, backfill=1000)
    text = polled(follower)
    assert 900 < len(text) <= 1000 and follower.partial == {"StartLog"}
    while older := follower.older("StartLog"):
        text = older + text
    assert text == numbered(0, 18000)


def test_an_endless_line_is_skipped_with_a_gap():
    disk = Disk(StartLog=numbered(0, 9) + "x" * 3 * limits.LINE + "\n" + numbered(9, 12))
    assert (
        polled(Follower("h", disk))
        == f"{numbered(0, 9)}{GAP_MARK}a line was longer than 1,048,576 bytes\n{numbered(9, 12)}"
    )


def test_an_unreadable_log_is_named_and_read_once_it_opens():
    disk = Disk(StartLog=numbered(0, 3), MasterLog=numbered(5, 6))
    disk.closed.add("StartLog")
    follower = Follower("h", disk)
    assert polled(follower) == numbered(5, 6)
    assert follower.unreadable == {"StartLog": "Permission denied"}
    disk.closed.clear()
    assert (polled(follower), follower.unreadable) == (numbered(0, 3), {})


def test_logs_that_were_deleted_long_ago_are_forgotten_and_a_recent_one_is_not_read_twice():
    disk = Disk()
    follower = Follower("ep1", disk)
    for number in range(400):
        disk.files = {f"StarterLog.{number}.0": b"a line\n"}
        assert "".join(chunk.text for chunk in follower.poll()) == "a line\n"
    assert len(follower._logs) < 110
    disk.files["StarterLog.390.0"] = b"a line\nand another\n"
    assert "".join(chunk.text for chunk in follower.poll()) == "and another\n"
