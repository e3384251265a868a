"""Walks a host through each step of being read, and says what to change at the one that fails."""

from collections.abc import Iterator
from typing import NamedTuple

from condortui.model.words import counted, listed, one_line
from condortui.sources.folder import Span
from condortui.sources.follower import is_log_name
from condortui.sources.ssh.connection import STEPS, Check, SshError, Step, wrong_folder_advice
from condortui.sources.ssh.fleet import Fleet
from condortui.sources.ssh.questions import Basics
from condortui.sources.ssh.session import Session
from condortui.sources.ssh.sftp import FolderError
from condortui.sources.targets import Target

__all__ = ["Check", "Examination", "examine"]


class Examination(NamedTuple):
    checks: list[Check]
    pool_hosts: list[str]  # Empty unless this host was asked for the pool's hosts.


def examine(fleet: Fleet, target: Target, most_skew: float) -> Examination:
    try:
        session = fleet.connect(target)
    except SshError as error:
        passed = [Check(step, True) for step in STEPS[: STEPS.index(error.step)]]
        return Examination([*passed, Check(error.step, False, str(error), error.advice)], [])
    checks = [
        Check(Step.RESOLVE, True),
        Check(Step.CONNECT, True),
        Check(Step.HOST_KEY, True, one_line(" ".join(session.connection.notes))),
        Check(Step.LOGIN, True),
    ]
    hosts = session.questions.pool_hosts() if target.discover else []
    try:
        checks += _check_logs(session, target, most_skew)
    except FolderError as error:
        detail = one_line(f"{session.log_dir}: {error}")
        checks.append(Check(Step.LOG_FOLDER, False, detail, wrong_folder_advice(target.host)))
    except OSError as error:
        failure = session.connection.explain(error)
        checks.append(Check(Step.LOG_FOLDER, False, str(failure), failure.advice))
    finally:
        fleet.sessions.close(session.connection)
    if hosts is None:
        advice = "Give --discover the name of the central manager, and check that its collector is running."
        checks.append(Check(Step.DISCOVER, False, "condor_status -master failed", advice))
    return Examination(checks, hosts or [])


def _check_logs(session: Session, target: Target, most_skew: float) -> Iterator[Check]:
    folder = one_line(session.log_dir)
    logs = sorted(filter(is_log_name, session.folder.listing()))
    if not logs:
        advice = f"Give the log folder as {target.host}:/path. If LOG_TO_SYSLOG is set, HTCondor writes no log files."
        yield Check(Step.LOG_FOLDER, False, f"no HTCondor logs in {folder}", advice)
        return
    yield Check(Step.LOG_FOLDER, True, folder)
    yield _check_readable(session, logs)
    yield _check_clock(session.basics, most_skew)


def _check_readable(session: Session, logs: list[str]) -> Check:
    replies = session.folder.read([Span(name, offset=0, length=1) for name in logs])
    unreadable = [one_line(name) for name, reply in zip(logs, replies, strict=True) if isinstance(reply, OSError)]
    if not unreadable:
        return Check(Step.READABLE_FILES, True, counted(len(logs), "log"))
    advice = "Add your user to the group that owns these files, or set `sudo = true` for this host in the config file."
    return Check(Step.READABLE_FILES, False, f"cannot read {listed(unreadable)}", advice)


def _check_clock(basics: Basics, most_skew: float) -> Check:
    if basics.skew is None:
        detail = "not checked: cannot run `date` there. The time zone comes from the logs, or from --timezone"
        return Check(Step.CLOCK, True, detail)
    detail = f"{basics.zone}, {_describe_skew(basics.skew)}"
    if abs(basics.skew) > most_skew:
        advice = "Run `timedatectl` on that host and on this machine, to see which clock is not synchronised."
        return Check(Step.CLOCK, False, detail, advice)
    return Check(Step.CLOCK, True, detail)


def _describe_skew(skew: float) -> str:
    if skew > 0:
        return f"{skew:.0f} s ahead of this machine"
    if skew < 0:
        return f"{-skew:.0f} s behind this machine"
    return "same time as this machine"
