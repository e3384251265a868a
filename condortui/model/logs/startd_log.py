"""A StartLog does not name its startd, so the name of the file has to: `StartLog.second`."""

import re

from condortui.model.condor.slot_name import OWN_STARTD
from condortui.model.logs.address import short_name
from condortui.model.logs.event import Log
from condortui.model.logs.files import file_of, log_of

_PREFIX = f"{file_of('startd')}."
_ENDING_OF_A_COPY = re.compile(r"(?:bak|backup|copy|orig|save|saved|new|out|tail|txt|log|[\d_.-]+)", re.IGNORECASE)
_NOT_IN_A_FILE_NAME = re.compile(r"[^\w.-]")


def startd_that_writes(log: Log) -> str:
    ending = log.file.removeprefix(_PREFIX)
    if ending == log.file or _ENDING_OF_A_COPY.fullmatch(ending) or short_name(ending) == short_name(log.host):
        return OWN_STARTD
    return ending.strip("@")


def log_of_startd(name: str) -> str:
    """A name such as `2` or `old` is set off, so that the file does not look like an older part of StartLog."""
    name = _NOT_IN_A_FILE_NAME.sub("_", name)
    file = _PREFIX + name
    return file if log_of(file).log == file and not _ENDING_OF_A_COPY.fullmatch(name) else f"{_PREFIX}@{name}@"
