"""Ways to break a fresh pool, for recordings and for looking at by hand. `tests/pool/drill.py` runs one."""

import time
from collections.abc import Callable

from tests.live.hosts import HOSTS
from tests.live.stage import configure, drained, held, link, logged, on, running, submit, until

DRILLS: dict[str, Callable[[], None]] = {}


def drill(function: Callable[[], None]) -> Callable[[], None]:
    DRILLS[function.__name__.replace("_", "-")] = function
    return function


def deny_claims(timeout: int) -> None:
    """Match sessions bypass the DAEMON lists, so they are turned off first."""
    for host in ("cm", "ap1"):
        configure(host, "SEC_ENABLE_MATCH_PASSWORD_AUTHENTICATION = false")
    denial = f"STARTD.DENY_DAEMON = 192.0.2.11\nMATCH_TIMEOUT = {timeout}"
    configure("ep2", f"SEC_ENABLE_MATCH_PASSWORD_AUTHENTICATION = false\n{denial}", restart=True)


@drill
def healthy() -> None:
    """Two schedds with the same job ids, reused claims and shadows, one job removed, six left running."""
    submit(20)
    submit(6, at="ap2", user="bob")
    drained("ap1")
    drained("ap2")
    submit(2, to="ep1", arguments=3600)
    submit(2, to="ep2", arguments=3600)
    submit(3, to="ep1", arguments=3600, at="ap2", user="bob")
    running(4)
    running(3, "ap2")
    on("ap2", "condor_rm 2.2")


@drill
def claim_denied() -> None:
    """ep2 refuses ap1's claims, so its slots are Matched and never Claimed."""
    deny_claims(timeout=20)
    submit(2, to="ep2")
    submit(1, to="ep1", arguments=3600)
    logged("ep2", "StartLog", "timed out")
    running(1)


@drill
def restart_loop() -> None:
    """ep3's job wrapper is missing, so one job starts and falls back to idle again and again."""
    configure("ep3", "USER_JOB_WRAPPER = /opt/site/wrapper")
    submit(to="ep3")
    until("ap1", "grep 'Job was evicted' /home/alice/job.log | sed -n 5p")


@drill
def shadow_exception() -> None:
    """A job has a lease of 0 s: its starter on ep3 hangs up at once, and its shadow raises an exception each time."""
    submit(to="ep3", arguments=3600, job_lease_duration=0)
    until("ap1", "grep 'Shadow exception' /home/alice/job.log | sed -n 3p")


@drill
def parallel() -> None:
    """Healthy: one parallel job runs on three slots at once, and one job is vacated and runs again."""
    for host in ("ep2", "ep3"):
        configure(host, 'DedicatedScheduler = "DedicatedScheduler@ap1.pool.test"\nSTARTD_ATTRS = DedicatedScheduler')
    submit(universe="parallel", machine_count=3, arguments=3600)
    submit(to="ep1", arguments=3600)
    until("ap1", "grep -E 'Node 2 executing' /home/alice/job.log")
    logged("ep1", "StarterLog.slot1_1", "Create_Process succeeded")
    on("ap1", "condor_vacate_job 2.0")
    until("ap1", "grep '^001 (002' /home/alice/job.log | sed -n 2p")


@drill
def verbose() -> None:
    """Healthy, with D_FULLDEBUG and every header option, and a global event log in JSON."""
    for host in HOSTS:
        configure(host, "ALL_DEBUG = D_FULLDEBUG D_PID D_FDS D_CAT D_SUB_SECOND")
    configure("ap1", "EVENT_LOG = $(LOG)/EventLog\nEVENT_LOG_FORMAT_OPTIONS = JSON")
    submit(3)
    drained()
    submit(to="ep1", arguments=3600)
    submit(to="ep3", arguments=3600)
    running(2)


@drill
def starter_crash() -> None:
    """A starter on ep1 gets SIGSEGV under a running job."""
    submit(to="ep1", arguments=3600, job_lease_duration=30)
    running(1)
    on("ep1", "kill -SEGV $(pgrep -x condor_starter)")
    until("ap1", "grep 'Job executing' /home/alice/job.log | sed -n 2p")


@drill
def duplicate_execution() -> None:
    """ep2 freezes under a job and the shadow is killed, so the job starts on ep1 while it still runs on ep2."""
    configure("ep1", "START = false")
    configure("ep3", "START = false")
    submit(arguments=3600, job_lease_duration=30)
    running(1)
    on("ep2", "kill -STOP $(pgrep -x condor_starter) $(pgrep -x condor_startd)")
    link("ep2", "down")
    on("ap1", "kill -KILL $(pgrep -x condor_shadow)")
    configure("ep1", "START = true\nRANK = 1")
    logged("ep1", "StarterLog.slot1_1", "Create_Process succeeded")
    time.sleep(10)
    link("ep2", "up")
    on("ep2", "kill -CONT $(pgrep -x condor_starter) $(pgrep -x condor_startd)")
    logged("ep2", "StarterLog.slot*", "EXITING WITH STATUS")


