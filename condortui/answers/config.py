"""Asks for a host's config, and reads it, or the reason why it does not parse."""

import re
import shlex

from condortui.answers.knob_values import as_run, settled
from condortui.answers.query import Query
from condortui.answers.rows import unexpected
from condortui.model.answer import Question, Reply
from condortui.model.condor.host_config import ConfigFault, HostConfig, Setting

_KNOB = re.compile(r"(?P<knob>[\w.+]+) = ?(?P<value>.*)")
_SOURCE = re.compile(r" # at: (?:<.*|(?P<file>.+?)(?:, line (?P<line>\d{1,9})\b.*)?)")
_RAW = re.compile(r" # raw: ?(?P<raw>.*)")
_HAS_A_DEFAULT = " # has a default"
_CHANGED = re.compile(r"# changed (?P<epoch>\d{1,10}) (?P<file>.+)")
_FOLDER_CHANGED = re.compile(r"# folder changed (?P<epoch>\d{1,10})")
_NAMED_FILE_CHANGED = re.compile(r"# file of (?P<knob>[\w.+]+) changed (?P<epoch>\d{1,10})")
_UNREADABLE = re.compile(r"# unreadable (?P<file>.+)")
_READER = re.compile(r"# as read by (?P<subsystem>[A-Z_]+)")
_RUNNER = re.compile(r"# as run by (?P<subsystem>[A-Z_]+)")
_OF_THE_NETWORK = "validate_network_interfaces:"
_CODES = re.compile(r"^\w+:\d+:")

_FAULT = re.compile(r"Configuration Error Line (?P<line>\d{1,9}) while reading (?:global )?config source (?P<file>.+)")
_MISSING = re.compile(r"Can't read config source (?P<file>.+)\n(?s:.*)^ls: .*No such file", re.MULTILINE)
_FAULT_PLACE = re.compile(r'^Config source Error "[^"]*", Line \d+(?:, Include Depth \d+)?: *|^Error: ')


# Of the defaults, only these are wanted. The rest would make the reply 25 times as long.
_WANTED_DEFAULTS = (
    "DAEMON_LIST|LOG|[A-Z_]+_LOG|DEBUG_TIME_FORMAT|COLLECTOR_HOST|CONDOR_HOST|(MASTER_)?UPDATE_INTERVAL|"
    "(SCHEDD|NEGOTIATOR)_INTERVAL|START|EXECUTE|SPOOL|SHARED_PORT_PORT|FULL_HOSTNAME|IPV[46]_ADDRESS"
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
    'keep && /^ # default: / { print " # has a default" } '
    "keep && (/^ # at: / || /^ # raw: /)"
)
_DUMP = "-verbose -dump -expand"
# Where the files have none of this, each daemon reads them as a tool does, and need not be asked about.
_TELLS_DAEMONS_APART = (
    r"^[^#]*(\$\((Is[a-z]+|SUBSYSTEM)\b|\b(MASTER|COLLECTOR|NEGOTIATOR|SCHEDD|SHADOW|STARTD|STARTER)\.[a-z_]+ *@?=)"
)
# It is given a tool's knobs, a line with `=`, and a daemon's knobs. It prints those that the daemon has otherwise.
_KEEP_DIFFERENT = (
    '/^=$/ { second = 1; next } /^[^ ]/ { name = $1 } !second { tool[name] = tool[name] $0 "\\n" } '
    'second { own[name] = own[name] $0 "\\n" } '
    'END { for (name in tool) if (!(name in own)) own[name] = name " =\\n # at: <Default>\\n"; '
    'for (name in own) if (own[name] != tool[name]) printf "%s", own[name] }'
)
_AS_DAEMONS_READ_IT = (
    f"""echo "$files" | while read -r file; do [ -f "$file" ] && cat "$file"; done | """
    f"grep -Ei {shlex.quote(_TELLS_DAEMONS_APART)} >/dev/null && "
    "for daemon in $($T condor_config_val -subsystem MASTER DAEMON_LIST | tr a-z, 'A-Z ' | "
    "sed 's/^/MASTER /; s/SCHEDD/& SHADOW/; s/STARTD/& STARTER/' | tr -s ' ' '\\n' | "
    "grep -Ex 'MASTER|COLLECTOR|NEGOTIATOR|SCHEDD|SHADOW|STARTD|STARTER' | sort -u); do "
    f"""own=$($T condor_config_val -subsystem $daemon {_DUMP} 2>/dev/null) && echo "# as read by $daemon" && """
    f"""{{ wanted "$all"; echo =; wanted "$own"; }} | awk {shlex.quote(_KEEP_DIFFERENT)}; done"""
)

