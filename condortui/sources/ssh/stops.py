"""Finds, in log text, which hosts left the pool in good order. HTCondor 23 and 25 write the same lines for that."""

import re

from condortui.model.intake import Chunk
from condortui.model.logs.address import machine_name
from condortui.model.logs.files import file_of

_COLLECTOR_LINE = re.compile(
    r'(?:Removed\(\d+\) DaemonMaster ad\(s\):|(?P<joined>MasterAd *: Inserting \*\*)) "< (?P<name>[^\s>]+)'
)
# A master exits with 99 to say that it should not be started again.
_MASTER_LINE = re.compile(r"_MASTER\) (?:(?P<joined>STARTING UP)|(?:pid \d+ )?EXITING WITH STATUS (?:0|99)\b)")


def stops_in(chunk: Chunk) -> dict[str, bool]:
    """For each host that the lines show joining or leaving: whether the last thing that it did was to leave."""
    if chunk.file == file_of("master"):
        lines = list(_MASTER_LINE.finditer(chunk.text))
        return {chunk.host: not lines[-1]["joined"]} if lines else {}
    if chunk.file == file_of("collector"):
        return {machine_name(found["name"]): not found["joined"] for found in _COLLECTOR_LINE.finditer(chunk.text)}
    return {}
