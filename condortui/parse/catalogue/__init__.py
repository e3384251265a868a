"""Every message that means something, by the daemon that writes it. Where two fit, the earlier wins."""

import re
from functools import cache

from condortui.model.event import CENSUS, EVENT_LOG, KERNEL, Message
from condortui.parse.catalogue import (
    census,
    collector,
    common,
    eventlog,
    kernel,
    master,
    negotiator,
    schedd,
    shadow,
    startd,
    starter,
    transfer,
)

OWN: dict[str, tuple[Message, ...]] = {
    "master": master.MESSAGES,
    "collector": collector.MESSAGES,
    "negotiator": negotiator.MESSAGES,
    "schedd": schedd.MESSAGES,
    "shadow": shadow.MESSAGES,
    "startd": startd.MESSAGES,
    "starter": starter.MESSAGES,
    EVENT_LOG: eventlog.MESSAGES,
    KERNEL: kernel.MESSAGES,
    CENSUS: census.MESSAGES,
}

FIRST_ONLY: dict[str, tuple[Message, ...]] = {
    "shadow": (common.VERSION, common.ADDRESS),
    "starter": (common.VERSION, common.ADDRESS, starter.SUBMIT_HOST),
}
"""Shadows and starters repeat these for every job. One of each per log is enough."""

_LITERAL = re.compile(r"(?:(?:[^\\.^$*+?{}\[\]|()]|\\\W)(?![*+?{]))*")
_CHOICE = re.compile(r"\(\?(?::|P<\w+>)((?:[^\\()]|\\.)*)\)(?![*?])")


@cache
def messages_of(daemon: str) -> tuple[Message, ...]:
    """What may follow a line header in this daemon's log."""
    own = OWN.get(daemon, ())
    if daemon in (EVENT_LOG, KERNEL, CENSUS):
        return own
    transfers = transfer.MESSAGES if daemon in ("schedd", "shadow", "starter") else ()
    return (*own, *transfers, *(() if daemon in FIRST_ONLY else common.LIFE), *common.FAULTS)


@cache
def leads(message: Message) -> tuple[str, ...]:
    """The plain words that the message starts with, which is all that the scanner looks for.

    So a pattern must start with plain words, or with a `(?:choice|of them)`.
    """
    choice = _CHOICE.match(message.pattern)
    starts = choice[1].split("|") if choice else [message.pattern]
    return tuple(re.sub(r"\\(.)", r"\1", found[0]) for start in starts if (found := _LITERAL.match(start)))


@cache
def regex(message: Message) -> re.Pattern[str]:
    """Compiled on first use: a run meets few of the messages."""
    return re.compile(message.pattern)
