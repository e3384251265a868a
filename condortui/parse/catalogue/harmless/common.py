"""Harmless lines of any daemon."""

from condortui.model.event import Message
from condortui.model.notice import echo, harmless

# fmt: off
_START_AND_STOP = (
    harmless(r"\*\* Log last touched time unavailable", "** Log last touched time unavailable (No such file or directory)",
        "the log is new"),
    harmless(r"SharedPortEndpoint: failed to open \S+: No such file", "SharedPortEndpoint: failed to open /var/lock/condor/shared_port_ad: No such file or directory",
        "the shared port has not started yet"),
    harmless(r"WARNING: SharedPortEndpoint: removing pre-existing socket", "WARNING: SharedPortEndpoint: removing pre-existing socket /var/lock/condor/daemon_sock/collector",
        "a socket left by the last run is replaced"),
    harmless(r"DaemonCore: ERROR: Can't delete (?:pid|address|classad) file", "DaemonCore: ERROR: Can't delete address file /var/log/condor/.master_address",
        "the file was already gone at exit"),
    harmless(r"(?:WARNING: Failed to rotate old log|WARNING: Failed to rotate log)", "WARNING: Failed to rotate old log into file /var/log/condor/ShadowLog.old!",
        "two writers rotated the same log"),
    harmless(r"WARNING: History file rotation is disabled", "WARNING: History file rotation is disabled and it may grow very large.",
        "the site chose not to rotate its history"),
    harmless(r"(?:WARNING: GSI authentication is|WARNING: The use of SCHEDD_CRON_NAME|WARNING: pool signing key truncated)", "WARNING: GSI authentication is enabled by your security configuration! GSI is no longer supported.",
        "a note about an old setting"),
    harmless(r"Warning: mysin has length 0", "Warning: mysin has length 0 (ignore if produced by DAGMan; see gittrac #4987, #5031)",
        "the process has no command port and needs none"),
    harmless(r"Warning: setsockopt\(TCP_NODELAY\) failed", "Warning: setsockopt(TCP_NODELAY) failed.",
        "an optional tuning of a socket"),
    harmless(r"(?:Cannot open /proc/net/udp|Error skipping to end of in /proc/net/udp)", "Cannot open /proc/net/udp, no UDP statistics will be available",
        "optional statistics"),
    harmless(r"Unexpected permissions failure in setting", "Unexpected permissions failure in setting soft limit for max core sizesetrlimit(4, new = [rlim_cur = 1, rlim_max = 1])",
        "the daemon keeps the limit that it was started with"),
    harmless(r"Warning: When attempting to exec a new process, failed to nice", "Warning: When attempting to exec a new process, failed to nice(10): return code: -1, errno: 1 Operation not permitted",
        "the process runs at its usual priority"),
    harmless(r"FileLock::FileLock: File locks cannot be created on local disk", "FileLock::FileLock: File locks cannot be created on local disk - will fall back on locking the actual file.",
        "the file itself is locked instead"),
    harmless(r"Lock file \S+ cannot be deleted upon", "Lock file /tmp/condorLocks/1.lockc cannot be deleted upon lock file object destruction.",
        "another process still uses the lock"),
)

_OPTIONAL_PROGRAMS = (
    harmless(r"my_popenv: Failed to exec (?:\S*/)?(?:mailx?|sendmail), errno=2 ", "my_popenv: Failed to exec /usr/bin/mail, errno=2 (No such file or directory)",
        "an optional program is not installed"),
    harmless(r"(?:Failed to open Kerberos libraries|Failed to open Munge library|Failed to open SciTokens library|Failed to open VOMS library)", "Failed to open Munge library: libmunge.so.2: cannot open shared object file: No such file or directory",
        "an optional way to authenticate is not installed"),
    echo(r"(?:Failed to launch mailer process|Failed to access email program|ERROR: Cannot send email|ERROR: Can't send email|email_close: )", "Failed to launch mailer process: /usr/bin/mail",
        "mail about an event was not sent"),
)

