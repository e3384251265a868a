"""Tells from a line's words which daemon wrote it."""

import re

from condortui.model.log_type import Format, Prefix
from condortui.model.registry import LOG_TYPES, log_type_of
from condortui.parse.catalogue import OWN
from condortui.parse.header import SHADOW_PREFIX
from condortui.parse.meaning import lexicon

# A daemon's first and last lines name its subsystem: ** condor_schedd (CONDOR_SCHEDD) STARTING UP
_BANNER = re.compile(r"\*\*+ condor_\S+ \((?i:condor)_(?P<subsystem>\w+)\)")
# Every daemon writes these, although the shadow's catalogue gives them a meaning of its own.
_AMBIGUOUS = ('ERROR "', "Got SIG")

_DAEMON_LOGS = [log_type for log_type in LOG_TYPES if log_type.format is Format.DAEMON_LOG]
_WRITER_OF_JOB_PREFIX = next(log_type.daemon for log_type in _DAEMON_LOGS if log_type.prefix is Prefix.JOB_AND_PID)
_OWN_WORDS = {
    log_type.daemon: re.compile("|".join(log_type.own_words)) for log_type in _DAEMON_LOGS if log_type.own_words
}
_OWN_MESSAGES = {log_type.daemon: lexicon(OWN[log_type.daemon]) for log_type in _DAEMON_LOGS if log_type.daemon in OWN}


def writer_of(tags: str, body: str) -> str | None:
    """None if any daemon could have written it."""
    if SHADOW_PREFIX.search(tags):
        return _WRITER_OF_JOB_PREFIX
    if banner := _BANNER.match(body):
        return log_type_of(banner["subsystem"].lower()).daemon
    for daemon, words in _OWN_WORDS.items():
        if words.match(body):
            return daemon
    if body.startswith(_AMBIGUOUS):
        return None
    for daemon, meanings in _OWN_MESSAGES.items():
        if meanings[body]:
            return daemon
    return None
