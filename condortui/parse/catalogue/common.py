"""Messages that any daemon writes."""

import re

from condortui.model.intake import GAP_MARK
from condortui.model.logs.event import Message
from condortui.model.logs.kinds import Kind
from condortui.parse.catalogue.shapes import EPOCH_SECONDS, ERROR, FATAL, JOB, PID, REASON, SINFUL, WARNING

# A port can follow only an IPv4 address or a closing bracket. The last group of a bare IPv6 address is not a port.
_AFTER_ADDRESS = r"(?:(?<=\.\d)|(?<=\.\d\d)|(?<=\.\d\d\d)|(?<=\]))"
_PORT_AND_OPTIONS = r":\d+(?:\?[^\s>]*)?"
_PEER = rf"<?(?P<peer>\[[^\]\s]*\]|[^\s<>]+?)(?:{_AFTER_ADDRESS}{_PORT_AND_OPTIONS})?>?"
# `command 442 (REQUEST_CLAIM)`, or a few words that describe the request.
_REQUEST = r"(?:command \d+ \((?P<command>[^)\n]*)\)|(?P<what>[^,\n]*))"
# Authentication methods log their successes too. A line is a failure if a word of failure comes later in it,
# or if its first words said so already: `AUTH_ERROR`, `Failed to verify token`.
_IS_A_FAILURE = r"(?=.{0,200}?(?i:error|fail|unable|could not|cannot|invalid|expired|not found)|(?<=ERROR)|(?<=token))"
# The name is in quotes or follows `IP address of`. A line that starts `Failed to resolve ` counts without one.
_UNRESOLVED_NAME = r"(?:[^'\n]*'(?P<name>[^'\n]*)'| IP address of (?P<host>\S+)|(?<=resolve ))"

_EXITING = r"\*\*\*\* condor_\S+ \(condor_(?P<daemon>\w+)\) (?:pid \d+ )?EXITING WITH STATUS "

# fmt: off
VERSION = Message(Kind.VERSION, r"\*\* \$CondorVersion: (?P<version>\d[\d.]*)", "version {version}",
    "** $CondorVersion: 23.9.6 2026-07-12 PackageID: 23.9.6+dfsg-2.1+b10 $")
ADDRESS = Message(Kind.ADDRESS, rf"DaemonCore: (?:private )?[Cc]ommand [Ss]ocket at (?P<address>{SINFUL})", "listening at {address}",
    "DaemonCore: command socket at <192.0.2.11:9618?addrs=192.0.2.11-9618&alias=ap1.pool.test&noUDP&sock=schedd_10_c071>")

LIFE = (
    VERSION,
    ADDRESS,
    Message(Kind.DAEMON_STARTED, r"\*\* condor_\S+ \(CONDOR_(?P<daemon>\w+)\) STARTING UP", "started",
        "** condor_schedd (CONDOR_SCHEDD) STARTING UP"),
    Message(Kind.DAEMON_EXITED, rf"{_EXITING}(?P<status>0|99)\b", "exited with status {status}",
        "**** condor_startd (condor_STARTD) pid 13 EXITING WITH STATUS 0"),
    Message(Kind.DAEMON_EXITED, rf"{_EXITING}(?P<status>\d+)", "exited with status {status}",
        "**** condor_startd (condor_STARTD) pid 13 EXITING WITH STATUS 4", WARNING),
    Message(Kind.RECONFIGURED, r"Got SIGHUP", "re-read its configuration",
        "Got SIGHUP.  Re-reading config files."),
)

