"""Rewrites an XML or JSON job event as its text form, so that one catalogue serves all three."""

import json
import re
from collections import defaultdict
from html import unescape

from condortui.model.words import visible

# Not an XML parser: a log is a row of fragments, often clipped, and must never define entities.
_ATTRIBUTE = re.compile(r'<a n="(\w+)">\s*<(\w)(?: v="(\w)"\s*/>|>([^<]*)<)')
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
    12: "Job was held.\n\t{HoldReason}\n\tCode {HoldReasonCode:0>1} Subcode {HoldReasonSubCode:0>1}",
    13: "Job was released.\n\t{Reason}",
    14: "Node {Node} executing on host: {ExecuteHost}\n\tSlotName: {SlotName}",
    21: "{Level} from {Daemon:?>1} on {ExecuteHost:?>1}:\n\t{ErrorMsg}\n\tCode {HoldReasonCode:0>1} Subcode {HoldReasonSubCode:0>1}",  # noqa: E501
    22: "{DisconnectReason}\n\tTrying to reconnect to {StartdName:?>1}",
    23: "Job reconnected to {StartdName}",
    24: "{Reason}\n\tCan not reconnect to {StartdName:?>1}",
}
_TRANSFERS = {
    "2": "Started transferring input files\n\tTransferring to host: {Host}",
    "3": "Finished transferring input files",
    "5": "Started transferring output files",
    "6": "Finished transferring output files",
}


def as_text(record: str) -> str:
    """Empty if the record is no event."""
    ad = defaultdict(str, {name: visible(value) for name, value in _attributes(record).items()})
    if not re.fullmatch(r"[0-9]{1,3}", ad["EventTypeNumber"]):
        return ""
    code = int(ad["EventTypeNumber"])
    ad["Level"] = "Warning" if ad["CriticalError"] in ("0", "f", "False") else "Error"
    wording = (_TRANSFERS.get(ad["Type"]) if code == 40 else _WORDINGS.get(code)) or "{MyType}"
    return f"{code:03} ({ad['Cluster'] or 0}.{ad['Proc'] or 0}.0) {ad['EventTime']} {wording.format_map(ad)}"


def _attributes(record: str) -> dict[str, str]:
    if record.startswith("<"):
        return {name: truth or unescape(text) for name, _, truth, text in _ATTRIBUTE.findall(record)}
    try:
        ad, _ = json.JSONDecoder(strict=False).raw_decode(record.lstrip("["))
    except (ValueError, RecursionError):
        return {}
    return {name: str(value) for name, value in ad.items()}