_SESSIONS = (
    harmless(r"DC_AUTHENTICATE: (?:attempt to open invalid session|session \S+ NOT FOUND|Failed to send unknown session reply)", "DC_AUTHENTICATE: attempt to open invalid session cm:13:1798216352:0, failing; this session was requested by <192.0.2.11:33567>",
        "a peer used a session from before a restart, and will make a new one"),
    harmless(r"(?:ERROR: SECMAN:2004:Server rejected our session id|SECMAN:2004:Server rejected our session id)", "ERROR: SECMAN:2004:Server rejected our session id",
        "the peer has restarted, and a new session will be made"),
    harmless(r"SECMAN: (?:SetSessionExpiration|SetSessionLingerFlag|ExportSecSessionInfo) failed to find session", "SECMAN: SetSessionExpiration failed to find session <192.0.2.22:9618>#1798208831#2",
        "the claim's session had already ended"),
    harmless(r"DC_INVALIDATE_KEY: ", "DC_INVALIDATE_KEY: security session cm:13:1798216352:0 not found",
        "the session had already ended"),
    harmless(r"SEC_ENABLE_MATCH_PASSWORD_AUTHENTICATION: (?:warning - )?failed to (?:create security session|get session info)", "SEC_ENABLE_MATCH_PASSWORD_AUTHENTICATION: failed to create security session for <192.0.2.22:9618>#1, so will try to obtain a new security session",
        "the daemons authenticate in the usual way instead"),
    harmless(r"SECMAN: failed to create session \S+ \(key already exists\)", "SECMAN: failed to create session <192.0.2.22:9618>#1798208831#2 (key already exists).",
        "the session is already there"),
    harmless(r"Skipping validation error as this is a known host", "Skipping validation error as this is a known host.",
        "the certificate was accepted earlier"),
)

_CONNECTIONS = (
    harmless(r"DaemonCore: Can't receive command request from", "DaemonCore: Can't receive command request from 192.0.2.23 (perhaps a timeout?)",
        "a client connected and sent nothing"),
    harmless(r"(?:ERROR: DC_AUTHENTICATE unable to receive auth_info|ERROR: DC_AUTHENTICATE is TCP, unable to receive eom|DC_AUTHENTICATE: Failed to send nonce|DC_AUTHENTICATE: unable to send session|SECMAN: Error sending )", "DC_AUTHENTICATE: Failed to send nonce to peer at <192.0.2.11:37441>.",
        "a client hung up during the handshake"),
    harmless(r"(?:DaemonCore: handle_fetch_log|Can't compile regex for DC_CONFIG_VAL|Can't read parameter name|Can't send [^\n]{0,40} for DC_CONFIG|Can't send [^\n]{0,40} for CONFIG_VAL)", "Can't send reply for DC_CONFIG_VAL",
        "a tool hung up, or asked for something that is not there"),
    harmless(r"(?:Failed to receive query|Error sending query result|Error sending end-of-|Error sending EndOfResponse|Error sending Summary ad|Error flushing CEDAR socket)", "Error sending query result to client -- aborting",
        "a tool hung up before its answer was complete"),
    harmless(r"(?:WARNING: UDP does not support connecting to a shared port|CCBClient: WARNING: UDP not supported|SharedPortClient: WARNING: UDP not supported)", "WARNING: UDP does not support connecting to a shared port! (requested address is <192.0.2.22:9618> with SharedPortID=startd_10)",
        "an optional message could not go by UDP"),
    harmless(r"CCBClient: (?:failed to find requested connection id|streaming \(proxy\) connection to .{1,1500}? falling back)", "CCBClient: failed to find requested connection id 8f3a.",
        "the connection came late, or is made another way"),
    echo(r"(?:condor_read|condor_write)\(\):? (?:Socket closed|failed: (?:recv|send)\b.{0,1500}?(?:reset by peer|Broken pipe|timed out|errno ?= ?(?:0|32|54|104|110|10053|10054)\b)|recv\(\) returned -1|send\(\) returned -1)", "condor_read(): Socket closed abnormally when trying to read 5 bytes from <192.0.2.22:9618>, errno=104 Connection reset by peer",
        "the peer closed the connection"),
    # A collector or schedd that is too slow may leave no other trace.
    echo(r"condor_write\(\): timed out writing (?:buffer|\d+ bytes to (?!collector|schedd))", "condor_write(): timed out writing 4096 bytes to <192.0.2.22:40112>",
        "the peer stopped reading"),
    echo(r"(?:Buf::write\(\): |Buf::read\(\): |IO: Failed to read packet header|IO: Packet read failed|IO: EOF reading packet)", "Buf::write(): condor_write() failed",
        "the connection was already broken"),
    echo(r"AUTHENTICATE: handshake failed", "AUTHENTICATE: handshake failed!",
        "the peer hung up before authentication began"),
    echo(r"SECMAN: (?:[Ff]ailed to (?:end classad message|send DC_AUTHENTICATE|send auth_info|read resume session response)|could not receive session info)", "SECMAN: Failed to read resume session response classad from server.",
        "the peer hung up during the handshake"),
    echo(r"(?:ERROR: SECMAN:|SECMAN:)(?:2007:|2011:Connection closed)", "ERROR: SECMAN:2007:Failed to end classad message.",
        "the peer hung up during the handshake"),
    echo(r"DaemonCommandProtocol: TCP connection to \S+ failed", "DaemonCommandProtocol: TCP connection to <192.0.2.22:9618> failed.",
        "the peer hung up"),
    # A longer error stack may end in the cause, so only these short ones count.
    echo(r"Failed to send [A-Z_]+ to .{1,1500}?:\s*(?:$|(?:SECMAN:(?:2003|2007|2011)|SECMAN:2004:Server rejected|CEDAR:600\d))", "Failed to send RELEASE_CLAIM to startd slot1@ep2.pool.test <192.0.2.22:9618> for alice: SECMAN:2007:Failed to end classad message.",
        "the peer had gone"),
    echo(r"(?:Can't read end_of_message|Can't read end of message|Could not read eom|handle_off_|handle_set_|handle_reconfig: |handle_config: failed to read)", "Can't read end_of_message",
        "the peer hung up in mid-command"),
    echo(r"SharedPortClient: failed to (?:send|pass socket|more args|receive result)", "SharedPortClient: failed to send target id schedd_10_c071 to <192.0.2.11:9618>.",
        "the connection was already broken"),
    echo(r"SharedPortEndpoint: failed to (?:read command|read end of message|receive message containing)", "SharedPortEndpoint: failed to read command on /var/lock/condor/daemon_sock/schedd_10_c071",
        "the connection was already broken"),
    echo(r"CCBClient: (?:received failure message from CCB server|failed to read (?:hello|reverse connection) message|Failed to read response)", "CCBClient: received failure message from CCB server collector cm.pool.test in response to request for reversed connection to startd slot1@ep1.pool.test: CCB server rejecting request for ccbid 12",
        "the daemon behind the CCB server could not be reached"),
    echo(r"Collector update failed; will try to get a token request", "Collector update failed; will try to get a token request for trust domain pool.test, identity (default).",
        "the daemon asks for a token because it could not authenticate"),
    echo(r"Failed to retrieve a new token: ", "Failed to retrieve a new token: DAEMON:4:Request failed.",
        "the collector dropped a token request that followed a refused update"),
    echo(r"Failed to request a new token: .{0,1500}?(?:failed to start command|[Ff]ailed to connect)", "Failed to request a new token: DAEMON:1:failed to start command for token request with remote daemon at '<192.0.2.10:9618>'.",
        "the token request failed as the update before it did"),
)