AUTHORIZATION = (
    Message(Kind.PERMISSION_DENIED, rf"(?:DaemonCore: PERMISSION DENIED to |PERMISSION DENIED to )(?P<user>.{{1,200}}?) from host {_PEER} for {_REQUEST}(?:, access level (?P<level>\w+))?(?:: reason: {REASON})?", "DENIED {command}{what} from {peer}",
        "PERMISSION DENIED to condor@password from host 192.0.2.11 for command 442 (REQUEST_CLAIM), access level DAEMON: reason: DAEMON authorization policy denies IP address 192.0.2.11", ERROR),
    Message(Kind.PERMISSION_DENIED, r"DaemonCore: PERMISSION DENIED for (?P<number>\d+)(?: \((?P<command>\w*)\))? via (?P<via>\w+)(?: from (?!host )(?P<user>\S+))? from host (?P<peer>\S+)(?: \(access level (?P<level>\w+)\))?", "DENIED command {number} from {peer}: no security session",
        "DaemonCore: PERMISSION DENIED for 442 (REQUEST_CLAIM) via TCP from host <192.0.2.11:40112> (access level DAEMON)", ERROR),
    Message(Kind.PERMISSION_DENIED, rf"(?:DaemonCore: PERMISSION DENIED|PERMISSION DENIED){REASON}", "DENIED {reason}",
        "PERMISSION DENIED to alice@pool.test", ERROR),
    Message(Kind.PERMISSION_DENIED, r"DC_AUTHENTICATE: authentication of (?P<peer>\S+) was successful but resulted in a (?P<reason>limited authorization)[^(\n]*\(\d+ (?P<command>\w+)", "DENIED {command} from {peer}: its token does not allow it",
        "DC_AUTHENTICATE: authentication of <192.0.2.21:40112> was successful but resulted in a limited authorization which did not include this command (0 UPDATE_STARTD_AD), so aborting.", ERROR),
    # Only D_SECURITY logs this. A command that several levels allow is tried at each in turn.
    Message(Kind.PERMISSION_GRANTED, r"PERMISSION GRANTED to .{1,200}? from host (?P<peer>\S+) for command \d+ \((?P<command>[^)\n]*)\)", "allowed {command} from {peer}",
        "PERMISSION GRANTED to condor@pool.test from host 192.0.2.21 for command 67 (CCB_REGISTER), access level ADVERTISE_STARTD: reason: allowed"),
    Message(Kind.DENIED_BY_PEER, r'(?:SECMAN: FAILED: |ERROR: SECMAN:2010:)Received "DENIED" from server for user (?P<user>\S+)(?: using method (?P<method>\w+))?', "a peer DENIED its request as user {user}",
        'SECMAN: FAILED: Received "DENIED" from server for user condor@password using method IDTOKENS.', ERROR),
)

AUTHENTICATION = (
    Message(Kind.AUTHENTICATION_FAILED, rf"DC_AUTHENTICATE: required authentication of (?P<client>\S+) failed:?\s*{REASON}", "could not authenticate {client}",
        "DC_AUTHENTICATE: required authentication of 192.0.2.23 failed: AUTHENTICATE:1003:Failed to authenticate with any method|AUTHENTICATE:1004:Failed to authenticate using IDTOKENS", WARNING),
    Message(Kind.AUTHENTICATION_FAILED, r"DC_AUTHENTICATE: authentication of (?P<client>\S+) (?P<reason>did not result in a valid mapped user name.*)", "could not map {client} to a user",
        "DC_AUTHENTICATE: authentication of <192.0.2.23:40112> did not result in a valid mapped user name, which is required for this command (1112 QMGMT_WRITE_CMD), so aborting.", WARNING),
    Message(Kind.AUTHENTICATION_FAILED, r"DC_AUTHENTICATE: (?:reason for authentication failure: )?(?P<reason>(?:authenticate failed|Unable to reconcile|AUTHENTICATE:).*)", "authentication failed: {reason}",
        "DC_AUTHENTICATE: Unable to reconcile!", WARNING),
    Message(Kind.AUTHENTICATION_FAILED, r"SECMAN: required authentication with (?P<server>.{1,1500}?) failed, so aborting command (?P<command>\w+)", "could not authenticate with {server}",
        "SECMAN: required authentication with collector cm.pool.test failed, so aborting command UPDATE_STARTD_AD.", WARNING),
    Message(Kind.AUTHENTICATION_FAILED, r"(?:ERROR: AUTHENTICATE:|AUTHENTICATE:|ERROR: SECMAN:2004:.{0,300}?AUTHENTICATE:)(?P<reason>\d+:.*)", "authentication failed: {reason}",
        "ERROR: AUTHENTICATE:1003:Failed to authenticate with any method|AUTHENTICATE:1004:Failed to authenticate using FS", WARNING),
    Message(Kind.AUTHENTICATION_FAILED, r"AUTHENTICATE: (?P<reason>no available authentication methods succeeded.*)", "authentication failed: {reason}",
        "AUTHENTICATE: no available authentication methods succeeded, failing!", WARNING),
    Message(Kind.AUTHENTICATION_FAILED, rf"(?:SSL Auth|SSL: |SCITOKENS|SciToken|KERBEROS|TOKEN|GSS |Condor GSI|GSI:|MUNGE|AUTH_ERROR|Failed to verify token|Failed to deserialize scitoken){_IS_A_FAILURE}", "{body}",
        "SSL Auth: Error loading private key from file", WARNING),
    Message(Kind.AUTHENTICATION_FAILED, r"(?:-Error with certificate|Unable to initialize kerberos|Authentication Error|PW: Client received ERROR|PW: Server received ERROR|PW: Server detected)", "{body}",
        "-Error with certificate at depth: 0", WARNING),
    # A client's SECMAN line has no reason. Whatever sent the command logs it next, after words of its own.
    Message(Kind.AUTHENTICATION_FAILED, r"(?:Failed to |Can't |Cannot |Could not |Unable to ).{1,300}?: (?P<reason>AUTHENTICATE:\d+:.*)", "authentication failed: {reason}",
        "Failed to send RESCHEDULE to negotiator cm.pool.test: AUTHENTICATE:1006:exceeded 1798551363 deadline during authentication", WARNING),
)

