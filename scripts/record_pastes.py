"""Records tests/fixtures/pastes/VERSION.json: what HTCondor's tools print on a pool that is well, and then is not.

Run it as root, with `POOL_VERSION=25 python -m scripts.record_pastes`.
"""

import json
import os
import time
from pathlib import Path

from tests.live import image, pool
from tests.live.stage import configure, held, on, running, stop, submit, unconfigure, until

FOLDER = Path(__file__).parent.parent / "tests/fixtures/pastes"
_SUBMIT = r"printf 'executable = /bin/sleep\n{}\nqueue\n' > job.sub; condor_submit job.sub"

pastes: dict[str, str] = {}


def keep(name: str, command: str, host: str = "ap1", user: str = "") -> None:
    """A submit is alice's. Anything else is root's, since alice may not query the collector of HTCondor 23."""
    user = user or ("alice" if "condor_submit" in command else "root")
    pastes[name] = on(host, f"su - {user} -c 'timeout 60 sh' 2>&1; true", command)


def while_all_is_well() -> None:
    submit(2, arguments=900, to="ep1")
    running(2)
    for name, command in {
        "queue": "condor_q -allusers",
        "queue-nobatch": "condor_q -allusers -nobatch",
        "queue-run": "condor_q -allusers -run",
        "hold": "condor_q -allusers -hold",
        "status": "condor_status",
        "status-compact": "condor_status -compact",
        "better-analyze": "condor_q -better-analyze 1.0",
        "job-long": "condor_q -long 1.0",
        "slot-long": "condor_status -long slot1@ep2.pool.test",
    }.items():
        keep(f"well/{name}", command)


def with_jobs_that_do_not_run() -> None:
    configure("ap1", "PERIODIC_EXPR_INTERVAL = 2")
    configure("ep3", 'START = TARGET.Project =?= "atlas"')
    submit(transfer_output_files="result.dat", arguments=1)
    submit(request_memory="900 GB")
    submit(requirements='OpSys == "LINUKS"')
    submit(to="ep3")
    submit(requirements='Machine == "ep2.pool.test" && Cpus >= 4')
    submit(arguments=900, periodic_remove="JobStatus == 2")
    held()
    until("ap1", "condor_history 7.0 -af RemoveReason")
    until("ap1", "condor_q 5.0 -af LastRejMatchReason | grep match")
    for name, command in {
        "hold": "condor_q -allusers -hold",
        "hold-wide": "condor_q -allusers -hold -wide",
        "queue": "condor_q -allusers",
        "queue-nobatch": "condor_q -allusers -nobatch",
        "held-long": "condor_q -long 2.0",
        "held-json": "condor_q -json 2.0",
        "held-attributes": "condor_q -long -attributes HoldReason,HoldReasonCode,HoldReasonSubCode 2.0",
        "held-af": "condor_q 2.0 -af:jh HoldReasonCode HoldReason",
        "held-reason": "condor_q 2.0 -af HoldReason",
        "held-analyze": "condor_q -better-analyze 2.0",
        "too-big": "condor_q -better-analyze 3.0",
        "too-big-analyze": "condor_q -analyze 3.0",
        "too-big-long": "condor_q -long 3.0",
        "typo": "condor_q -better-analyze 4.0",
        "start": "condor_q -better-analyze 5.0",
        "conflict": "condor_q -better-analyze 6.0",
        "removed-long": "condor_history -long 7.0",
        "removed-reason": "condor_history 7.0 -af RemoveReason",
        "history": "condor_history",
        "no-executable": _SUBMIT.format("executable=missing.sh"),
        "no-folder": _SUBMIT.format("initialdir=missing"),
        "bad-expression": _SUBMIT.format("requirements = Memory >"),
        "no-such-schedd": "condor_q -name ap9.pool.test",
        "no-such-collector": "condor_status -pool nowhere.invalid",
        "remote-submit": _SUBMIT.format("") + " -remote ap2.pool.test",
    }.items():
        keep(f"broken/{name}", command)
    keep("broken/denied", "/usr/sbin/condor_off -peaceful", user="alice")
    keep(
        "broken/no-credential", "_CONDOR_SEC_CLIENT_AUTHENTICATION_METHODS=FS condor_vacate ep1.pool.test", user="alice"
    )
    keep("broken/with-debug", _SUBMIT.format("") + " -debug -remote ap2.pool.test")


def with_a_pool_that_does_not_work() -> None:
    on("cm", "condor_drain -reason kernel ep2.pool.test; condor_drain -reason kernel ep3.pool.test")
    until("cm", "condor_status -af State | grep Drained | sed -n 2p")
    keep("broken/status", "condor_status")
    keep("broken/slot-long", "condor_status -long slot1@ep2.pool.test")
    keep("broken/slot-json", "condor_status -json slot1@ep2.pool.test")
    rule = "SUBMIT_REQUIREMENT_NAMES = Small\nSUBMIT_REQUIREMENT_Small = RequestCpus < 2"
    configure("ap1", f'{rule}\nSUBMIT_REQUIREMENT_Small_REASON = "One core for each job, please"')
    keep("broken/submit-requirement", _SUBMIT.format("request_cpus=4"))
    configure("ap1", "MAX_JOBS_PER_OWNER = 1")
    keep("broken/submit-limit", _SUBMIT.format(""))
    configure("ap1", "DENY_WRITE = alice@*")
    keep("broken/submit-denied", _SUBMIT.format(""))
    unconfigure("ap1")
    stop("ap2")
    keep("broken/schedd-down", "condor_q", "ap2")
    keep("broken/submit-schedd-down", _SUBMIT.format(""), "ap2")
    keep("broken/master-down", "condor_reconfig", "ap2")
    on("ap2", "echo 'if true' > /etc/condor/config.d/60-broken.conf")
    keep("broken/config", "condor_q", "ap2")
    stop("ep3")
    startd = "_CONDOR_NETWORK_INTERFACE=missing0 timeout 20 condor_startd -f -t 2>&1"
    keep("broken/no-time", f"{startd} | tail -3 | sed 's|^[0-9/]* [0-9:]* ||'", "ep3")
    stop("cm")
    time.sleep(2)
    keep("broken/collector-down", "condor_status")


if __name__ == "__main__":
    os.environ.setdefault("POOL_NAME", "pastes")
    with pool.fresh():
        while_all_is_well()
        with_jobs_that_do_not_run()
        with_a_pool_that_does_not_work()
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"{image.version()}.json").write_text(json.dumps(pastes, indent=1) + "\n")
