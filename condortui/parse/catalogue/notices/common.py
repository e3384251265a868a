"""Notices that any daemon may log."""

from condortui.model.advice import Command
from condortui.model.finding import Scope
from condortui.model.kinds import Severity
from condortui.model.notice import Effect, Notice

NOTICES: tuple[Notice, ...] = (
    Notice(
        pattern=r"Sock::bind failed: errno = \d+ Address already in use",
        example="Sock::bind failed: errno = 98 Address already in use",
        summary="a port that HTCondor needs on {host} is already in use",
        meaning="Another process holds the port, so the daemon that needs it cannot listen.",
        advice=(
            "Run ",
            Command("ss", "-ltnp"),
            " on {host} to see what holds the port, which is 9618 unless the config names another. Stop that program or move it to another port. The master tries again by itself.",
        ),
        severity=Severity.ERROR,
        effect=Effect.DAEMON_CANNOT_WORK,
    ),
    Notice(
        pattern=r"Sock::bindWithin - failed to bind any port within \((?P<low>\d+) ~ (?P<high>\d+)\)",
        example="Sock::bindWithin - failed to bind any port within (9600 ~ 9700)",
        summary="{host} has no free port between {low} and {high}",
        meaning="Every port in the configured range is in use, so new connections fail.",
        advice=(
            "Widen the range from LOWPORT to HIGHPORT, or its IN_ or OUT_ form, and open the same range in the firewall. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
        severity=Severity.ERROR,
    ),
    Notice(
        pattern=r"(?:ERROR: SharedPortEndpoint: failed to bind to |ERROR: SharedPortEndpoint: full listener socket name is too long)",
        example="ERROR: SharedPortEndpoint: failed to bind to /var/lock/condor/daemon_sock/schedd_10_c071: Permission denied",
        summary="the {daemon} on {host} cannot make its shared port socket",
        meaning="Without that socket nothing can connect to the daemon.",
        advice=(
            "Check that the folder that ",
            Command("condor_config_val", "DAEMON_SOCKET_DIR"),
            " names has a short path, and that the condor user can write to it.",
        ),
        severity=Severity.ERROR,
        effect=Effect.DAEMON_CANNOT_WORK,
    ),
    Notice(
        pattern=r"(?:SECMAN: Remote server requires encryption but provided no crypto|SECMAN: Remote server suggested a crypto method|ERROR: SECMAN:2002:Remote server requires encryption|ERROR: SECMAN:2002:Remote server suggested a crypto)",
        example="ERROR: SECMAN:2002:Remote server requires encryption but provided no crypto method to use; potentially there were no mutually-compatible methods enabled between client and server.",
        summary="{host} has no encryption method in common with its peer",
        meaning="The peer requires encryption, and their lists of crypto methods do not overlap, so the connection fails.",
        advice=(
            "Compare ",
            Command("condor_config_val", "-dump", "CRYPTO_METHODS"),
            " on {host} and on its peer, which is usually the central manager. Add a method that both have, best AES, to SEC_DEFAULT_CRYPTO_METHODS or the knob that overrides it. Then run ",
            Command("condor_reconfig"),
            " on the host that you changed.",
        ),
        severity=Severity.ERROR,
        effect=Effect.DAEMON_CANNOT_WORK,
    ),
    Notice(
        pattern=r"DC_AUTHENTICATE: (?:tried to enable encryption for request from|No crypto methods enabled for request from|unable to generate key for request from)",
        example="DC_AUTHENTICATE: tried to enable encryption for request from <192.0.2.22:40112>, but we have none!",
        summary="{host} turned a client away: no encryption method in common",
        meaning="The client's list of crypto methods does not overlap with this host's.",
        advice=(
            "If the client belongs to the pool, compare ",
            Command("condor_config_val", "-dump", "CRYPTO_METHODS"),
            " on both hosts, and add a method that both have, best AES, to the client's SEC_DEFAULT_CRYPTO_METHODS.",
        ),
    ),
    Notice(
        pattern=r"(?:SECMAN: ERROR: The security policy is invalid|DC_AUTHENTICATE: Our security policy is invalid)",
        example="DC_AUTHENTICATE: Our security policy is invalid!",
        summary="the security settings on {host} contradict each other",
        meaning="A feature is required while one that it needs is set to NEVER, or has no method. Connections at that level fail.",
        advice=(
            "Read ",
            Command("condor_config_val", "-dump", "SEC_"),
            " on {host}. Encryption and integrity need authentication, and all three need negotiation: turn on the one that is missing. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
        severity=Severity.ERROR,
        effect=Effect.DAEMON_CANNOT_WORK,
    ),
    Notice(
        pattern=r"Token requested(?: not yet approved)?; please ask collector (?P<collector>\S+) admin to approve request ID (?P<request>\d+)",
        example="Token requested; please ask collector cm.pool.test admin to approve request ID 4215873.",
        summary="{host} is waiting for its token request to be approved",
        meaning="The {daemon} cannot join the pool until request {request} is approved on {collector}.",
        advice=(
            "Run ",
            Command("condor_token_request_list"),
            " on the central manager. Only if request {request} comes from the address of {host}, and asks for an identity and rights that you expect, approve it with condor_token_request_approve -reqid {request}.",
        ),
        is_common=True,  # A daemon asks for a token whenever its update is refused, for whatever reason.
    ),
    Notice(
        pattern=r"ERROR: read_secure_file\((?P<path>[^)\n]*)\): file must (?:be owned by|not be readable by others)",
        example="ERROR: read_secure_file(/etc/condor/passwords.d/POOL): file must not be readable by others, had perms 100644",
        summary="{host} refuses to use {path}: wrong owner or mode",
        meaning="HTCondor ignores a key, token or password file that is not private to its owner.",
        advice=(
            "Give {path} the owner that the line asks for, usually root, and mode 0600. If other users could read it, replace the secret as well. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
        severity=Severity.ERROR,
    ),
    Notice(
        pattern=r"WARNING: Failed to create \S+ token signing key in file (?P<path>\S+)",
        example="WARNING: Failed to create POOL token signing key in file /etc/condor/passwords.d/POOL",
        summary="{host} could not create its token signing key",
        meaning="Without the key this host can neither issue tokens nor check them.",
        advice=("Check that the folder of {path} exists, and that HTCondor was started as root or owns that folder.",),
        until_reconfig=True,
    ),
    Notice(
        pattern=r"(?:ERROR: Could not open canonicalization file|ERROR: Error parsing line \d+ of |ERROR: Error compiling expression )",
        example="ERROR: Error parsing line 3 of /etc/condor/condor_mapfile.  (Method=SSL) (Principal=) (Canon=) Skipping to next line.",
        summary="a map file on {host} is unreadable or has a bad line",
        meaning="Its entries are skipped, so the identities that they cover are not mapped.",
        advice=(
            "Correct the file, which CERTIFICATE_MAPFILE or a CLASSAD_USER_MAPFILE_ knob names. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
        until_reconfig=True,
    ),
    Notice(
        pattern=r"Failed to map SCITOKENS authenticated identity '(?P<identity>[^'\n]*)'",
        example="Failed to map SCITOKENS authenticated identity 'https://issuer.example.org,alice', failing authentication to give another authentication method a go.",
        summary="{host} has no user for a SciToken that it was shown",
        meaning="The token of {identity} is valid, but no line of the map file covers it.",
        advice=(
            "If you know this issuer and subject, and mean to admit them, add a SCITOKENS line to the file that CERTIFICATE_MAPFILE names, and run ",
            Command("condor_reconfig"),
            ". Otherwise nothing needs doing.",
        ),
    ),
    Notice(
        pattern=r"WARNING: Not attempting to resolve '(?P<entry>[^'\n]*)' from the security list",
        example="WARNING: Not attempting to resolve 'cm.pool.test:9618?sock=collector' from the security list: it looks like a Sinful string.",
        summary="an ALLOW or DENY list on {host} has an entry that cannot match",
        meaning="The entry {entry} is a contact address. These lists take host names and IP addresses.",
        advice=(
            "Find the entry with ",
            Command("condor_config_val", "-dump", "-expand", "ALLOW_", "DENY_"),
            " and leave only the host's name in it. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
        until_reconfig=True,
    ),
    Notice(
        pattern=r"Warning: Collector information was not found in the configuration file",
        example="Warning: Collector information was not found in the configuration file. ClassAds will not be sent to the collector and this daemon will not join a larger Condor pool.",
        summary="{host} has no collector in its configuration",
        meaning="The {daemon} advertises itself to nobody, so it is in no pool.",
        advice=(
            "Set CONDOR_HOST, or COLLECTOR_HOST, to the central manager. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
        effect=Effect.DAEMON_CANNOT_WORK,
        until_reconfig=True,
    ),
    Notice(
        pattern=r"CONFIGURATION PROBLEM: Failed to insert ClassAd attribute (?P<name>\S+) =",
        example="CONFIGURATION PROBLEM: Failed to insert ClassAd attribute Rack = row 4.  The most common reason for this is that you forgot to quote a string value in the list of attributes being added to the STARTD ad.",
        summary="{host} cannot advertise {name}: its value does not parse",
        meaning="The attribute is missing from the ad, so jobs and policies that use it see it as undefined.",
        advice=(
            "Correct the knob {name}. Text needs double quotes. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
    ),
    Notice(
        pattern=r"WARNING: ignoring invalid (?P<knob>\w+) expression",
        example="WARNING: ignoring invalid SYSTEM_PERIODIC_HOLD expression : NumJobStarts >",
        summary="{host} ignores {knob}: it does not parse",
        meaning="That policy is not applied to any job.",
        advice=(
            "Correct {knob}. Then run ",
            Command("condor_reconfig"),
            " on {host}. The policy then applies to jobs already in the queue, and may hold or remove running ones.",
        ),
        until_reconfig=True,
    ),
    Notice(
        pattern=r"ERROR: Failed to parse (?P<knob>\w+) expression",
        example='ERROR: Failed to parse DAEMON_SHUTDOWN expression "State =="',
        summary="{host} ignores {knob}: it does not parse",
        meaning="The {daemon} goes on as if it were not set.",
        advice=("Correct {knob}, or remove it. Then run ", Command("condor_reconfig"), " on {host}."),
    ),
    Notice(
        pattern=r"WARNING: child process \d+ reports that it has spent [\d.]+% of its time waiting for a lock",
        example="WARNING: child process 4411 reports that it has spent 12.5% of its time waiting for a lock to its log file.  This could indicate a scalability limit that could cause system stability problems.",
        summary="daemons on {host} are slowed by waiting to write their log",
        meaning="Many processes share one log, and the disk does not keep up.",
        advice=(
            "Keep LOG and LOCK on a fast local disk, and turn off any extra debug levels, above all in SHADOW_DEBUG.",
        ),
    ),
    Notice(
        pattern=r'WARNING: Someone at (?P<peer>\S+) is trying to modify "(?P<knob>[^"\n]*)"',
        example='WARNING: Someone at 192.0.2.99 is trying to modify "START"',
        summary="{host} refused a remote change to its configuration",
        meaning="Someone at {peer} tried to set {knob}. Nothing was changed.",
        advice=(
            "Find out who ran condor_config_val at {peer}. If the change is wanted, make it in the config files on {host}.",
        ),
    ),
    Notice(
        pattern=r"No CCB registration was successful, but CCB_REQUIRED_TO_START",
        example="No CCB registration was successful, but CCB_REQUIRED_TO_START was true; exiting.",
        summary="the {daemon} on {host} exits because it cannot register with CCB",
        meaning="CCB_REQUIRED_TO_START is true, and no CCB server accepted it.",
        advice=(
            "Check that ",
            Command("condor_config_val", "CCB_ADDRESS"),
            " names a running collector, and read that collector's log for a refusal.",
        ),
        severity=Severity.ERROR,
        effect=Effect.DAEMON_CANNOT_WORK,
    ),
    Notice(
        pattern=r"WARNING: Encountered corrupt log record",
        example="WARNING: Encountered corrupt log record 654 (byte offset 5046225)",
        summary="the {daemon} on {host} found a damaged record in its saved state",
        meaning="This follows a crash or a full disk. A damaged last transaction is dropped; damage earlier in the file stops the daemon from starting.",
        advice=(
            "Copy the file in SPOOL before you change anything: job_queue.log for a schedd, Accountantnew.log for a negotiator. Check that disk for space and errors. If the daemon runs, check that its latest changes are there.",
        ),
    ),
    Notice(
        pattern=r"(?:ERROR saving to history file|ERROR opening history file|ERROR: failed to write job class ad to history file|Failed to rotate history file)",
        example="ERROR opening history file (/var/lib/condor/spool/history): Permission denied",
        summary="{host} cannot write its job history",
        meaning="Finished jobs may be missing from condor_history.",
        advice=(
            "Check that the condor user can write the file that the line names, and its folder, and that the disk has space.",
        ),
    ),
    Notice(
        pattern=r"(?:invalid |Invalid )(?P<knob>\w+_DIR) \([^\n]*?\): must point to a valid directory",
        example="invalid PER_JOB_HISTORY_DIR (/var/lib/gratia/data): must point to a valid directory; disabling per-job history output",
        summary="{knob} on {host} is not a folder",
        meaning="No per-job records are written, so accounting that reads them misses jobs.",
        advice=(
            "Create the folder, writable by the condor user, or correct {knob}. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
        until_reconfig=True,
    ),
    Notice(
        pattern=r"(?:WARNING WriteUserLog::writeEvent failed to open global log|WARNING: WriteUserLog::writeEvent global doWriteEvent|WARNING WriteUserLog::openGlobalLog failed to obtain)",
        example="WARNING WriteUserLog::writeEvent failed to open global log! The global event log will be missing an event.",
        summary="{host} cannot write its event log",
        meaning="Events are missing from it. Jobs are not affected.",
        advice=(
            "Check that the condor user can write the file that ",
            Command("condor_config_val", "EVENT_LOG"),
            " names, and its folder.",
        ),
    ),
    Notice(
        pattern=r'WriteUserLog::initialize: (?:safe_open_wrapper|safe_fopen_wrapper|mkdir_and_parents_if_needed)\w*\("(?P<path>[^"\n]*)".{0,20}?failed - errno (?!24 |28 |122 )\d+ \((?P<reason>[^)\n]*)\)',
        example='WriteUserLog::initialize: safe_open_wrapper("/home/alice/run/job.log") failed - errno 2 (No such file or directory)',
        summary="{host} cannot write a job's log file: {reason}",
        meaning="Events are missing from {path}. A job may be held for that, and a DAG that reads the file will wait.",
        advice=(
            "The job's owner should restore the folder of {path}, and be able to write to it. If many users are affected, check that their file system is mounted on {host}.",
        ),
        scope=Scope.JOB,
    ),
    Notice(
        # A wait starts at 20 or 600 seconds, and its first line is logged even when the credmon is quick.
        pattern=r"(?:Kerberos|OAuth|Password) User credentials not up-to-date\.\s+Will wait up to (?!20 |600 )",
        example="OAuth User credentials not up-to-date.  Will wait up to 10 more seconds.",
        summary="the {daemon} on {host} is waiting for the credmon",
        meaning="The credmon has not yet processed the users' credentials. Work that needs them waits, and fails if the wait runs out.",
        advice=(
            "If this goes on, check that CREDMON_OAUTH or CREDMON_KRB is in DAEMON_LIST on {host} and is running, and read its log in the folder that ",
            Command("condor_config_val", "LOG"),
            " names.",
        ),
    ),
    Notice(
        pattern=r"(?:Create_Thread: fork\(\) failed|Create Process: fork\(\) |ForkWorker::Fork: Fork failed|my_popenv: Failed to fork child)",
        example="Create Process: fork() for '/usr/sbin/condor_shadow' failed: Resource temporarily unavailable (11)",
        summary="the {daemon} on {host} cannot start new processes",
        meaning="The host is short of memory, or has reached a limit on processes.",
        advice=(
            "Check ",
            Command("free", "-m"),
            " and ",
            Command("systemctl", "show", "condor", "-p", "TasksCurrent", "-p", "TasksMax"),
            " on {host}. Free some memory, or raise the limit that was reached.",
        ),
        severity=Severity.ERROR,
    ),
)