NETWORK = (
    Message(Kind.COLLECTOR_UNREACHABLE, r"(?:Failed to start non-blocking update to |Failed to send non-blocking update to |Failed to send update to |Can't connect to collector )(?P<server>.*)", "could not update the collector",
        "Failed to start non-blocking update to <192.0.2.10:9618>.", WARNING),
    # `CCB server in 60 seconds` names no server.
    Message(Kind.COLLECTOR_UNREACHABLE, r"CCBListener: (?P<ccb>connection to|failed to receive message from|no activity from|registration with) CCB server(?: (?!in )(?P<server>[^\s;]+))?", "lost contact with the CCB server {server}",
        "CCBListener: connection to CCB server cm.pool.test:9618 failed; will try to reconnect in 60 seconds.", WARNING),
    Message(Kind.COLLECTOR_UNREACHABLE, r"(?:ERROR: SECMAN:2003:TCP|SECMAN:2003:TCP) (?:auth )?connection to (?P<server>collector .*) failed", "could not reach the collector",
        "ERROR: SECMAN:2003:TCP connection to collector cm.pool.test failed.", WARNING),
    Message(Kind.COLLECTOR_UNREACHABLE, r"(?:Couldn't fetch ads|Error sending update to|Can't send UPDATE_|Can't send EOM to the collector|Failed to send TCP update|Failed to send UDP update|Failed to locate collector|Error: Couldn't contact the condor_collector)", "{body}",
        "Couldn't fetch ads: communication error", WARNING),
    Message(Kind.NAME_RESOLUTION, r"(?:Can't resolve collector |Unable to resolve COLLECTOR_HOST \(|Error: unknown host |ERROR: unknown host |unknown host |Can't find address for collector )(?P<name>[^\s;)]+)", "could not resolve {name}",
        "Can't resolve collector cm.pool.test; skipping update", WARNING),
    Message(Kind.NAME_RESOLUTION, rf"(?:init_local_hostname|ipv6_getaddrinfo|IPVERIFY: unable to resolve|IPVERIFY: unable to lookup|Failed to resolve |failed to resolve |Failing attempt to update or invalidate collector ad because of missing){_UNRESOLVED_NAME}", "could not resolve {name}{host}",
        "IPVERIFY: unable to resolve IP address of ap9.pool.test", WARNING),
    Message(Kind.NAME_RESOLUTION, r"WARNING: forward resolution of (?P<name>\S+) doesn't match", "{name} does not resolve back to its address",
        "WARNING: forward resolution of ep1.pool.test doesn't match 192.0.2.21!", WARNING),
    Message(Kind.CONNECT_FAILED, rf"attempt to connect to (?P<server>.{{1,1500}}?) (?:failed:?|timed out)\s*{REASON}", "could not connect to {server}: {reason}",
        "attempt to connect to <192.0.2.22:9618> failed: No route to host (connect errno = 113).", WARNING),
    # A peer has an address or an @ in it, which tells it from a local socket or service.
    Message(Kind.CONNECT_FAILED, r"(?:Failed to connect to |Can't connect to |Failed to reverse connect to |ERROR: SECMAN:2003:TCP connection to |ERROR: SECMAN:2003:TCP auth connection to |CEDAR:6001:Failed to connect to |ERROR: CEDAR:6001:Failed to connect to )(?P<server>.*[<@].*?)(?: failed\.?)?$", "could not connect to {server}",
        "Failed to connect to alice@pool.test (<192.0.2.11:9618>)", WARNING),
    # A tool that asks for a daemon which is not there is no fault of the pool. The reason follows the last colon.
    Message(Kind.CONNECT_FAILED, r"(?:SharedPortServer: |SharedPortClient: )[^:\n]{0,40}failed to connect (?:to )?(?P<daemon>schedd|startd|collector|negotiator|master)\S* (?!as requested by TOOL)(?:as requested by [^<\n]{0,40}(?P<client><[^>\s]*>))?.*: (?P<reason>[^:\n]*)$", "could not pass a connection to the {daemon}",
        "SharedPortServer: server was busy, failed to connect collector as requested by <192.0.2.11:45231>: primary (<cookie>/collector): Connection refused (111)", WARNING),
    Message(Kind.CLOCK_SKEW, r"(?:KERBEROS: Clock skew|AUTH_ERROR: Clock skew)", "{body}",
        "KERBEROS: Clock skew too great", WARNING),
    Message(Kind.SIGNAL_FAILED, r"Send_Signal: (?:ERROR|Warning: could not send)", "could not send a signal to a process",
        "Send_Signal: ERROR Connect to <192.0.2.21:2345> failed."),
)