@drill
def exec_failed() -> None:
    """One executable is not a program, and one script names an interpreter that is missing."""
    on("ap1", "su - alice -c 'echo MZ > tool.exe; cat > run.sh; chmod +x tool.exe run.sh'", "#!/opt/none/python\n")
    submit(executable="tool.exe", to="ep1")
    submit(executable="run.sh", to="ep2")
    held(2)


@drill
def transfer_failed() -> None:
    """A job does not write the output file that it promised."""
    submit(transfer_output_files="result.dat", to="ep1")
    held()


@drill
def no_match() -> None:
    """A job asks for more memory than any slot has."""
    submit(request_memory=900_000)
    until("cm", "grep 'no match found' /var/log/condor/NegotiatorLog | sed -n 4p")


@drill
def authentication_failed() -> None:
    """ep3 comes back with the wrong signing key and drops out of the pool."""
    on("ep3", "echo another-key > /etc/condor/passwords.d/POOL")
    configure("ep3", "", restart=True)
    logged("ep3", "StartLog", "AUTHENTICATE")


@drill
def daemon_crash() -> None:
    """ap1's schedd gets SIGSEGV; the master restarts it and the job reconnects."""
    submit(to="ep1", arguments=3600)
    running(1)
    on("ap1", "kill -SEGV $(pgrep -x condor_schedd)")
    logged("ap1", "ShadowLog", "Reconnect SUCCESS")


@drill
def rotation() -> None:
    """A healthy pool whose logs rotate every 20 kB, with three jobs left running."""
    for host in HOSTS:
        configure(host, "MAX_DEFAULT_LOG = 20000")
    submit(60, arguments=1)
    drained()
    submit(3, to="ep2", arguments=3600)
    running(3)


@drill
def busy() -> None:
    """Healthy, with the default of no Matched state: 600 short jobs from two schedds, then four left running."""
    configure("cm", "NEGOTIATOR_INFORM_STARTD = false")
    submit(400, arguments=0)
    submit(200, at="ap2", user="bob", executable="/bin/false")
    drained("ap1")
    drained("ap2")
    submit(4, arguments=3600)
    running(4)


@drill
def disk_full() -> None:
    """ep3's execute partition is too small for a job's input, and ep2's log partition is full."""
    tmpfs = "mount -t tmpfs -o size={},mode=755,uid=condor,gid=condor tmpfs {}"
    on("ep3", tmpfs.format("4m", "/var/lib/condor/execute"))
    on(
        "ep2",
        f"cp -a /var/log/condor /tmp/l; {tmpfs.format('256k', '/var/log/condor')}; cp -a /tmp/l/. /var/log/condor",
    )
    configure("ep2", "", restart=True)
    on("ep2", "cat /dev/zero > /var/log/condor/.filler")
    on("ap1", "su - alice -c 'head -c 8M /dev/zero > big.dat'")
    submit(to="ep3", transfer_input_files="big.dat", request_disk=1)
    submit(8, to="ep2")
    time.sleep(40)


@drill
def collector_unreachable() -> None:
    """cm's collector is off while one job runs and another waits."""
    submit(to="ep1", arguments=3600)
    running(1)
    on("cm", "condor_off -fast -daemon collector")
    time.sleep(2)
    submit(to="ep2")
    logged("ep2", "StartLog", "Failed to (send|start).*update|[Cc]ollector.*fail")
    time.sleep(25)


@drill
def job_disconnected() -> None:
    """ep1's link is cut under a running job until the shadow notices; then it reconnects."""
    on("ap1", "sysctl -w net.ipv4.tcp_keepalive_intvl=1 net.ipv4.tcp_keepalive_probes=3")
    configure("ap1", "TCP_KEEPALIVE_INTERVAL = 5")
    submit(to="ep1", arguments=3600)
    running(1)
    link("ep1", "down")
    logged("ap1", "ShadowLog", "Scheduling another attempt")
    link("ep1", "up")
    logged("ap1", "ShadowLog", "Reconnect SUCCESS")


@drill
def incident() -> None:
    """A bad morning: steady work, then denied claims, shadow exceptions, a starter crash and a held job."""
    submit(3, to="ep1", arguments=3600)
    submit(2, to="ep1", arguments=3600, at="ap2", user="bob")
    submit(12, arguments=6)
    until("ap1", "condor_history -af ProcId | sed -n 12p")
    deny_claims(timeout=60)
    submit(2, to="ep2")
    submit(to="ep3", arguments=3600, job_lease_duration=0, at="ap2", user="bob")
    time.sleep(10)
    on("ep1", "kill -SEGV $(pgrep -xo condor_starter)")
    submit(transfer_output_files="result.dat", to="ep1")
    held()
    until("ap2", "grep 'Shadow exception' /home/bob/job.log | sed -n 3p")


