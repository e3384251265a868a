"""HTCondor's numbers in words. Signals and errnos are the pool's (Linux), not this machine's."""

_SIGNALS = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM"
SIGNALS = {str(n): f"SIG{name}" for n, name in enumerate(_SIGNALS.split(), 1)} | {"24": "SIGXCPU", "25": "SIGXFSZ"}

ERRNOS = {
    "1": "Operation not permitted",
    "2": "No such file or directory",
    "5": "Input/output error",
    "8": "Exec format error",
    "12": "Cannot allocate memory",
    "13": "Permission denied",
    "20": "Not a directory",
    "21": "Is a directory",
    "24": "Too many open files",
    "26": "Text file busy",
    "28": "No space left on device",
    "30": "Read-only file system",
    "122": "Disk quota exceeded",
}

SHADOW_STATUSES = {
    "4": "shadow exception",
    "44": "the shadow could not write its log",
    "100": "the job exited",
    "101": "checkpointed and evicted",
    "102": "removed or held by command",
    "103": "the job dumped core",
    "105": "no memory for the shadow",
    "106": "bad shadow arguments",
    "107": "evicted",
    "108": "never started",
    "109": "bad job status",
    "110": "the program could not be started",
    "111": "no checkpoint file",
    "112": "put on hold",
    "113": "removed by policy",
    "114": "missed its deferral time",
    "115": "the job exited",
    "116": "reconnect failed",
}

HOLD_CODES = {
    "1": "condor_hold",
    "3": "the job's own policy",
    "4": "a bad credential",
    "5": "an undefined job policy",
    "6": "the program could not be started",
    "7": "cannot open output",
    "8": "cannot open input",
    "9": "cannot open streamed output",
    "10": "cannot open streamed input",
    "11": "a transfer protocol error",
    "12": "output transfer failed",
    "13": "input transfer failed",
    "14": "a bad working directory",
    "15": "submitted on hold",
    "16": "spooling input",
    "17": "the job does not suit the shadow",
    "18": "a transfer protocol error",
    "19": "the prepare hook failed",
    "20": "missed its deferral time",
    "21": "the startd's policy",
    "22": "cannot open the job's event log",
    "23": "the user's account is unusable",
    "24": "no suitable shadow",
    "25": "bad cron settings",
    "26": "SYSTEM_PERIODIC_HOLD",
    "27": "an undefined system policy",
    "32": "input too large",
    "33": "output too large",
    "34": "out of resources",
    "35": "a bad Docker image",
    "36": "checkpoint failed",
    "43": "the pre script failed",
    "44": "the post script failed",
    "45": "the Singularity test failed",
    "46": "job duration exceeded",
    "47": "execute duration exceeded",
    "48": "the prepare hook failed",
    "49": "cannot switch group",
}


def signal_name(number: str) -> str:
    return SIGNALS.get(number, f"signal {number}")


def shadow_status(status: str) -> str:
    return SHADOW_STATUSES.get(status, f"shadow status {status}")