_CANNOT_LOG = Message(Kind.CANNOT_LOG, r"(?:dprintf\(\) had a fatal error|ERROR: Shadow had fatal error writing)", "could not write its log",
    "dprintf() had a fatal error in pid 34", ERROR)

PROCESS = (
    _CANNOT_LOG,
    Message(Kind.FATAL_ERROR, FATAL, "fatal error: {reason}",
        'ERROR "Assertion ERROR on (daemonCore)" at line 6079 in file ./src/condor_utils/file_transfer.cpp', ERROR),
    Message(Kind.DAEMON_HUNG, rf"ERROR: Child pid {PID} appears hung", "child process {pid} is not responding and is being killed",
        "ERROR: Child pid 13 appears hung! Killing it hard.", ERROR),
    Message(Kind.CLOCK_SKEW, r"(?:Time skip noticed|The system clock)\D*(?P<seconds>\d+) seconds", "the clock jumped {seconds} s",
        "Time skip noticed.  The system clock jumped approximately 3600 seconds.", WARNING),
    Message(Kind.JOB_ERROR, rf"JobRouter failure \(src={JOB}[^)\n]*\): {REASON}", "could not route the job: {reason}",
        "JobRouter failure (src=7.0,route=Site): failed to submit job", WARNING),
)

_DUMP = rf"Stack dump for process {PID} at timestamp (?P<epoch>{EPOCH_SECONDS})"

# These are written with no time in front of them.
HEADERLESS = (
    Message(Kind.STACK_DUMP, _DUMP, "crashed and wrote a stack dump",
        "Stack dump for process 13 at timestamp 1798199883 (12 frames)", ERROR),
    Message(Kind.STACK_DUMP, rf"Caught signal (?P<signal>\d+): si_code=(?P<code>-?\d+)(?:, si_pid=(?P<sender>\d+), si_uid=(?P<uid>\d+))?(?:.*\n{_DUMP})?", "crashed with {signal}",
        "Caught signal 11: si_code=0, si_pid=32, si_uid=0, si_addr=0x20\nStack dump for process 13 at timestamp 1798199883 (12 frames)", ERROR),
    Message(Kind.GAP, re.escape(GAP_MARK) + REASON, "lines may be missing: {reason}",
        GAP_MARK + "the log was truncated", WARNING),
    _CANNOT_LOG,
)

# These count wherever they stand in a line that nothing else explains.
ANYWHERE = (
    Message(Kind.NAME_RESOLUTION, r"(?:Name or service not known|Temporary failure in name resolution)", "{body}",
        "Name or service not known (-2)", WARNING),
    Message(Kind.DISK_FULL, r"No space left on device", "{body}",
        "No space left on device (errno=28)", ERROR),
    Message(Kind.DISK_FULL, r"Disk quota exceeded", "{body}",
        "Disk quota exceeded (errno=122)", ERROR),
    Message(Kind.FD_EXHAUSTION, r"(?:Too many open files|file descriptor safety level exceeded|OUT OF FILE DESCRIPTORS)", "{body}",
        "Too many open files (errno=24)", ERROR),
)
# fmt: on

FAULTS = (*AUTHORIZATION, *NETWORK, *AUTHENTICATION, *PROCESS)
