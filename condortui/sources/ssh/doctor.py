"""Walks a host through each step of being read, and says what to change at the one that fails."""

from collections.abc import Iterator
from typing import NamedTuple

from condortui.model.words import counted, listed, one_line
from condortui.sources.folder import Span
from condortui.sources.follower import is_log_name
from condortui.sources.ssh.connection import STEPS, SshError
from condortui.sources.ssh.fleet import Fleet
from condortui.sources.ssh.session import Session
from condortui.sources.ssh.sftp import FolderError
from condortui.sources.targets import Target


class Check(NamedTuple):
    step: str
    passed: bool
    detail: str = ""
    advice: str = ""


def examine(fleet: Fleet, target: Target, most_skew: float) -> tuple[list[Check], list[str]]:
    """The checks, and the pool's hosts if this one was to list them."""
    try:
        session = fleet.connect(target)
    except SshError as error:
        passed = [Check(step, True) for step in STEPS[: STEPS.index(error.step)]]
        return [*passed, Check(error.step, False, str(error), error.advice)], []
    notes = {"host key": one_line(" ".join(session.connection.notes))}
    checks = [Check(step, True, notes.get(step, "")) for step in STEPS[:4]]
    hosts = session.questions.pool_hosts() if target.discover else []
    try:
        checks += _read(session, most_skew)
    except FolderError as error:
        advice = f"Name the right folder as {target.host}:/path, or give this login read access."
        checks.append(Check("log folder", False, one_line(f"{session.log_dir}: {error}"), advice))
    except OSError as error:
        failure = session.connection.explain(error)
        checks.append(Check("log folder", False, str(failure), failure.advice))
    finally:
        fleet.sessions.close(session.connection)
    if hosts is None:
        checks.append(
            Check(
                "discover", False, "condor_status -master failed", "Name the central manager, and check its collector."
            )
        )
    return checks, hosts or []


def _read(session: Session, most_skew: float) -> Iterator[Check]:
    folder = one_line(session.log_dir)
    logs = sorted(filter(is_log_name, session.folder.listing()))
    if not logs:
        advice = "Name the right folder as HOST:/path. With LOG_TO_SYSLOG there are no files to read."
        yield Check("log folder", False, f"no HTCondor logs in {folder}", advice)
        return
    yield Check("log folder", True, folder)
    replies = session.folder.read([Span(name, 0, 1) for name in logs])
    if closed := [one_line(name) for name, reply in zip(logs, replies, strict=True) if isinstance(reply, OSError)]:
        advice = "Add this login to the group that owns them, or set `sudo = true` for this host."
        yield Check("readable files", False, f"cannot read {listed(closed)}", advice)
    else:
        yield Check("readable files", True, counted(len(logs), "log"))
    zone, skew = session.basics.zone, session.basics.skew
    if skew is None:
        yield Check("clock", True, "no shell to ask: the zone will be inferred, or give --timezone")
    else:
        advice = "Check time synchronisation with `timedatectl`, there and here." * (abs(skew) > most_skew)
        yield Check("clock", not advice, f"{zone}, {skew:+.0f} s from this machine", advice)
