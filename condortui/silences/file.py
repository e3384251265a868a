"""The one file that holds every pool's silences. A console and the command line may change it at the same time."""

import fcntl
import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from platformdirs import user_state_path

from condortui.atomic import write_atomically
from condortui.model.intake import InputError
from condortui.model.logs.kinds import Severity
from condortui.model.silence import Silence
from condortui.model.words import one_line
from condortui.silences.values import names, text

_VERSION = 2
_LONGEST_LOCK_WAIT = 10.0  # Seconds.
_LOCK_POLL = 0.02
_LAST_YEAR = 9000  # A later time cannot be shown in every zone.


class SilenceFile:
    """Every method raises `InputError` if the file cannot be used. One that cannot be read is never replaced."""

    def __init__(self) -> None:
        self.path = user_state_path("condortui") / "silences.json"

    def load(self, now: float) -> list[Silence]:
        """Those that have not ended."""
        try:
            saved = json.loads(self.path.read_bytes())
            if saved["format_version"] > _VERSION:
                raise self._error("read", "a later release of condortui wrote it")
            if saved["format_version"] not in (1, _VERSION) or not isinstance(saved["silences"], list):
                raise ValueError(saved)
            silences = [_silence(entry) for entry in saved["silences"]]
            if saved["format_version"] == 1:
                silences = [replace(silence, former_id=silence.id) for silence in silences]
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise self._error("read", error.strerror) from None
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
            raise self._error("read", "it is damaged; repair it or delete it") from None
        return [silence for silence in silences if silence.until > now]

    def add(self, new: Silence, now: float) -> None:
        """It takes the place of an earlier silence of the same problem."""

        def with_the_new(silences: list[Silence]) -> list[Silence]:
            return [*(old for old in silences if not old.is_about(new.id, new.pool, new.hosts)), new]

        self.change(with_the_new, now)

    def remove(self, is_unwanted: Callable[[Silence], bool], now: float) -> list[Silence]:
        """Returns those that it removed."""
        before = self.change(lambda silences: [one for one in silences if not is_unwanted(one)], now)
        return [silence for silence in before if is_unwanted(silence)]

    def change(self, changed: Callable[[list[Silence]], list[Silence]], now: float) -> list[Silence]:
        """Reads and writes under one lock, so that no other writer's change is lost. Returns what was there before."""
        try:
            with self._locked():
                before = self.load(now)
                after = changed(before)
                if after != before:
                    saved = {"format_version": _VERSION, "silences": [_entry(silence) for silence in after]}
                    write_atomically(self.path, f"{json.dumps(saved, indent=1)}\n".encode())
        except OSError as error:
            raise self._error("write", error.strerror) from None
        return before

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """The lock is on a file of its own, because each write replaces ours. It ends when that file is closed."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        deadline = time.monotonic() + _LONGEST_LOCK_WAIT
        with self.path.with_suffix(".lock").open("a") as lock:
            while not _took_lock(lock.fileno()):
                if time.monotonic() > deadline:
                    raise self._error("write", "another condortui keeps it locked")
                time.sleep(_LOCK_POLL)
            yield

    def _error(self, verb: str, why: str | None) -> InputError:
        return InputError(one_line(f"cannot {verb} {self.path}: {why}"))


def _took_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _silence(entry: dict[str, Any]) -> Silence:
    until = datetime.fromisoformat(entry["until"])
    if until.tzinfo is None or until.year > _LAST_YEAR:
        raise ValueError(until)
    return Silence(
        id=text(entry["id"]),
        until=until.timestamp(),
        reason=text(entry["reason"]),
        pool=None if entry["pool"] is None else text(entry["pool"]),
        hosts=None if entry["hosts"] is None else names(entry["hosts"]),
        summary=text(entry["summary"]),
        central_manager=text(entry.get("central_manager") or "") or None,
        severity=None if entry.get("severity") is None else Severity(entry["severity"]),
        former_id=text(entry.get("former_id") or "") or None,
    )


def _entry(silence: Silence) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "id": silence.id,
        "until": datetime.fromtimestamp(silence.until, UTC).isoformat(),
        "reason": silence.reason,
        "pool": silence.pool,
        "hosts": silence.hosts,
        "summary": silence.summary,
        "severity": silence.severity,
    }
    if silence.central_manager:
        entry["central_manager"] = silence.central_manager
    if silence.former_id:
        entry["former_id"] = silence.former_id
    return entry
