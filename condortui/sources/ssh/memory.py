"""The file in which we remember, from one run to the next, the hosts that a collector has listed."""

import hashlib
import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_state_path

from condortui.sources.saved.bundled_replies import instant
from condortui.sources.targets import is_safe_host

_VERSION = 1
_LONGEST_NAME = 100
_DIGEST_LENGTH = 8


class Remembered(NamedTuple):
    """Both times are by our clock."""

    last_listed: float
    last_heard: float  # When the collector last had an update from it. Its ads expire a fixed time after that.
    withdrew: bool = False
    is_manager: bool = False
    is_access_point: bool = False


class DamagedMemory(Exception):
    """The message says what is wrong with the file."""


def memory_file(manager: str, ssh_config: str | None) -> Path:
    """Two SSH config files may give one name to two managers, so each has a file of its own."""
    identity = f"{manager}\n{os.path.abspath(ssh_config) if ssh_config else ''}"
    digest = hashlib.sha256(os.fsencode(identity)).hexdigest()[:_DIGEST_LENGTH]
    return user_state_path("condortui") / "hosts" / f"{manager[:_LONGEST_NAME]}-{digest}.json"


def load(path: Path) -> dict[str, Remembered]:
    try:
        saved = json.loads(path.read_bytes())
        if saved["format_version"] != _VERSION:
            raise DamagedMemory("another release of condortui wrote it")
        return {name: _remembered(name, host) for name, host in saved["hosts"].items()}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise DamagedMemory(error.strerror) from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise DamagedMemory("it is damaged") from None


def save(path: Path, hosts: Mapping[str, Remembered]) -> None:
    """Another run that reads the file meanwhile sees the old one or the new, never half of one."""
    saved = {"format_version": _VERSION, "hosts": {name: host._asdict() for name, host in sorted(hosts.items())}}
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(handle, "w", encoding="utf-8") as file:
            json.dump(saved, file, indent=1)
            file.flush()
            os.fsync(handle)
        os.replace(temporary, path)
    except BaseException:
        os.unlink(temporary)
        raise


def _remembered(name: str, host: dict[str, Any]) -> Remembered:
    if not is_safe_host(name):  # We are going to connect to it.
        raise ValueError(name)
    return Remembered(
        last_listed=instant(host["last_listed"]),
        last_heard=instant(host["last_heard"]),
        withdrew=bool(host["withdrew"]),
        is_manager=bool(host.get("is_manager")),  # An older file lacks these two.
        is_access_point=bool(host.get("is_access_point")),
    )
