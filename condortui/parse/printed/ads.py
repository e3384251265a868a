"""Reads the ads of jobs and slots as `-long` and `-json` print them, whole or a few attributes."""

import json
import re

from condortui.model.condor.ads import AdType
from condortui.model.condor.codes import JobStatus
from condortui.model.condor.expressions import as_a_string
from condortui.parse.printed.pasted_text import Ad, Paste

ATTRIBUTE = re.compile(r"(?:MY\.|\+)?(?P<name>[A-Za-z_]\w*) = ?(?P<value>.*)")

_JSON_ATTRIBUTE = re.compile(r'"(?P<name>\w+)" ?: (?P<value>.*?),?')
_JSON_PUNCTUATION = re.compile(r"[\[\]{}, ]+")
_JSON_EXPRESSION = re.compile(r"/Expr\((?P<expression>.*)\)/", re.DOTALL)
_LEFT_OUT = re.compile(r"[\[(<]?(?:\.\.\.+|…|(?i:snip))[\])>]?")
_NEXT_ATTRIBUTE = re.compile(rf'{ATTRIBUTE.pattern}|"\w+" ?: |[\]}}],?$|{_LEFT_OUT.pattern}$')
_OF_A_JOB = {"jobstatus", "holdreason", "lastholdreason", "removereason", "vacatereason", "clusterid"}
_STATUS_OF_REASON = {"holdreason": JobStatus.HELD, "removereason": JobStatus.REMOVED, "vacatereason": JobStatus.IDLE}
_LONGEST_JSON = 50_000_000


def read_long(paste: Paste, start: int) -> int | None:
    ad: Ad = {}
    index = start
    while True:
        if ATTRIBUTE.fullmatch(paste.line(index)):
            text, end = _whole_attribute(paste, index)
            name, _, value = text.partition("=")
            name = name.strip().removeprefix("+").lower().removeprefix("my.")
            if name in ad:  # Another ad starts, as when grep has taken the empty line between them.
                break
            ad[name], index = value.strip().removesuffix(";"), end
        elif ad and (_LEFT_OUT.fullmatch(paste.line(index)) or _is_double_spaced(paste, start, index)):
            index += 1
        else:
            break
    return index if _take(ad, paste) else _leave(paste, index)


def read_json(paste: Paste, start: int) -> int | None:
    """A mail may have wrapped it, or its poster cut it. So it is read an attribute at a time, unless on one line."""
    line = paste.line(start)
    if line.startswith(('{"', '[{"')) and len(line) < _LONGEST_JSON:
        return start + 1 if _take_whole(line.removesuffix(","), paste) else None
    ad: Ad = {}
    index, depth = start, 0
    while line := paste.line(index):
        if _JSON_ATTRIBUTE.fullmatch(line):
            line, end = _whole_attribute(paste, index)
            if (found := _JSON_ATTRIBUTE.fullmatch(line)) and depth <= 1:
                ad[found["name"].lower()] = _from_json(found["value"])
            index, depth = end, max(depth, 1) + line.endswith(("{", "["))
        elif _JSON_PUNCTUATION.fullmatch(line) or depth > 1:
            index += 1
            if ad:
                depth += line.startswith(("{", "[")) - line.startswith(("}", "]"))
                if depth == 0:
                    break
        else:
            break
    if "eventtypenumber" in ad or not _take(ad, paste):
        return _leave(paste, index)
    return index + (paste.line(index) == "]")


def _leave(paste: Paste, end: int) -> int | None:
    paste.left_until = end
    return None


def _whole_attribute(paste: Paste, index: int) -> tuple[str, int]:
    """A value goes on in the next line only if it is plainly unfinished, or that line starts with an operator."""
    line = paste.line(index)
    is_open = (line.count('"') - line.count('\\"')) % 2 == 1 or line.count("(") > line.count(")")
    if is_open or line.endswith(("=", "&&", "||")) or paste.line(index + 1).startswith(("&&", "||")):
        return paste.unwrapped(index, _NEXT_ATTRIBUTE)
    return line, index + 1


def _is_double_spaced(paste: Paste, start: int, index: int) -> bool:
    return not paste.line(index) and not paste.line(start + 1) and bool(ATTRIBUTE.fullmatch(paste.line(index + 1)))


def _take_whole(text: str, paste: Paste) -> bool:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return False
    objects = [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, dict)]
    ads = [{name.lower(): _as_long(value) for name, value in one.items()} for one in objects]
    return sum(_take(ad, paste) for ad in ads if "eventtypenumber" not in ad) > 0


def _from_json(text: str) -> str:
    try:
        return _as_long(json.loads(text))
    except (ValueError, RecursionError):
        return text  # Masking may have taken a string's closing quote.


def _as_long(value: object) -> str:
    if not isinstance(value, str):
        return str(value).lower() if isinstance(value, bool | int | float) else "undefined"
    expression = _JSON_EXPRESSION.fullmatch(value)
    return expression["expression"] if expression else as_a_string(value)


def _take(ad: Ad, paste: Paste) -> bool:
    """False unless it is a job's or a slot's."""
    if {"state", "activity"} <= ad.keys() and ad.get("name", ad.get("machine", "")).startswith('"'):
        paste.slots.append(_as_a_slot(ad))
    elif not _OF_A_JOB.isdisjoint(ad):
        _take_job(ad, paste)
    else:
        return False
    for clock in ("servertime", "mycurrenttime"):
        if ad.get(clock, "").isdecimal() and len(ad[clock]) == len("1798199883"):
            paste.at = max(paste.at, float(ad[clock]))
    return True


def _take_job(ad: Ad, paste: Paste) -> None:
    schedd, _, rest = ad.get("globaljobid", "").strip('"').partition("#")
    number = rest.partition("#")[0] or f"{ad.pop('clusterid', '')}.{ad.pop('procid', '0')}"
    paste.schedd = schedd if rest else paste.schedd
    if "jobstatus" not in ad:
        if "holdreason" not in ad and "removereason" not in ad:
            ad |= {name.removeprefix("last"): value for name, value in ad.items() if name.startswith("lasthold")}
        if reason := next((name for name in _STATUS_OF_REASON if name in ad), None):
            ad["jobstatus"] = _STATUS_OF_REASON[reason].value
    job = paste.job(paste.number(number))
    job |= {name: value for name, value in ad.items() if name not in ("clusterid", "procid")}


def _as_a_slot(ad: Ad) -> Ad:
    """With the columns that a collector would have worked out for us."""
    is_draining = ad.get("draining") == "true"
    is_closed = ad.get("start", "").lower() == "false" and ad["state"] != '"Claimed"'
    return ad | {
        "mytype": as_a_string(AdType.SLOT),
        "name": ad.get("name") or ad["machine"],
        "drainbegan": ad.get("lastdrainstarttime", "") if is_draining else "",
        "drainends": ad.get("expectedmachinegracefuldrainingcompletion", "") if is_draining else "",
        "falsestart": '"false"' if is_closed else "",
    }
