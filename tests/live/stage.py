"""What drills, faults and tests do to the running pool, and how they wait for it.

A script given to `on` sees only that host's processes, so `pgrep` and `kill` in it reach nothing else.
"""

import subprocess
import time

from tests.live import pool
from tests.live.hosts import DOMAIN

SITE_FILE = "/etc/condor/config.d/50-drill.conf"
NODE = "executable = {}\narguments = 1\nrequest_memory = 64\nshould_transfer_files = yes\nlog = job.log\nqueue\n"
"""The submit file of a DAG's node, with a blank for its program."""


def on(host: str, script: str, stdin: str = "") -> str:
    command = pool.inside(host, ["sh", "-c", script])
    return subprocess.run(command, input=stdin, capture_output=True, text=True).stdout


def until(host: str, script: str, seconds: int = 240) -> None:
    """Waits until the script prints something."""
    deadline = time.monotonic() + seconds
    while not on(host, script).strip():
        if time.monotonic() > deadline:
            raise pool.PoolError(f"{host}: still nothing from: {script}")
        time.sleep(1)


def logged(host: str, log: str, pattern: str) -> None:
    until(host, f"grep -hE '{pattern}' /var/log/condor/{log}")


# Hosts and their daemons


def link(host: str, state: str) -> None:
    subprocess.run(pool.at_desk(["ip", "link", "set", host, state]), check=True)


def power_cycle(host: str) -> None:
    pool.power_off(host)
    time.sleep(20)  # A real machine takes at least this long to boot.
    pool.power_on(host)


def edit(host: str, text: str) -> None:
    on(host, f"cat >> {SITE_FILE}", text + "\n")


def configure(host: str, text: str, restart: bool = False) -> None:
    edit(host, text)
    on(host, "condor_restart -fast" if restart else "condor_reconfig")
    time.sleep(15 if restart else 2)


def unconfigure(host: str, wait: int = 0) -> None:
    on(host, f"rm {SITE_FILE}; condor_reconfig")
    time.sleep(wait)


def in_history(count: int, constraint: str, at: str = "ap1") -> None:
    until(at, f"condor_history -constraint '{constraint}' -af ProcId | sed -n {count}p", 120)


def completed(count: int, at: str = "ap1") -> None:
    """Waits until `count` jobs have left the queue with exit code 0."""
    in_history(count, "JobStatus == 4 && ExitCode == 0", at)


def stopped(host: str) -> None:
    until(host, "pgrep -x -r R,S,D condor_master >/dev/null || echo gone")


def stop(host: str) -> None:
    on(host, "kill -QUIT $(pgrep -x condor_master)")
    stopped(host)


def kill_daemons(host: str) -> None:
    """The master goes first, so that it cannot log the others' deaths. Jobs go too."""
    on(host, "kill -KILL $(pgrep -x condor_master) $(pgrep '^condor_') $(pgrep -u alice,bob)")


def start(host: str) -> None:
    on(host, "condor_master >/dev/null 2>&1 </dev/null")


def restart(host: str, text: str = "") -> None:
    edit(host, text)
    stop(host)
    start(host)


def undo(host: str) -> None:
    """Takes the config back, restarts, and waits until the host is in the pool again."""
    on(host, f"rm {SITE_FILE}")
    restart(host)
    rejoined(host)


def rejoined(host: str) -> None:
    since = int(time.time())
    until("cm", f"condor_status -any -constraint 'LastHeardFrom > {since}' -af Machine | grep {host}")


# Jobs


def alice(script: str, stdin: str = "") -> str:
    return on("ap1", f"su - alice -c '{script}'", stdin)


def put(name: str, text: str) -> None:
    alice(f"cat > {name}; chmod +x {name}", text)


def submit(count: int = 1, *, to: str = "", at: str = "ap1", user: str = "alice", **commands: object) -> None:
    job = {"executable": "/bin/sleep", "arguments": 3, "log": "job.log", "request_memory": 64}
    job |= {"should_transfer_files": "yes", **commands}
    if to:
        job["requirements"] = f'Machine == "{to}.{DOMAIN}"'
    text = "".join(f"{key} = {value}\n" for key, value in job.items()) + f"queue {count}\n"
    said = on(at, f"su - {user} -c condor_submit 2>&1", text)
    if "job(s) submitted" not in said:
        raise pool.PoolError(f"{at}: could not submit:\n{text}\n{said}")


def run_dag(text: str) -> None:
    """Runs it to its end. A node that should succeed can use ok.sub."""
    put("ok.sub", NODE.format("/bin/sleep"))
    put("flow.dag", text)
    alice("condor_submit_dag flow.dag")
    until("ap1", "grep 'EXITING WITH STATUS' /home/alice/flow.dag.dagman.out")
    drained()


def remove_all() -> None:
    on("ap1", "condor_rm -all")
    drained()


def running(count: int, at: str = "ap1") -> None:
    query = "condor_q -all -constraint 'JobStatus == 2 && JobCurrentStartExecutingDate >= JobCurrentStartDate'"
    until(at, f"{query} -af ProcId | sed -n {count}p")


def drained(at: str = "ap1") -> None:
    """A schedd that does not answer, as during a restart, does not count as empty."""
    until(at, 'jobs=$(condor_q -all -af ProcId) && [ -z "$jobs" ] && echo empty')


def held(count: int = 1) -> None:
    until("ap1", f"condor_q -all -hold -af ProcId | sed -n {count}p")


def unmatched() -> None:
    until("cm", "grep 'no match found' /var/log/condor/NegotiatorLog | sed -n 4p")


def still_idle(seconds: int = 45) -> None:
    """Gives a fault time to show its symptoms, any of which could be mistaken for a second cause."""
    time.sleep(seconds)
    until("ap1", "condor_q -all -idle -af ProcId")
