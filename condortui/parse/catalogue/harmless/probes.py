"""What an execute host logs while it finds out what it can do. Most hosts lack something that is optional."""

from condortui.model.logs.notice import echo, harmless

_NO_JAVA = "Java is optional, and does not work here"
_NO_DOCKER = "Docker is optional, and is not in use here"
_NO_SLEEP = "it matters only to a host that hibernates"
_NO_IDLE_TIME = "it matters only to a policy that watches the keyboard"
_OPTIONAL_PROGRAM = r"(?:java|docker|singularity|apptainer|condor_power_state|(?:stash|pelican|osdf|box|gdrive|onedrive)_plugin(?:\.py)?)"
# The stock config names these plugins, although they come in other packages.
_STOCK_PLUGIN = r"\S*/(?:stash|pelican|osdf|box|gdrive|onedrive)_plugin(?:\.py)?"

# fmt: off
LINES = (
    harmless(r"JavaDetect: fail", "JavaDetect: failed to execute /usr/bin/java -classpath /usr/lib/condor:. CondorJavaInfo old", _NO_JAVA),
    harmless(r"'/[^'\n]*docker info' did not exit successfully", "'/usr/bin/docker info' did not exit successfully (code 256); the first line of output was 'permission denied'.", "many hosts have Docker for other purposes"),
    harmless(r"Not setting LD_PRELOAD=\S+ for sshd", "Not setting LD_PRELOAD=/usr/lib64/condor/libgetpwnam.so for sshd, as file does not exist", "condor_ssh_to_job works without it"),
    harmless(r"Target directory \S+ does not exist in image", "Target directory /scratch does not exist in image, skipping mount", "the site chose to skip such mounts"),
    harmless(r"Directory::(?:Rewind|setOwnerPriv)\(\).{1,1500} does not exist \(yet\)", 'Directory::Rewind(): path "/var/lib/condor/spool/1/0" does not exist (yet)', "the folder is made when it is needed"),
    harmless(r"IO: Incoming packet header unrecognized", "IO: Incoming packet header unrecognized : 47 45 54 20 2f", "a port scanner or a browser spoke to HTCondor's port"),
    harmless(r"QueryWorker: delay forking", "QueryWorker: delay forking low priority query because too many workers ( max 4 reserved 1 active 3 pending 1 )", "the query waits for its turn"),
    echo(r"(?:activateClaim\(\): Too many retries|ChildAliveMsg: giving up)", "activateClaim(): Too many retries, giving up.", "the lines before it say what failed"),
    harmless(r"scheduler universe job \([\d.]+\) pid \d+ died", "scheduler universe job (1.0) pid 44 died with signal 9 (Killed)", "how a job ends is its owner's business"),
    harmless(rf"my_popenv: Failed to exec (?:\S*/)?{_OPTIONAL_PROGRAM}, errno=2 ", "my_popenv: Failed to exec /usr/bin/java, errno=2 (No such file or directory)", "an optional program is not installed"),
    harmless(r"DockerAPI::detect\(\) failed to detect", "DockerAPI::detect() failed to detect the Docker version; assuming absent.", _NO_DOCKER),
    harmless(r"Failed to run '[^'\n]*(?:docker|podman) (?:-v|info)'", "Failed to run '/usr/bin/docker -v'.", _NO_DOCKER),
    harmless(r"Failed to run '[^'\n]*(?:singularity|apptainer) --version'", "Failed to run '/usr/bin/singularity --version'.", "Apptainer is optional, and is not installed here"),
    harmless(r"Cannot chown docker image cache: No such file", "Cannot chown docker image cache: No such file or directory", "no Docker job has run here yet"),
    harmless(r"Could not parse docker version string", "Could not parse docker version string podman version 4.9.4", "the version is only for display"),
    harmless(r"Singularity exec failed, trying again", "Singularity exec failed, trying again without pid namespaces", "the test is tried again in another way"),
    harmless(r"PID namespaces cannot be enabled for singularity", "PID namespaces cannot be enabled for singularity jobs.", "Apptainer makes its own namespace"),
    harmless(rf"FILETRANSFER: [Ff]ailed to (?:execute|add plugin) \"?{_STOCK_PLUGIN}", "FILETRANSFER: Failed to execute /usr/libexec/condor/stash_plugin -classad: No such file or directory skipping", "an optional transfer plugin is not installed"),
    echo(r"WARNING: Initializing plugins returned: FILETRANSFER:", "WARNING: Initializing plugins returned: FILETRANSFER:1:FILETRANSFER: Failed to execute /usr/libexec/condor/stash_plugin -classad: No such file or directory skipping", "it repeats what was logged about each plugin"),
    harmless(r"EncryptedMappingDetect: ", "EncryptedMappingDetect: failed to find ecryptfs-add-passphrase", "encrypted job folders are optional"),

    harmless(r"ioctl\(SIOC(?:ETHTOOL|GIF)\S* failed", "ioctl(SIOCETHTOOL/GWOL) failed: Operation not supported (95)", _NO_SLEEP),
    harmless(r"You can safely ignore the above error", "You can safely ignore the above error if you're not using hibernation", _NO_SLEEP),
    harmless(r"Cannot get control socket for WOL", "Cannot get control socket for WOL detection", _NO_SLEEP),
    harmless(r"Failed to insert \"condor_power_state", 'Failed to insert "condor_power_state: Initialization error.', _NO_SLEEP),
    harmless(r"Failed to run hibernation plugin '[^'\n]* ad'", "Failed to run hibernation plugin '/usr/libexec/condor/condor_power_state ad'", _NO_SLEEP),
    harmless(r"ResMgr: HIBERNATE: Machine cannot be woken.*hibernating anyway", "ResMgr: HIBERNATE: Machine cannot be woken by its public network adapter (eth0); hibernating anyway", "HIBERNATION_OVERRIDE_WOL asks for this"),

    harmless(r"(?:Error on stat\(/dev/|Cannot stat /dev/)", "Error on stat(/dev/mouse,0x7ffd2c), errno = 2(No such file or directory)", _NO_IDLE_TIME),
    harmless(r"(?:IDLE: Couldn't|IDLE: Can't|IDLE: Failed|Failed to open /proc/interrupts|Failed to register kbdd socket)", "IDLE: Can't find IOHIDSystem", _NO_IDLE_TIME),
    harmless(r"Cannot determine rotationality", "Cannot determine rotationality of execute dir, leaving it undefined", "the type of disk is only for display"),
    harmless(r"WARNING: Processor flags ", "WARNING: Processor flags 'fpu vme' and 'fpu' are not the same; using the former.", "this CPU has cores of two types"),
    harmless(r"WARNING: Configured Backfill slots have (?:more|less) ", "WARNING: Configured Backfill slots have less Memory than primary slots", "backfill slots need not be as large as the others"),
    harmless(r"WARNING: benchmark job list changed", "WARNING: benchmark job list changed from 'mips' to 'mips kflops' -- If there are additions", "it takes effect at the next restart"),
    harmless(r"Warning: Benchmark job '[^'\n]*' has option", "Warning: Benchmark job 'mips' has option 'RECONFIG' enabled -- disabling!", "the benchmark still runs"),
    harmless(r"WARNING: The use of STARTD_CRON_NAME", "WARNING: The use of STARTD_CRON_NAME to 'name' your Startd's Daemon ClassAd Hook Manager is not longer supported", "the old knob still works"),
    harmless(r"WARNING: EXECUTE_LOGIN_IS_DEDICATED is deprecated", "WARNING: EXECUTE_LOGIN_IS_DEDICATED is deprecated.  Please use DEDICATED_EXECUTE_ACCOUNT_REGEXP instead.", "the old knob still works"),
    harmless(r"WARNING: \S+ root-squashed: ", "WARNING: /nfs/execute root-squashed: requiring world-writability", "the startd allows for EXECUTE on NFS"),
    harmless(r"not_root_squashed: ", "not_root_squashed: mkdir of /var/lib/condor/execute/.root_squash_test failed: Permission denied", "it is a test of the filesystem"),
    harmless(r"(?:Warning : Latch expression|Unable to check job ad for LVM_HIDE_MOUNT)", "Warning : Latch expression CpuBusy not found in config", "an optional setting is absent"),
    harmless(r"Warning: Failed to convert Volume Group extent size", "Warning: Failed to convert Volume Group extent size 4m: Defaulting disk quantum to 4MB", "the usual size is used"),
    harmless(r"Warning: Backing thinpool '[^'\n]*' did not exist at removal", "Warning: Backing thinpool 'condor/thin' did not exist at removal time as expected!", "there was nothing to remove"),
    harmless(r"Can't find hostname of client machine", "Can't find hostname of client machine 192.0.2.11", "the name is only for display"),

    harmless(r"CronJob: job '[^'\n]*': Failed to send SIG", "CronJob: job 'mips': Failed to send SIGTERM to 41", "the cron job had already exited"),
    harmless(r"CronJob: '[^'\n]*': Trying to kill illegal PID", "CronJob: 'kflops': Trying to kill illegal PID 0", "the cron job had already exited"),
    harmless(r"CronJob: '[^'\n]*' \(pid \d+\) produced \d+ lines of standard error", "CronJob: 'health' (pid 41) produced 2 lines of standard error, which follow.", "it only introduces the cron job's own lines"),
    echo(r"CronJob: Error running job ", "CronJob: Error running job 'GPUs_MONITOR'", "the line before it says why the program did not start"),
)
