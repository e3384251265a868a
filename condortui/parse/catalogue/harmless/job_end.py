"""Lines from the life of a job on its execute host, above all its end, when processes and files vanish in any order."""

from condortui.model.logs.notice import echo, harmless

_STARTER_IS_GONE = "the starter had already exited"
_PROCESS_IS_GONE = "the job's processes had already exited"
_SHADOW_IS_GONE = "the connection to the shadow had closed"
_SAID_BEFORE = "an earlier line says why"
_TRANSFER_STOPPED = "the transfer had stopped, and another line says why"
_ONLY_STATISTICS = "only the job's usage figures are affected"
_NO_SUCH_FILE = r".{0,500}?(?:No such file|No such process|No such device)"

# fmt: off
LINES = (
    harmless(r"(?:Failed to write ToE tag|Failed to open \.job\.ad, can't forward ToE tag)", "Failed to write ToE tag to .job.ad file (13): Permission denied", "healthy jobs log it as they end"),
    harmless(r"Failed to open '[^'\n]*\.update\.ad' to read update ad: No such file", "Failed to open '/var/lib/condor/execute/dir_37/htcondor/.update.ad' to read update ad: No such file or directory (2).", "the startd has not written an update for this job"),
    harmless(rf"Failed to open '[^'\n]*' for writing update ad{_NO_SUCH_FILE}", "Failed to open '/var/lib/condor/execute/dir_35/.update.ad.tmp' for writing update ad: No such file or directory (2).", "the job's folder is not there yet, or is gone"),
    harmless(r"Could not read job ClassAd update from starter", "Could not read job ClassAd update from starter, assuming final_update", _STARTER_IS_GONE),
    echo(r"(?:Error sending signal to starter|State change: Error sending signals to starter|error killing process family of starter|Failed to vacate job \(starter pid|Failed to send vacate message to starter)", "Error sending signal to starter, errno = 0 (No error)", _STARTER_IS_GONE),
    harmless(r"Warning: starter exited while in unexpected state", "Warning: starter exited while in unexpected state Owner", "the claim had already ended"),
    harmless(r"Unable to unset monitors in claim destructor", "Unable to unset monitors in claim destructor.  The StartOfJob* attributes will be stale.  (0x1, 0x0)", "the slot had already been deleted"),
    echo(r"check_recovery_file(?:: could not open|: Failed to remove)", "check_recovery_file: could not open '/var/lib/condor/execute/dir_35/.recover', error 13 : Permission denied", "the startd is cleaning up after a starter"),
    harmless(r"startd_exit: Failed to remove file", "startd_exit: Failed to remove file '/var/log/condor/.startd_claim_id.slot1'", "the file was never written"),
    echo(r"(?:After chmod\(\), still can't remove |Can't remove )\"[^\"\n]*[/\\]dir_\d+", 'After chmod(), still can\'t remove "/var/lib/condor/execute/dir_35" as directory owner, giving up!', "the startd removes what a starter leaves, and logs it if it cannot"),
    echo(r"(?:Delete of execute directory '|Initial cleanup of LV )", "Delete of execute directory '/var/lib/condor/execute/dir_35' failed. will try again later", "the startd tries again, and logs it if that fails too"),
    harmless(r"(?:Removing \S+ as \S+ failed, trying again|WARNING: \S+ still exists after trying to remove it as the owner|Directory::do_remove_file\(\): Failed to unlink\(.*does not exist anymore)", "Removing /var/lib/condor/execute/dir_35 as PRIV_CONDOR failed, trying again as file owner", "the removal is tried again in another way"),
    harmless(rf"Directory::stat\(\) failed for {_NO_SUCH_FILE}", 'Directory::stat() failed for "/var/lib/condor/execute/dir_35/tmp1", errno: 2 (No such file or directory)', "a file was removed while its folder was being measured"),
    harmless(r"Can't open directory \"[^\"\n]*[/\\]dir_\d+[^\"\n]*\" as .{1,40}errno: (?:2|13) ", 'Can\'t open directory "/var/lib/condor/execute/dir_35/work" as PRIV_USER, errno: 13 (Permission denied)', "the job removed or closed a folder of its own"),
    harmless(r"Unable to chown .*This is probably harmless", "Unable to chown /tmp/a from 1 to 2.2.  Process lacks the ability to change UIDs (probably isn't root).  This is probably harmless.  Skipping chown attempt.", "HTCondor does not run as root here"),

    harmless(r"Result of \"(?:unregister_family|kill_family|get_usage|signal_process|suspend_family|continue_family)\" operation from ProcD: ERROR: (?:No family with the given PID|The given PID is not)", 'Result of "unregister_family" operation from ProcD: ERROR: No family with the given PID is registered', _PROCESS_IS_GONE),
    harmless(r"(?:error getting family usage|error polling family usage|error getting full usage info)", "error getting family usage for pid 58 in VanillaProc::JobReaper()", _ONLY_STATISTICS),
    harmless(r"ProcAPI(?: sanity failure|: pid # \d+ was not found|: /proc/\d+/status not found|: Unexpected short scan|: detected invalid read|: Could not confirm process|: sysctl\(\)|: proc_pid_rusage|: Read error on /proc/|: Unexpected error on /proc/|::getProcInfo\(\) Error opening /proc/)", "ProcAPI sanity failure on pid 58, cpuusage = -0.000123", "a process changed while it was being measured"),
    harmless(r"Warning, expected subfamily pid of \d+ was not found", "Warning, expected subfamily pid of 58 was not found in /proc, adding to set of assumed alived pids", "a process changed while it was being measured"),
    harmless(r"(?:signal_process|continue_family|kill_family|unregister_family|has_been_oom_killed) cgroup not found for pid", "kill_family cgroup not found for pid 58, not killing", "that process has no cgroup of its own"),
    harmless(r"ProcFamilyDirectCgroupV[12]::get_usage cannot ", "ProcFamilyDirectCgroupV2::get_usage cannot open /sys/fs/cgroup/htcondor/job/memory.peak: 2 No such file or directory", _ONLY_STATISTICS),
    harmless(rf"ProcFamilyDirectCgroupV[12](?:::\w+)? (?:cannot open|error removing cgroup) {_NO_SUCH_FILE}", "ProcFamilyDirectCgroupV2::signal_process cannot open /sys/fs/cgroup/htcondor/job/cgroup.procs: 2 No such file or directory", "the job's cgroup is not there yet, or is gone"),
    harmless(rf"trimCgroupTree: cannot open {_NO_SUCH_FILE}", "trimCgroupTree: cannot open /sys/fs/cgroup/htcondor/job/cgroup.kill: 2 No such file or directory", "the job's cgroup is not there yet, or is gone"),
    harmless(rf"Error setting cgroup (?:swap|memsw) limit {_NO_SUCH_FILE}", "Error setting cgroup swap limit of 0 in cgroup /sys/fs/cgroup/htcondor/job/memory.swap.max: No such file or directory", "this kernel does not account for swap"),
    harmless(r"Error reading (?:user_usec|system_usec) field", "Error reading user_usec field out of cpu.stat", _ONLY_STATISTICS),
    harmless(r"Unable to (?:open|write into) oom_(?:score_)?adj", "Unable to write into oom_adj file for the starter: (errno=13, Permission denied)", "the job runs with the default out-of-memory score"),
    harmless(r"Failed to send graceful kill signal", "Failed to send graceful kill signal 15 to pid 58; escalating to hard kill now", _PROCESS_IS_GONE),
    harmless(r"WARNING: job renice value ", "WARNING: job renice value (25) is too high: adjusted to 19", "the nearest allowed value is used"),
    harmless(r"warning: \S+ not specified as full path", "warning: Out not specified as full path, prepending job's IWD (/home/alice)", "a relative path is allowed"),
    harmless(r"warning: unable to chmod .* to ensure execute bit", "warning: unable to chmod /bin/sleep to ensure execute bit is set: Operation not permitted", "if the program cannot be run, a later line says so"),
    harmless(r"Refusing shadow's request to update proxy", "Refusing shadow's request to update proxy as this job has no proxy", "the job needs no proxy"),

    harmless(r"(?:Failed to inspect \(for removal\) container|Inspection of container ).*sleeping a second", "Failed to inspect (for removal) container 'HTCJob7_0_slot1_PID50'; sleeping a second (0 already slept) to give Docker a chance to catch up.", "Docker is asked again"),
    harmless(r"(?:Can't connect to /var/run/docker\.sock|Can't create unix domain socket, no docker|Can't send request to docker server|Cannot retrieve docker universe statistics|Warning: Reporting containers base memory)", "Can't send request to docker server, no statistics will be available", _ONLY_STATISTICS),
    harmless(r"Unable to docker rmi ", "Unable to docker rmi debian:12", "an image that is in use stays in the cache"),
    harmless(r"Container \S+ remove failed -- does it even exist", "Container HTCJob7_0_slot1_PID50 remove failed -- does it even exist? If so, startd will remove on next boot.", "the container was never made, or is removed later"),
    harmless(r"(?:Cannot open file .{1,500}? peeking at logs|Cannot stat file .{1,500}? peeking at logs|Failed to send .{1,500}? peeking at logs|Failed to read request for peeking)", "Cannot open file out.txt for peeking at logs (errno=2, No such file or directory).", "someone's condor_tail failed, and the job runs on"),

    echo(r"(?:i/o error result is |RPC error: disconnected from shadow)", "i/o error result is 0, errno is 104 (Connection reset by peer)", _SHADOW_IS_GONE),
    echo(r"(?:Failed to send job exit status to shadow|Failed to send starter error string to Shadow|JICShadow::updateShadow\(\): failed|Failed to get job ad from shadow|Failed to get job info from Shadow)", "Failed to send job exit status to shadow", _SHADOW_IS_GONE),
    echo(r"(?:JobExit\(\) failed, waiting|JIC::transferOutput\(\) failed, waiting|JIC::allJobsDone\(\) failed, waiting)", "JobExit() failed, waiting for job lease to expire or for a reconnect attempt", _SHADOW_IS_GONE),
    echo(r"SEC_ENABLE_MATCH_PASSWORD_AUTHENTICATION: failed to get security session info from shadow", "SEC_ENABLE_MATCH_PASSWORD_AUTHENTICATION: failed to get security session info from shadow.  Skipping creation of match security session.", "the starter authenticates in the ordinary way instead"),
    echo(r"Unable to (?:refuse|update) X509 proxy .*has client gone away", "Unable to update X509 proxy request -- has client gone away?", _SHADOW_IS_GONE),
    echo(r"(?:Failed to send job ClassAd update to startd|Failed to send update command \d+ to startd|Failed to receive reply for command \d+ to startd|Failed to send response to startd in)", "Failed to send job ClassAd update to startd.", "the startd had stopped listening to this starter"),
    echo(r"Skipping execution of Job \S+ because of ", "Skipping execution of Job 1.0 because of setup failure.", _SAID_BEFORE),
    echo(r"(?:Failed to open some/all of the std files|Failed to start main job|DockerProc::StartJob\(\): failed to open std|Failed to intialize user_priv|ERROR: Failed to determine what user to run this job as)", "Failed to open some/all of the std files...", _SAID_BEFORE),
    echo(r"(?:Failed to transfer checkpoint|JICShadow::uploadWorkingFiles\(\) failed|Couldn't initialize IO Proxy)", "Failed to transfer checkpoint.", _SAID_BEFORE),

    harmless(r"Transfer exit info: Success = True", "Transfer exit info: Success = True | Error[0.0] = '' | Ack = BOTH | Line = 0 | Files = 1 | Retry = False", "the transfer succeeded"),
    echo(r"(?:Transfer exit info: Success = False|Sandbox transfer failed|JICShadow::transferOutputMopUp)", "Transfer exit info: Success = False | Error[13.32] = '|Error: sending file /bin/sleep' | Ack = DOWNLOAD | Line = 5642 | Files = 0 | Retry = True", _TRANSFER_STOPPED),
    echo(r"DoDownload: (?:exiting with (?:up|down)load errors|failed to receive xfer info|failed on eom before GoAhead|failed to read mkdir mode|file transfer failed for |When sending upload summaries)", "DoDownload: exiting with download errors", _TRANSFER_STOPPED),
    echo(r"DoUpload: (?:failed on eom before GoAhead|failed to send (?:xfer_info|mkdir mode|fullname)|socket communication failure|file transfer failed for )", "DoUpload: failed on eom before GoAhead; exiting at 5286", _TRANSFER_STOPPED),
    echo(r"(?:ObtainAndSendTransferGoAhead: failed on|Failed to receive GoAhead message|Failed to send GoAhead message|ReliSock::put_file_with_permissions\(\): Failed to send|ReliSock::get_file_with_permissions\(\): Failed to read permissions|Failed to receive download acknowledgment|Failed to send download acknowledgment|Failed to send download failure report|FileTransfer::HandleCommands failed to read transkey)", "ObtainAndSendTransferGoAhead: failed on alive_interval before GoAhead", _TRANSFER_STOPPED),
    harmless(r"DoUpload: Can't defer ", "DoUpload: Can't defer uploads; executing multifile plugin for multiple transfers.", "the plugin is run now instead of later"),
    harmless(r"(?:FILETRANSFER: error importing statistic|FILETRANSFER: failed to open statistics file|FILETRANSFER: failed to write to statistics file|FileTransfer failed to rotate )", "FILETRANSFER: failed to open statistics file /var/log/condor/transfer_history with error 13 (Permission denied)", "only the transfer's statistics are affected"),
)
