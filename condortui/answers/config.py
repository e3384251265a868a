"""Reads a host's config, or the reason why it does not parse."""

import re

from condortui.answers.rows import unexpected
from condortui.model.answer import Reply
from condortui.model.host_config import ConfigFault, HostConfig, Setting

_KNOB = re.compile(r"(?P<knob>[\w.+]+) = ?(?P<value>.*)")
_SOURCE = re.compile(r" # at: (?:<.*|(?P<file>.+?)(?:, line (?P<line>\d{1,9})\b.*)?)")
_RAW = re.compile(r" # raw: ?(?P<raw>.*)")
_CHANGED = re.compile(r"# changed (?P<epoch>\d{1,10}) (?P<file>.+)")
_UNREADABLE = re.compile(r"# unreadable (?P<file>.+)")
_OF_THE_NETWORK = "validate_network_interfaces:"
_CODES = re.compile(r"^\w+:\d+:")

_FAULT = re.compile(r"Configuration Error Line (?P<line>\d{1,9}) while reading (?:global )?config source (?P<file>.+)")
_MISSING = re.compile(r"Can't read config source (?P<file>.+)\n(?s:.*)^ls: .*No such file", re.MULTILINE)
_FAULT_PLACE = re.compile(r'^Config source Error "[^"]*", Line \d+(?:, Include Depth \d+)?: *|^Error: ')


def host_config(reply: Reply) -> HostConfig:
    settings: dict[str, Setting] = {}
    changed: dict[str, float] = {}
    unreadable = []
    name = ""
    for line in filter(None, reply.output.split("\n")):
        if found := _KNOB.fullmatch(line):
            name, value = found["knob"].upper(), found["value"].strip()
            settings[name] = Setting(found["knob"], value, raw=value)
        elif name and (found := _SOURCE.fullmatch(line)):
            number = int(found["line"]) if found["line"] else None
            settings[name] = settings[name]._replace(file=found["file"], line=number)
        elif name and (found := _RAW.fullmatch(line)):
            settings[name] = settings[name]._replace(raw=found["raw"].strip())
        elif found := _CHANGED.fullmatch(line):
            changed[found["file"]] = float(found["epoch"])
        elif found := _UNREADABLE.fullmatch(line):
            unreadable.append(found["file"])
        elif not line.startswith("# changed "):  # A `date` that cannot read a file's time prints none.
            raise unexpected(line)
    if "DAEMON_LIST" not in settings:
        raise unexpected(reply.output or "nothing")
    complaint = _CODES.sub("", reply.error.strip().partition("\n")[0])
    return HostConfig(
        settings,
        changed,
        tuple(unreadable),
        complaint=" ".join(complaint.split()),
        stops_daemons=reply.error.startswith(_OF_THE_NETWORK),
    )


def config_fault(reply: Reply) -> ConfigFault | None:
    """None if the command failed for another reason, such as a file that only root may read."""
    if missing := _MISSING.search(reply.error):
        return ConfigFault(missing["file"], 0, "LOCAL_CONFIG_FILE names that file, and it does not exist")
    found = _FAULT.search(reply.error)
    if not found or "Permission denied" in reply.error:
        return None
    remarks = (_FAULT_PLACE.sub("", line).strip() for line in reply.error.split("\n") if not _FAULT.match(line))
    return ConfigFault(found["file"].strip(), int(found["line"]), next(filter(None, remarks), ""))
