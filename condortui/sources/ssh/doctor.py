"""Walks a host through each step of being read, and says what to change at the one that fails."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from condortui.answers.reading import has_timed_out, is_missing
from condortui.model.answer import Answer, Question
from condortui.model.condor.ads import AdType, PoolAds
from condortui.model.condor.host_config import HostConfig
from condortui.model.intake import Chunk, HostReport, Link
from condortui.model.words import counted, listed, one_line
from condortui.sources.coverage import covered
from condortui.sources.follow.folder import Folder, Span
from condortui.sources.follow.follower import Follower, is_log_name
from condortui.sources.ssh.asking.asker import NotAsked
from condortui.sources.ssh.asking.questions import Basics
from condortui.sources.ssh.discovery import MANAGER_ADS, central_hosts
from condortui.sources.ssh.fleet import Fleet
from condortui.sources.ssh.places import GatheredFolder
from condortui.sources.ssh.session import Session
from condortui.sources.ssh.transport.connection import STEPS, Check, ConnectionStep, SshError, wrong_folder_advice
from condortui.sources.ssh.transport.sftp import FolderError
from condortui.sources.targets import Target
from condortui.sources.unexpected import ADVICE, note_bug

__all__ = ["Check", "Examination", "examine"]

_SAMPLE_SIZE = 256 * 1024  # Bytes of each host.


class Examination(NamedTuple):
    checks: list[Check]
    pool_hosts: list[str]  # Empty unless this host was asked for the pool's hosts.
    full_name: str | None = None
    sample: tuple[HostReport | Chunk, ...] = ()  # The end of each log, to find out whether it is understood.
    central_hosts: tuple[str, ...] = ()  # Of `pool_hosts`, those that are followed even in a big pool.


def examine(fleet: Fleet, target: Target, most_skew: float) -> Examination:
    try:
        return _examine(fleet, target, most_skew)
    except Exception as error:  # The other hosts can still be checked.
        return Examination([Check(ConnectionStep.CONDORTUI, False, note_bug(error), ADVICE)], [])


def _examine(fleet: Fleet, target: Target, most_skew: float) -> Examination:
    try:
        session = fleet.connect(target)
    except SshError as error:
        passed = [Check(step, True) for step in STEPS[: STEPS.index(error.step)]]
        return Examination([*passed, Check(error.step, False, str(error), error.advice)], [])
    checks = [
        Check(ConnectionStep.RESOLVE, True),
        Check(ConnectionStep.CONNECT, True),
        Check(ConnectionStep.HOST_KEY, True, one_line(" ".join(session.connection.notes))),
        Check(ConnectionStep.LOGIN, True),
    ]
    answers: list[Answer[Any]] = []
    sample: tuple[HostReport | Chunk, ...] = ()
    asker = fleet.asker(target, answers.append)
    try:
        asker.ask_the_host(session)
        asker.ask_its_daemons(session)
        checks += _check_logs(session, asker.config, target, most_skew)
        sample = _sample(session, asker.config, target)
    except FolderError as error:
        detail = one_line(f"{session.log_dir}: {error}")
        checks.append(Check(ConnectionStep.LOG_FOLDER, False, detail, wrong_folder_advice(target.host)))
    except OSError as error:
        failure = session.connection.explain(error)
        checks.append(Check(ConnectionStep.LOG_FOLDER, False, str(failure), failure.advice))
    finally:
        fleet.sessions.close(session.connection)
    checks += _check_answers(answers, asker.why_not_asked(session), target)
    full_name = asker.config.value("FULL_HOSTNAME") if asker.config else None
    ads = _collectors_ads(answers) if target.discover else None
    if ads is None:
        return Examination(checks, [], full_name, sample)
    central = central_hosts(ads.machines_with(*MANAGER_ADS), ads.machines_with(AdType.SCHEDD))
    return Examination(checks, sorted(ads.machines()), full_name, sample, tuple(central))


def _sample(session: Session, config: HostConfig | None, target: Target) -> tuple[HostReport | Chunk, ...]:
    folder = GatheredFolder(session.log_dir, session.folder, session.folder.beside)
    folder.use(config)
    follower = Follower(target.name, folder, _SAMPLE_SIZE)
    chunks = list(follower.poll())
    setting = config.get("DEBUG_TIME_FORMAT") if config else None
    report = HostReport(target.name, Link.LIVE, time_format=setting.value if setting and setting.file else None)
    return covered(report, session.log_dir, follower.logs, follower.not_read), *chunks


def _collectors_ads(answers: list[Answer[Any]]) -> PoolAds | None:
    return next((answer.value for answer in answers if answer.reply.question is Question.COLLECTOR), None)


def _check_answers(answers: list[Answer[Any]], not_asked: NotAsked | None, target: Target) -> Iterator[Check]:
    if checked := [answer.reply.question.subject for answer in answers if not answer.failure]:
        yield Check(ConnectionStep.QUESTIONS, True, f"checked {listed(checked, most=len(checked))}")
    if not_asked:
        yield Check(ConnectionStep.QUESTIONS, True, f"its daemons are not asked: {not_asked}")
    for answer in answers:
        question = answer.reply.question
        detail = f"could not check {question.subject}: {answer.failure}"
        if answer.failure and target.discover and question is Question.COLLECTOR:
            advice = "Give --discover the name of the central manager, and check that its collector is running."
            yield Check(ConnectionStep.DISCOVER, False, detail, advice)
        elif answer.failure:
            yield Check(ConnectionStep.QUESTIONS, False, detail, _advice_for(answer))
        elif isinstance(answer.value, HostConfig) and (fault := answer.value.fault):
            detail = f"the config does not parse: {fault.place}"
            yield Check(
                ConnectionStep.QUESTIONS, False, detail, "Correct that line. HTCondor's tools do not run until then."
            )


def _advice_for(answer: Answer[Any]) -> str:
    reply = answer.reply
    program, _, _ = reply.command.partition(" ")
    if is_missing(reply):
        return (
            f"Put {program} on the PATH that a command run through ssh gets, "
            "or set `ask_daemons = false` in the config file."
        )
    if has_timed_out(reply):
        hung = f", and check that the {reply.question.daemon} is not hung" if reply.question.daemon else ""
        return f"Raise --timeout{hung}."
    return f"Run `{reply.command}` on that host as the same user, to see all that it says."


def _check_logs(session: Session, config: HostConfig | None, target: Target, most_skew: float) -> Iterator[Check]:
    folder = one_line(session.log_dir)
    gathered = GatheredFolder(session.log_dir, session.folder, session.folder.beside)
    gathered.use(config)
    logs = sorted(filter(is_log_name, gathered.listing()))
    for reason in dict.fromkeys(gathered.unlistable.values()):
        yield Check(
            ConnectionStep.LOG_FOLDER,
            False,
            one_line(reason),
            "The config puts a log there. Give your user read access.",
        )
    if not logs:
        advice = f"Give the log folder as {target.host}:/path. If LOG_TO_SYSLOG is set, HTCondor writes no log files."
        yield Check(ConnectionStep.LOG_FOLDER, False, f"no HTCondor logs in {folder}", advice)
        return
    yield Check(ConnectionStep.LOG_FOLDER, True, folder)
    yield _check_readable(gathered, logs)
    yield _check_clock(session.basics, most_skew)


def _check_readable(folder: Folder, logs: list[str]) -> Check:
    replies = folder.read([Span(name, offset=0, length=1) for name in logs])
    unreadable = [one_line(name) for name, reply in zip(logs, replies, strict=True) if isinstance(reply, OSError)]
    if not unreadable:
        return Check(ConnectionStep.READABLE_FILES, True, counted(len(logs), "log"))
    advice = "Add your user to the group that owns these files, or set `sudo = true` for this host in the config file."
    return Check(ConnectionStep.READABLE_FILES, False, f"cannot read {listed(unreadable)}", advice)


def _check_clock(basics: Basics, most_skew: float) -> Check:
    if basics.skew is None:
        detail = "not checked: cannot run `date` there. The time zone comes from the logs, or from --timezone"
        return Check(ConnectionStep.CLOCK, True, detail)
    detail = f"{basics.zone}, {_describe_skew(basics.skew)}"
    if abs(basics.skew) > most_skew:
        advice = "Run `timedatectl` on that host and on this machine, to see which clock is not synchronised."
        return Check(ConnectionStep.CLOCK, False, detail, advice)
    return Check(ConnectionStep.CLOCK, True, detail)


def _describe_skew(skew: float) -> str:
    if skew > 0:
        return f"{skew:.0f} s ahead of this machine"
    if skew < 0:
        return f"{-skew:.0f} s behind this machine"
    return "same time as this machine"
