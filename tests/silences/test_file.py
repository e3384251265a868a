import fcntl
import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from condortui.model.intake import InputError
from condortui.model.logs.kinds import Severity
from condortui.model.silence import Silence
from condortui.silences.file import SilenceFile
from tests.helpers import NOW

KNOWN = Silence(
    "f0000000a", NOW + 60, "ticket 7", "prod", ("ep2", "ap1"), "ep2 refuses claims", severity=Severity.ERROR
)
ENTRY = {
    "id": "f0000000a",
    "until": "2026-12-25T13:07:40+00:00",
    "reason": "ticket 7",
    "pool": "prod",
    "hosts": ["ep2", "ap1"],
    "summary": "ep2 refuses claims",
    "severity": "error",
}


@pytest.fixture
def file():
    file = SilenceFile()
    file.path.parent.mkdir(parents=True)
    return file


def saved(version=2, **fields):
    return json.dumps({"format_version": version, "silences": [ENTRY | fields]})


def test_the_format_is_what_the_manual_says(file):
    file.add(KNOWN, NOW)
    assert json.loads(file.path.read_text()) == json.loads(saved())
    assert file.load(NOW) == [KNOWN]


def test_a_silence_that_has_ended_is_dropped(file):
    file.add(KNOWN, NOW)
    assert file.load(NOW + 60) == []
    file.add(Silence("f0000000b", NOW + 120, "other"), NOW + 60)
    assert KNOWN.id not in file.path.read_text()


def test_only_a_silence_of_the_same_problem_is_replaced(file):
    file.add(KNOWN, NOW)
    file.add(Silence(KNOWN.id, NOW + 9, "another pool", "test", KNOWN.hosts), NOW)
    file.add(Silence(KNOWN.id, NOW + 9, "other hosts", "prod", ("ep9",)), NOW)
    file.add(Silence(KNOWN.id, NOW + 9, "it spread", "prod", ("ep2", "ap1", "ap2")), NOW)
    assert [silence.reason for silence in file.load(NOW)] == ["another pool", "other hosts", "it spread"]


def test_writers_at_the_same_time_lose_nothing(file):
    ids = [f"f{number:08x}" for number in range(24)]
    with ThreadPoolExecutor(4) as writers:
        list(writers.map(lambda id: SilenceFile().add(Silence(id, NOW + 9, "x"), NOW), ids))
    assert sorted(silence.id for silence in file.load(NOW)) == ids


def test_a_lock_that_is_kept_is_an_error(file, monkeypatch):
    monkeypatch.setattr("condortui.silences.file._LONGEST_LOCK_WAIT", 0)
    with file.path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with pytest.raises(InputError, match="keeps it locked"):
            file.add(KNOWN, NOW)


def test_a_write_that_fails_leaves_the_old_file(file, monkeypatch):
    def no_space(_):
        raise OSError(28, "No space left on device")

    file.add(KNOWN, NOW)
    monkeypatch.setattr(os, "fsync", no_space)
    with pytest.raises(InputError, match="No space left"):
        file.add(Silence("f0000000b", NOW + 9, "x"), NOW)
    assert file.load(NOW) == [KNOWN]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "damaged"),
        (saved()[:-9], "damaged"),
        ("[]", "damaged"),
        pytest.param("[" * 100_000, "damaged", id="deep"),
        ('{"format_version": 1, "silences": {}}', "damaged"),
        (saved(until="soon"), "damaged"),
        (saved(until="2026-12-25T13:07:40"), "damaged"),
        (saved(until="9999-12-31T23:59:59-12:00"), "damaged"),
        (saved(hosts="ep2"), "damaged"),
        (saved(reason=7), "damaged"),
        (saved(version=3), "a later release"),
    ],
)
def test_a_file_that_cannot_be_read_is_never_overwritten(file, text, words):
    file.path.write_text(text)
    for use in (lambda: file.load(NOW), lambda: file.add(KNOWN, NOW), lambda: file.remove(bool, NOW)):
        with pytest.raises(InputError, match=words):
            use()
    assert file.path.read_text() == text


def test_text_from_the_file_cannot_drive_a_terminal(file):
    file.path.write_text(saved(reason="a\x1b[2J\nb"))
    assert file.load(NOW)[0].reason == "a␛[2J␊b"
