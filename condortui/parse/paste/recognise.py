"""Tells from a line's words which daemon wrote it."""

import re
from collections import Counter

from condortui.model.logs.files import daemon_of
from condortui.model.logs.log_type import Format, Prefix
from condortui.model.logs.registry import LOG_TYPES, daemon_of_subsystem, log_type_of
from condortui.parse.catalogue import OWN
from condortui.parse.header import SHADOW_PREFIX
from condortui.parse.meaning import lexicon
from condortui.parse.paste.paste_shapes import daemon_header

# A daemon's first and last lines name its subsystem: ** condor_schedd (CONDOR_SCHEDD) STARTING UP
_BANNER = re.compile(r"\*\*+ condor_\S+ \((?i:condor)_(?P<subsystem>\w+)\)")
_STARTING_UP = re.compile(r"\*\* \S{1,100} \((?i:condor)_(?P<subsystem>\w{1,100})\) STARTING UP")
# A log with no banner is judged by its first lines. Enough of them must be one daemon's.
_SAMPLE_SIZE = 20_000  # Characters.
_LEAST_SHARE = 0.25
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


def may_have_local_name(file: str) -> bool:
    """A daemon with a local name logs to a file of that name, such as Schedd2Log."""
    daemon = daemon_of(file)
    return daemon is not None and file.endswith("Log") and daemon_of_subsystem(daemon) is None


def writer_of_log(text: str, time_format: str | None) -> str | None:
    """From the banner or, if that has rotated away, from the lines' words. None unless it is a daemon that we know."""
    if banner := _STARTING_UP.search(text):
        return daemon_of_subsystem(banner["subsystem"])
    headers = [header for header in map(daemon_header(time_format).match, text[:_SAMPLE_SIZE].split("\n")) if header]
    writers = Counter(writer_of(header["tags"], header.string[header.end() :]) for header in headers)
    del writers[None]
    for daemon, count in writers.most_common(1):
        if count >= len(headers) * _LEAST_SHARE:
            return daemon
    return None