# It is given the summary of the files, a line with `=`, and that of a running daemon. It prints the knobs on which the
# two differ, as the daemon has them. What either has from its environment is not compared.
_KEEP_OUTDATED = r"""
BEGIN { side = "disk" }
/^=$/ { side = "daemon"; next }
/^# from / { file = substr($0, 8); next }
!end && /^#|^$/ { next }
{ $1 = $1 }
end { if ($1 == end) end = ""; else value[side, name] = value[side, name] " " $0; next }
{ name = toupper($1); names[name] = $1; from[side, name] = file; if (file ~ /^</) skipped[name] = 1 }
$2 ~ /^@=/ { end = "@" substr($2, 3); value[side, name] = " "; next }
{ value[side, name] = substr($0, length($1) + 4) }
END {
    for (name in names) if (!skipped[name] && value["disk", name] != value["daemon", name]) {
        source = from["daemon", name] ? from["daemon", name] : "<Default>"
        printf "%s = %s\n # at: %s\n", names[name], value["daemon", name], source
    }
}
"""
# The master writes its address anew at each reconfig. While no file is newer, no daemon need be asked. Nor is one asked
# without FS authentication, since that could put an error in its log.
_AS_DAEMONS_RUN = rf"""
knob() {{ $T condor_config_val "$@"; }}
address=$(knob MASTER_ADDRESS_FILE)
[ -n "$T" ] && [ -f "$address" ] &&
{{ knob SEC_READ_AUTHENTICATION_METHODS || knob SEC_DEFAULT_AUTHENTICATION_METHODS || echo FS; }} | grep -qiw FS &&
{{ echo "$files"; knob LOCAL_CONFIG_DIR | tr , '\n'; }} | while read -r file; do
    [ -e "$file" ] && [ "$(stat -Lc %Z "$file")" -ge "$(stat -c %Y "$address")" ] && echo new
done | grep -q . &&
for daemon in $(knob -subsystem MASTER DAEMON_LIST | tr a-z, 'A-Z ' | tr -s ' ' '\n' | sort -u); do
    case $daemon in MASTER|COLLECTOR|NEGOTIATOR|SCHEDD|STARTD) ;; *) continue;; esac
    running=$(timeout 2 condor_config_val -$(echo $daemon | tr A-Z a-z) -summary) || continue
    case $running in *'# from /'*) ;; *) continue;; esac
    echo "# as run by $daemon"
    {{ knob -subsystem $daemon -summary; echo =; printf '%s\n' "$running"; }} | awk {shlex.quote(_KEEP_OUTDATED)}
done
"""


# What HTCondor runs or reads can break it with no change of a knob. The time is that of `chmod` too.
_NAMED_FILES = r"""
wanted "$all" |
grep -Ei '^[a-z0-9_.]*(_WRAPPER|_EXECUTABLE|HOOK_[a-z_]+|_PLUGINS|INVENTORY_[a-z]+|(MAP|CERT|KEY|CA)FILE[a-z_]*) = /' |
while read -r knob is file rest; do
    at=$(stat -Lc %Z "${file%%,*}") && echo "# file of $knob changed $at"
done
"""


def config_query() -> Query:
    return Query(
        Question.CONFIG,
        "condor_config_val -verbose -dump",
        f"""wanted() {{ printf '%s\\n' "$1" | awk {shlex.quote(_KEEP_WANTED)}; }}; """
        f"""all=$($T condor_config_val {_DUMP}) && {{ wanted "$all"; """
        f"files=$($T condor_config_val -config 2>/dev/null); {_AS_DAEMONS_READ_IT}; "
        f"{{ {_AS_DAEMONS_RUN} {_NAMED_FILES} }} 2>/dev/null; "
        'echo "$files" | while read -r file; do '
        """[ -f "$file" ] && echo "# changed $(date -r "$file" +%s) $file"; done; """
        """for folder in $($T condor_config_val LOCAL_CONFIG_DIR | tr , ' '); do """
        """[ -d "$folder" ] && echo "# folder changed $(date -r "$folder" +%s)"; for file in "$folder"/*; do """
        """[ -f "$file" ] && [ ! -r "$file" ] && echo "# unreadable $file"; done; done; true; }"""
        # HTCondor says the same of a file that is missing and of one that only root may read. ls tells them apart.
        """ || { status=$?; [ $status = 1 ] && $T condor_config_val LOG 2>&1 | """
        """sed -n 's/^ERROR: Can.t read config source //p' | """
        """while read -r file; do LC_ALL=C ls -d -- "$file" >/dev/null; done; (exit $status); }""",
    )