_PROCESSES = (
    harmless(r"(?:Send_Signal error: kill\(\d+,\d+\) failed: errno=3 |error unregistering pid \d+ with the procd)", "Send_Signal error: kill(4411,15) failed: errno=3 No such process",
        "the process had already exited"),
    harmless(r"(?:ProcAPI::|ProcAPI: )[^\n]{0,200}?(?:not found|No such (?:file|process)|does not exist)", "ProcAPI::getProcInfo() pid 4411 not found",
        "the process had already exited"),
    harmless(r"Timer -?\d+ not found", "Timer 12 not found",
        "the timer had already fired"),
    harmless(r"DaemonCore::PidEntry::pipeFullWrite: Unable to write to fd \d+ \(errno = 32\)", "DaemonCore::PidEntry::pipeFullWrite: Unable to write to fd 65540 (errno = 32).  Aborting write attempts.",
        "a child did not read its input"),
    echo(r"(?:ChildAliveMsg: failed to send|DaemonKeepAlive: Leaving SendAliveToParent|DaemonCore: Leaving SendAliveToParent|Failed to read ChildAlive packet)", "ChildAliveMsg: failed to send DC_CHILDALIVE to parent daemon at <192.0.2.10:46094> (try 1 of 3): CEDAR:6002:failed to send EOM",
        "a keep-alive was lost, and is sent again"),
    echo(r"(?:Warning: Failed to create IPv[46] command socket|Failed to listen\(\d+\) on |Failed to bind to command ReliSock|Error: BindAnyCommandPort failed|Your system network settings)", "Warning: Failed to create IPv4 command socket for ports 9618/9618no UDP.",
        "the line before it says why the port could not be used"),
)
# fmt: on

LINES: tuple[Message, ...] = (*_START_AND_STOP, *_OPTIONAL_PROGRAMS, *_SESSIONS, *_CONNECTIONS, *_PROCESSES)