@drill
def black_hole() -> None:
    """ep3's job wrapper is missing and the other hosts are closed, so it fails one job after another."""
    configure("ep1", "START = false")
    configure("ep2", "START = false")
    configure("ep3", "USER_JOB_WRAPPER = /opt/site/wrapper")
    for user in ("alice", "bob"):
        submit(2, user=user)
    until("ap1", "grep -ho 'Job [0-9.]* is being evicted' /var/log/condor/ShadowLog | sort -u | sed -n 3p")


@drill
def fd_exhaustion() -> None:
    """ap1's schedd comes back with a descriptor limit below what it needs."""
    configure("ap1", "SCHEDD_MAX_FILE_DESCRIPTORS = 14", restart=True)
    on("ap1", "su - alice -c 'timeout 20 condor_submit executable=/bin/sleep arguments=20 -queue 12 /dev/null'")
    logged("ap1", "SchedLog", "open files|DESCRIPTORS|safety level")


@drill
def daemon_hung() -> None:
    """ep3's startd is frozen until its master kills it."""
    configure("ep3", "NOT_RESPONDING_TIMEOUT = 20", restart=True)
    on("ep3", "kill -STOP $(pgrep -x condor_startd)")
    logged("ep3", "MasterLog", "no longer responding")
    time.sleep(15)


@drill
def preemption() -> None:
    """ep3's policy preempts a job that has run for 5 s."""
    configure("ep3", "POLLING_INTERVAL = 2\nWANT_SUSPEND = false\nPREEMPT = time() - JobStart > 5")
    submit(to="ep3", arguments=3600)
    until("ap1", "grep 'Job was evicted' /home/alice/job.log")


@drill
def out_of_memory() -> None:
    """A site policy on ep1 holds a job that goes over its memory request."""
    policy = "POLLING_INTERVAL = 2\nSTARTER_UPDATE_INTERVAL = 2\nuse POLICY : Hold_If_Memory_Exceeded"
    configure("ep1", policy)
    on("ap1", "su - alice -c 'cat > big.pl; chmod +x big.pl'", "#!/usr/bin/perl\n$x = 'x' x 300e6; sleep 600;\n")
    submit(executable="big.pl", to="ep1")
    held()


@drill
def name_resolution() -> None:
    """ep3 comes back unable to resolve the central manager."""
    on("ep3", "grep -v ' cm' /etc/hosts > /tmp/hosts; cat /tmp/hosts > /etc/hosts")
    configure("ep3", "", restart=True)
    time.sleep(15)


@drill
def connect_failed() -> None:
    """ap1 has no route to ep2, though the collector has, so its matches there come to nothing."""
    on("ap1", "ip route add unreachable 192.0.2.22")
    submit(to="ep2")
    until("ap1", "grep 'Match record' /var/log/condor/SchedLog | sed -n 2p", 400)


@drill
def job_held() -> None:
    """One job is held by its user, and one by its own policy."""
    submit(arguments=3600)
    submit(arguments=3600, periodic_hold="JobStatus == 2", periodic_hold_reason='"the lab is closed"')
    held()
    running(1)
    on("ap1", "su - alice -c 'condor_hold 1.0'")
    held(2)


@drill
def negotiator_denied() -> None:
    """ap1's schedd refuses the negotiator, so its jobs are never even matched."""
    for host in ("cm", "ap1"):
        configure(host, "SEC_ENABLE_MATCH_PASSWORD_AUTHENTICATION = false")
    configure("ap1", "SCHEDD.ALLOW_NEGOTIATOR = nobody@pool.test", restart=True)
    submit(2)
    until("ap1", "grep 'PERMISSION DENIED' /var/log/condor/SchedLog | sed -n 3p")


@drill
def input_missing() -> None:
    """A job's input file is deleted after it is submitted."""
    on("ap1", "su - alice -c 'echo 1 > params.dat'")
    submit(transfer_input_files="params.dat", to="ep2", hold="true")
    on("ap1", "su - alice -c 'rm params.dat; condor_release 1.0'")
    until("ap1", "grep 'Code 13' /home/alice/job.log")


@drill
def execute_read_only() -> None:
    """ep3's execute partition goes read-only, as after a disk error."""
    on("ep3", "mount -t tmpfs -o ro tmpfs /var/lib/condor/execute")
    submit(to="ep3")
    time.sleep(50)
