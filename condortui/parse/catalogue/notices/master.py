"""Notices in MasterLog."""

from condortui.model.advice import Command
from condortui.model.logs.kinds import Severity
from condortui.model.logs.notice import Effect, Lasts, Notice

NOTICES: tuple[Notice, ...] = (
    Notice(
        slug="daemon-setup-failed",
        pattern=r"ERROR: Setup (?:of controller )?for daemon (?P<name>\S+) failed",
        example="ERROR: Setup for daemon STARDT failed",
        what="the master on {host} cannot set up {name}",
        knobs=("DAEMON_LIST", "{name}"),
        meaning="It is in DAEMON_LIST, but its program or its controller is not defined.",
        advice=(
            "Check the spelling in ",
            Command("condor_config_val", "-v", "DAEMON_LIST"),
            " on {host}. For a daemon of your own, set the knob {name} to its program. Then run ",
            Command("condor_reconfig"),
            " on {host}, or ",
            Command("systemctl", "start", "condor"),
            " if the master has exited.",
        ),
        severity=Severity.ERROR,
        lasts=Lasts.UNTIL_NEW_CONFIG,
    ),
    Notice(
        slug="start-daemons-false",
        pattern=r"(?P<knob>START_MASTER|START_DAEMONS) (?:flag )?was set to FALSE",
        example="START_DAEMONS flag was set to FALSE.  Not starting daemons.",
        what="the master on {host} starts no daemons",
        why="{knob} is false",
        knobs=("{knob}",),
        meaning="The configuration keeps this host out of the pool.",
        advice=("If that is not meant, remove the setting of {knob}, and start HTCondor on {host} again.",),
        effect=Effect.DAEMON_CANNOT_WORK,
        lasts=Lasts.UNTIL_RESTART,
    ),
    Notice(
        slug="bad-daemon-arguments",
        pattern=r"ERROR: failed to parse (?P<name>\S+) daemon arguments",
        example="ERROR: failed to parse SCHEDD daemon arguments: Unbalanced quote starting here: 'x",
        what="the master on {host} cannot start {name}",
        why="bad arguments",
        knobs=("{name}_ARGS",),
        meaning="The knob {name}_ARGS does not parse.",
        advice=("Correct {name}_ARGS. Then run ", Command("condor_reconfig"), " on {host}."),
        severity=Severity.ERROR,
    ),
    Notice(
        slug="shutdown-timed-out",
        pattern=r"Timeout for (?:graceful|fast) shutdown has expired for (?P<name>\w+)",
        example="Timeout for graceful shutdown has expired for STARTD.",
        what="{name} on {host} did not stop in time",
        knobs=("SHUTDOWN_GRACEFUL_TIMEOUT",),
        meaning="The master stops it by force, which ends any jobs that it still has.",
        advice=(
            "Read that daemon's log for what it was waiting on. If jobs need longer to vacate, raise SHUTDOWN_GRACEFUL_TIMEOUT.",
        ),
    ),
    Notice(
        slug="master-cannot-restart",
        pattern=r"Cannot execute condor_master \(errno",
        example="Cannot execute condor_master (errno=2), will try again in 30 seconds",
        what="the master on {host} cannot restart itself",
        knobs=("MASTER",),
        meaning="It has stopped its daemons, and its own program is missing or cannot be run. An unfinished upgrade does this.",
        advice=(
            "Finish or repair the installation, so that the file that ",
            Command("condor_config_val", "MASTER"),
            " names can be run. The master tries again by itself.",
        ),
        severity=Severity.ERROR,
        effect=Effect.DAEMON_CANNOT_WORK,
    ),
    Notice(
        slug="ha-lock-failed",
        pattern=r"HA Lock creation failed for URL",
        example="HA Lock creation failed for URL 'file:/share/spool' / 'SCHEDD'",
        what="the master on {host} cannot make its high-availability lock",
        knobs=("MASTER_HA_LIST", "HA_LOCK_URL"),
        meaning="A daemon in MASTER_HA_LIST depends on that lock to take over safely.",
        advice=(
            "Check that HA_LOCK_URL starts with file: and names a shared folder that is mounted on {host}, and that the condor user can write to it.",
        ),
        severity=Severity.ERROR,
        lasts=Lasts.UNTIL_NEW_CONFIG,
    ),
    Notice(
        slug="no-kernel-keys",
        pattern=r"Error during DISCARD_SESSION_KEYRING_ON_STARTUP",
        example="Error during DISCARD_SESSION_KEYRING_ON_STARTUP, suggest increasing /proc/sys/kernel/keys/root_maxkeys",
        what="the master on {host} has run out of kernel keys",
        meaning="It could not make a keyring of its own at start-up.",
        advice=("Raise the sysctl kernel.keys.root_maxkeys on {host}, and start HTCondor there again.",),
        severity=Severity.ERROR,
        effect=Effect.DAEMON_CANNOT_WORK,
    ),
)
