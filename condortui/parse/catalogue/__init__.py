"""Every message that means something, by the daemon that writes it. Where two fit, the earlier wins.

Each entry in `model/logs/registry.py` names the module here whose `MESSAGES` are its own.
"""

import re
from functools import cache
from importlib import import_module

from condortui.model.logs.event import Message
from condortui.model.logs.log_type import Format, Lifetime, LogType
from condortui.model.logs.registry import LOG_TYPES, log_type_of
from condortui.parse.catalogue import common, transfer
from condortui.parse.catalogue.notices import notices_of

# The start of a pattern, as far as it is plain text: ordinary or escaped characters that no quantifier follows.
_PLAIN_START = re.compile(r"(?:(?:[^\\.^$*+?{}\[\]|()]|\\\W)(?![*+?{]))*")
# A group at the start of a pattern, such as `(?:this|that)`, that is not optional and holds no other group.
_CHOICE = re.compile(r"\(\?(?::|P<\w+>)(?P<choices>(?:[^\\()]|\\.)*)\)(?![*?])")
_ESCAPED = re.compile(r"\\(?P<character>.)")


def _listed(log_type: LogType) -> tuple[Message, ...]:
    """The registry gives the module by name, because `model` may not import `parse`."""
    if log_type.catalogue is None:
        return ()
    messages: tuple[Message, ...] = import_module(f"{__name__}.{log_type.catalogue}").MESSAGES
    return messages


def _own(log_type: LogType) -> tuple[Message, ...]:
    return tuple(message for message in _listed(log_type) if not message.first_only)


def _first_only(log_type: LogType) -> tuple[Message, ...]:
    own = tuple(message for message in _listed(log_type) if message.first_only)
    if log_type.lifetime is Lifetime.PER_JOB:
        return (common.VERSION, common.ADDRESS, *own)
    return own


OWN: dict[str, tuple[Message, ...]] = {log_type.daemon: _own(log_type) for log_type in LOG_TYPES if _own(log_type)}
"""The messages that only this daemon writes."""

FIRST_ONLY: dict[str, tuple[Message, ...]] = {
    log_type.daemon: _first_only(log_type) for log_type in LOG_TYPES if _first_only(log_type)
}
"""Shadows and starters repeat these for every job. One of each per log is enough."""


@cache
def messages_of(daemon: str) -> tuple[Message, ...]:
    """What may follow a line header in this daemon's log."""
    log_type = log_type_of(daemon)
    messages = _own(log_type)
    if log_type.format is not Format.DAEMON_LOG:
        return messages
    if log_type.transfers_files:
        messages += transfer.MESSAGES
    if log_type.lifetime is not Lifetime.PER_JOB:
        messages += common.LIFE
    # A notice that does not start with plain words is found only if its line has an error word.
    return messages + tuple(notice for notice in notices_of(daemon) if all(leads(notice))) + common.FAULTS


@cache
def leads(message: Message) -> tuple[str, ...]:
    """The plain words that the message starts with, which is all that the scanner looks for.

    So a pattern must start with plain words, or with a `(?:choice|of them)`.
    """
    choice = _CHOICE.match(message.pattern)
    starts = choice["choices"].split("|") if choice else [message.pattern]
    return tuple(_plain_start(start) for start in starts)


def _plain_start(pattern: str) -> str:
    found = _PLAIN_START.match(pattern)
    return _ESCAPED.sub(r"\g<character>", found.group()) if found else ""


@cache
def regex(message: Message) -> re.Pattern[str]:
    """Compiled on first use, because a run meets few of the messages."""
    return re.compile(message.pattern)
