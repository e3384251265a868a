"""Asks for a host's config, and reads it, or the reason why it does not parse."""

import re
import shlex

from condortui.answers.query import Query
from condortui.answers.rows import unexpected
from condortui.model.answer import Question, Reply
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


# Of the defaults, only these are wanted. The rest would make the reply 25 times as long.
_WANTED_DEFAULTS = (
    "DAEMON_LIST|LOG|[A-Z_]+_LOG|DEBUG_TIME_FORMAT|COLLECTOR_HOST|CONDOR_HOST|(MASTER_)?UPDATE_INTERVAL|"
    "(SCHEDD|NEGOTIATOR)_INTERVAL|START|EXECUTE|SPOOL|SHARED_PORT_PORT|FULL_HOSTNAME"
)
_KEEP_WANTED = (
    # A value of several lines stands between `KNOB @=end` and `@end`. It is joined into one line, as is its raw form.
    'raw && /^ #     / { $1 = ""; raw = raw $0; next } '
    'raw { print raw; raw = "" } END { if (raw) print raw } '
    'keep && long && /^ # raw: / { raw = " # raw:"; next } '
    '/^[^ #]/ && $2 ~ /^@=/ { name = $1; knob = name " ="; long = inside = 1; next } '
    "inside && /^@/ { inside = 0; next } "
    'inside { $1 = $1; knob = knob " " $0; next } '
    "/^[^ #]/ { knob = $0; name = $1; long = 0; next } "
    f"/^ # at: / {{ keep = $0 !~ /^ # at: </ || name ~ /^({_WANTED_DEFAULTS})$/; if (keep) print knob }} "
    "keep && (/^ # at: / || /^ # raw: /)"
)


def config_query() -> Query:
    return Query(
        Question.CONFIG,
        "condor_config_val -verbose -dump",
        "all=$($T condor_config_val -verbose -dump -expand) && { "
        f"""printf '%s\\n' "$all" | awk {shlex.quote(_KEEP_WANTED)}; """
        "$T condor_config_val -config 2>/dev/null | while read -r file; do "
        """[ -f "$file" ] && echo "# changed $(date -r "$file" +%s) $file"; done; """
        """for folder in $($T condor_config_val LOCAL_CONFIG_DIR | tr , ' '); do for file in "$folder"/*; do """
        """[ -f "$file" ] && [ ! -r "$file" ] && echo "# unreadable $file"; done; done; true; }"""
        # HTCondor says the same of a file that is missing and of one that only root may read. ls tells them apart.
        """ || { status=$?; [ $status = 1 ] && $T condor_config_val LOG 2>&1 | """
        """sed -n 's/^ERROR: Can.t read config source //p' | """
        """while read -r file; do LC_ALL=C ls -d -- "$file" >/dev/null; done; (exit $status); }""",
    )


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
