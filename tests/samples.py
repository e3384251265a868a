"""Pieces of log for tests, in the shapes that real daemons write."""

AP = "<192.0.2.11:9618?alias=ap1.pool.test&sock=schedd>"
EP = "<192.0.2.21:9618?alias=ep1.pool.test&sock=startd>"
MATCH = f"slot1@ep1.pool.test {EP} for alice"
DENIAL = "PERMISSION DENIED to condor@pool.test from host 192.0.2.11 for command 442 (REQUEST_CLAIM), access level DAEMON: reason: "


def banner(daemon, address, time="09:00:00", version="23.9.6"):
    return (
        f"{time} ** condor_{daemon} (CONDOR_{daemon.upper()}) STARTING UP\n"
        f"{time} ** $CondorVersion: {version} 2024-08-08 $\n{time} DaemonCore: command socket at {address}\n"
    )


def spawned(daemon, time="09:00:00", pid=13):
    return f'{time} Started DaemonCore process "/usr/sbin/condor_{daemon}", pid and pgroup = {pid}\n'


def stopped(daemon, time, pid=13):
    name = daemon.upper()
    return f"{time} Sent SIGTERM to {name} (pid {pid})\n{time} The {name} (pid {pid}) exited with status 0\n"


def master(*daemons, time="09:00:00"):
    return f"{time} ** condor_master (CONDOR_MASTER) STARTING UP\n" + "".join(spawned(one, time) for one in daemons)


def shadowed(job, start, end=None, status=100, pid=50, match=MATCH):
    text = f"{start} Started shadow for job {job} on {match}, (shadow pid = {pid})\n"
    return text + (f"{end} Shadow pid {pid} for job {job} exited with status {status}\n" if end else "")


def accepted(job, time, pid=50):
    return f"{time} ({job}) ({pid}): Request to run on slot1@ep1.pool.test {EP} was ACCEPTED\n"


def activated(job, start, end=None, slot="slot1"):
    text = (
        f"{start} {slot}: Got activate_claim request from shadow (192.0.2.11)\n"
        f"{start} {slot}: Remote job ID is {job}\n{start} {slot}: Changing activity: Idle -> Busy\n"
    )
    return text + (f"{end} {slot}: Changing activity: Busy -> Idle\n" if end else "")


def logged(code, time, text, job="001.000.000"):
    return f"{code:03} ({job}) 2026-12-25 {time} {text}\n...\n"


def held(reason, code=3, subcode=0):
    return logged(12, "10:00:00", f"Job was held.\n\t{reason}\n\tCode {code} Subcode {subcode}")


def rejections(count, reason="no match found"):
    return "".join(
        f"10:0{n}:00 ---------- Started Negotiation Cycle ----------\n10:0{n}:00 Rejected 1.0 alice@pool.test {AP}: {reason}\n"
        for n in range(count)
    )