def host_config(reply: Reply) -> HostConfig:
    of_a_tool: dict[str, Setting] = {}
    of_daemons: dict[str, dict[str, Setting]] = {}
    running: dict[str, dict[str, Setting]] = {}
    settings = of_a_tool
    changed: dict[str, float] = {}
    named_files: dict[str, float] = {}
    folders_changed, unreadable = [], []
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
        elif name and line == _HAS_A_DEFAULT:
            settings[name] = settings[name]._replace(has_a_default=True)
        elif found := _READER.fullmatch(line):
            name, settings = "", of_daemons.setdefault(found["subsystem"], {})
        elif found := _RUNNER.fullmatch(line):
            name, settings = "", running.setdefault(found["subsystem"], {})
        elif found := _CHANGED.fullmatch(line):
            changed[found["file"]] = float(found["epoch"])
        elif found := _FOLDER_CHANGED.fullmatch(line):
            folders_changed.append(float(found["epoch"]))
        elif found := _NAMED_FILE_CHANGED.fullmatch(line):
            named_files[found["knob"].upper()] = float(found["epoch"])
        elif found := _UNREADABLE.fullmatch(line):
            unreadable.append(found["file"])
        elif not line.startswith(("# changed ", "# folder changed")):  # A `date` that cannot read a time prints none.
            raise unexpected(_without_a_value(line))
    if "DAEMON_LIST" not in of_a_tool:
        raise unexpected(_without_a_value(reply.output) or "nothing")
    of_a_tool, of_daemons = settled(of_a_tool, of_daemons)
    complaint = _CODES.sub("", reply.error.strip().partition("\n")[0])
    return HostConfig(
        of_a_tool,
        changed,
        tuple(unreadable),
        complaint=" ".join(complaint.split()),
        stops_daemons=reply.error.startswith(_OF_THE_NETWORK),
        as_read_by=of_daemons,
        as_run_by={subsystem: as_run(own, of_a_tool) for subsystem, own in running.items()},
        folder_changed=max(folders_changed, default=None),
        named_files_changed=named_files,
    )


def as_printed(config: HostConfig) -> str:
    """What `host_config` reads."""
    lines = list(map(_printed, config.settings.values()))
    for subsystem, own in config.as_read_by.items():
        lines += [f"# as read by {subsystem}", *map(_printed, own.values())]
    for subsystem, own in config.as_run_by.items():
        lines += [f"# as run by {subsystem}", *map(_printed, own.values())]
    lines += [f"# changed {at:.0f} {file}" for file, at in config.changed.items()]
    if config.folder_changed is not None:
        lines.append(f"# folder changed {config.folder_changed:.0f}")
    lines += [f"# file of {knob} changed {at:.0f}" for knob, at in config.named_files_changed.items()]
    lines += [f"# unreadable {file}" for file in config.unreadable]
    return "".join(f"{line}\n" for line in lines)


def _printed(setting: Setting) -> str:
    source = f"{setting.file}, line {setting.line}" if setting.line is not None else setting.file or "<Default>"
    text = f"{setting.knob} = {setting.value}\n # at: {source}\n # raw: {setting.raw}"
    return f"{text}\n{_HAS_A_DEFAULT}" if setting.has_a_default else text


def _without_a_value(line: str) -> str:
    return line.partition("=")[0].strip()


def config_fault(reply: Reply) -> ConfigFault | None:
    """None if the command failed for another reason, such as a file that only root may read."""
    if missing := _MISSING.search(reply.error):
        return ConfigFault(missing["file"], 0, "LOCAL_CONFIG_FILE names that file, and it does not exist")
    found = _FAULT.search(reply.error)
    if not found or "Permission denied" in reply.error:
        return None
    remarks = (_FAULT_PLACE.sub("", line).strip() for line in reply.error.split("\n") if not _FAULT.match(line))
    return ConfigFault(found["file"].strip(), int(found["line"]), next(filter(None, remarks), ""))
