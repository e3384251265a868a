"""Rewrites an XML or JSON job event as its text form, so that one catalogue serves all three."""

import json
import re
from collections import defaultdict
from html import unescape

from condortui.model.words import visible

# An XML parser would not do: a log is a series of fragments, often clipped, and must never define entities.
# An attribute is <a n="Cluster"><i>5</i></a>, or <a n="CriticalError"><b v="t"/></a> for a truth value.
_ATTRIBUTE = re.compile(r'<a n="(?P<name>\w+)">\s*<\w(?: v="(?P<truth>\w)"\s*/>|>(?P<text>[^<]*)<)')

# The text form of each event, by its number.
_WORDINGS = {
    0: "Job submitted from host: {SubmitHost}",
    1: "Job executing on host: {ExecuteHost}\n\tSlotName: {SlotName}",
    2: "Job file not executable.",
    4: "Job was evicted. Code {ReasonCode}\n\tReason: {Reason}",
    5: "Job terminated.\n\ttermination (return value {ReturnValue})\n\ttermination (signal {TerminatedBySignal})",
    6: "Image size of job updated: {Size}",
    7: "Shadow exception!\n\t{Message}",
    8: "{Info}",
    9: "Job was aborted.\n\t{Reason}",
    12: "Job was held.\n\t{HoldReason}\n\tCode {HoldReasonCode} Subcode {HoldReasonSubCode}",
    13: "Job was released.\n\t{Reason}",
    14: "Node {Node} executing on host: {ExecuteHost}\n\tSlotName: {SlotName}",
    21: "{Level} from {Daemon} on {HostOrUnknown}:\n\t{ErrorMsg}\n\tCode {HoldReasonCode} Subcode {HoldReasonSubCode}",
    22: "{DisconnectReason}\n\tTrying to reconnect to {StartdOrUnknown}",
    23: "Job reconnected to {StartdName}",
    24: "{Reason}\n\tCan not reconnect to {StartdOrUnknown}",
    25: "Grid Resource Back Up\n\tGridResource: {GridResource}",
    26: "Detected Down Grid Resource\n\tGridResource: {GridResource}",
    37: "Job Materialization Paused\n\t{Reason}",
}
_ANY_OTHER = "{MyType}"
_FILE_TRANSFER = 40  # The wording of this event depends on its Type.
_TRANSFERS = {
    "2": "Started transferring input files\n\tTransferring to host: {Host}",
    "3": "Finished transferring input files",
    "5": "Started transferring output files",
    "6": "Finished transferring output files",
}
# The catalogue's patterns need something in these places, even when the event lacks the attribute.
_PLACEHOLDERS = {
    "Cluster": "0",
    "Proc": "0",
    "HoldReasonCode": "0",
    "HoldReasonSubCode": "0",
    "Daemon": "?",
}


def as_text(record: str) -> str:
    """Empty if the record is not an event."""
    ad = defaultdict(str, {name: visible(value) for name, value in _attributes(record).items()})
    if not re.fullmatch(r"[0-9]{1,3}", ad["EventTypeNumber"]):
        return ""
    code = int(ad["EventTypeNumber"])
    ad["Level"] = "Warning" if ad["CriticalError"] in ("0", "f", "False") else "Error"
    for name, placeholder in _PLACEHOLDERS.items():
        ad[name] = ad[name] or placeholder
    ad["HostOrUnknown"] = ad["ExecuteHost"] or "?"
    ad["StartdOrUnknown"] = ad["StartdName"] or "?"
    wording = _WORDINGS.get(code, _ANY_OTHER)
    if code == _FILE_TRANSFER:
        wording = _TRANSFERS.get(ad["Type"], _ANY_OTHER)
    return f"{code:03} ({ad['Cluster']}.{ad['Proc']}.0) {ad['EventTime']} {wording.format_map(ad)}"


def _attributes(record: str) -> dict[str, str]:
    if record.startswith("<"):
        return {found["name"]: found["truth"] or unescape(found["text"] or "") for found in _ATTRIBUTE.finditer(record)}
    try:
        ad, _ = json.JSONDecoder(strict=False).raw_decode(record.lstrip("["))
    except (ValueError, RecursionError):
        return {}
    return {name: str(value) for name, value in ad.items()}
