"""Records condortui/demo.tar.gz: follows the campus site through a bad morning, and keeps every answer on the way.

Run it as root, with `python -m scripts.record_demo`. The text is masked as it is read, like any other bundle's.
"""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from math import inf
from pathlib import Path

from condortui.atomic import write_atomically
from condortui.engine import Engine
from condortui.export import bundle
from condortui.model.answer import Answer, Question, Reply
from condortui.model.intake import Delivery, Intake
from condortui.model.settings import Settings, Ssh
from condortui.sources.plan import Plan, start
from condortui.views.problems.comparison import open_problems
from condortui.views.report import report
from tests.live import campus, drills, pool, stage
from tests.live.hosts import ACCESS_POINTS, DOMAIN, HOSTS

DEMO = Path(__file__).parent.parent / "condortui/demo.tar.gz"

_AT_THE_DESK = "--at-the-desk"
_PROBLEMS_OF_THE_TOUR = ["permission-denied", "dag-failed", "no-match", "shadow-exception", "transfer-failed"]
_MINUTES = 6
_QUIETER = """
MAX_DEFAULT_LOG = 10000000
MAX_SCHEDD_LOG = 10000000
SCHEDD_DEBUG = D_PID
EVENT_LOG_MAX_SIZE = 10000000
EVENT_LOG_FORMAT_OPTIONS = ISO_DATE
EVENT_LOG_JOB_AD_INFORMATION_ATTRS =
SYSTEM_PERIODIC_RELEASE = false
SYSTEM_PERIODIC_REMOVE = false
"""
_SWEEP = "#!/bin/sh\nsleep 12\n[ $(($1 % 4)) != 3 ] || exit 127\n"
_FIT = "#!/bin/sh\nfor step in $(seq 30); do echo step $step; timeout 0.1 sha1sum /dev/zero; sleep 1; done\n"
_SLICE = 0.05  # Seconds.
_NODE_ON_EP1 = f'requirements = Machine == "ep1.{DOMAIN}"\n{stage.NODE}'  # ep2 is about to refuse alice's jobs.
_DAG = """\
JOB fetch step.sub
JOB align align.sub
JOB report step.sub
PARENT fetch CHILD align
PARENT align CHILD report
RETRY align 1
"""


class Witness(Engine):
    """A pool keeps only the latest answers, and a replay needs them all."""

    def __init__(self, intake: Intake, settings: Settings) -> None:
        super().__init__(intake, settings, raw_cap=inf)
        self.replies: list[Reply] = []

    def accept(self, delivery: Delivery) -> None:
        if isinstance(delivery, Answer):
            self.replies.append(delivery.reply)
        super().accept(delivery)

    def has_asked_since(self, moment: float) -> bool:
        asked = {(reply.host, reply.question) for reply in self.replies if reply.at > moment}
        return asked >= {("cm", Question.COLLECTOR), *((host, Question.QUEUE) for host in ACCESS_POINTS)}


def bad_morning() -> None:
    """Ordinary work, a schedd that freezes for a while, and then a host that refuses claims."""
    for habit in campus.WORK:
        stage.on(habit[0], "sh", campus.loop(habit, campus.ROUND, _MINUTES * 60))
    stage.put("sweep.sh", _SWEEP)
    stage.put("fit.sh", _FIT)
    stage.submit(16, executable="sweep.sh", arguments="$(Process)", batch_name="sweep")
    stage.submit(8, executable="fit.sh", batch_name="fit", request_memory=2048, output="fit.$(Process).out", to="ep1")
    stage.submit(arguments=3600, batch_name="simulation", request_cpus=3, request_memory=4096, at="ap2", user="carol")
    time.sleep(70)
    stage.on("ap2", "pkill -STOP -x condor_schedd; sleep 45; pkill -CONT -x condor_schedd")
    time.sleep(60)
    drills.deny_claims(timeout=60)
    stage.submit(2, to="ep2")
    stage.submit(to="ep3", arguments=3600, job_lease_duration=0, at="ap2", user="bob")
    stage.submit(transfer_output_files="result.dat", to="ep1", user="dave")
    submit_what_users_got_wrong()
    stage.until("ap2", "grep 'Shadow exception' /home/bob/job.log | sed -n 3p")
    # End just after one more refusal, so that the last board has slots in Matched.
    refusals = int(stage.on("ep2", "grep -c 'PERMISSION DENIED' /var/log/condor/StartLog"))
    stage.until("ep2", f"grep 'PERMISSION DENIED' /var/log/condor/StartLog | sed -n {refusals + 1}p")


def submit_what_users_got_wrong() -> None:
    """A job that fits nowhere, and a DAG whose middle node fails twice."""
    stage.submit(request_cpus=40, at="ap2", user="bob")
    stage.alice("chmod 755 .")
    stage.put("align.sh", "#!/bin/sh\nexit 3\n")
    stage.put("align.sub", _NODE_ON_EP1.format("align.sh"))
    stage.put("step.sub", _NODE_ON_EP1.format("/bin/sleep"))
    stage.put("flow.dag", _DAG)
    stage.alice("condor_submit_dag flow.dag")
    stage.until("ap1", "grep 'EXITING WITH STATUS' /home/alice/flow.dag.dagman.out")


def record() -> None:
    plan, settings = Plan(), Settings(ssh=Ssh(config=str(pool.ssh_config())))
    for host in HOSTS:
        plan.add(host)
    with closing(start(plan, settings, follow=True)) as hub, ThreadPoolExecutor() as threads:
        engine = Witness(hub, settings)
        catch_up(engine)
        morning = threads.submit(bad_morning)
        while not morning.done():
            engine.advance(_SLICE, wait=_SLICE)
        morning.result()
        catch_up(engine)
        engine.settle()
        result = report(engine.pool, hub.label, hub.mode, engine.now)
    kinds = [problem.root.kind for problem in open_problems(result.findings)]
    if kinds[:1] != _PROBLEMS_OF_THE_TOUR[:1] or not set(kinds) >= set(_PROBLEMS_OF_THE_TOUR):
        sys.exit(f"the demo is unchanged, because this run's problems do not fit the tour: {', '.join(kinds)}")
    write_atomically(DEMO, bundle.render(result, engine.replies))
    DEMO.chmod(0o644)


def catch_up(engine: Witness) -> None:
    began = time.time()
    while not engine.has_asked_since(began):
        engine.advance(_SLICE, wait=_SLICE)


def main() -> None:
    os.environ["POOL_VERSION"] = "23"  # On 25, a lease of 0 s raises no shadow exception.
    os.environ.setdefault("POOL_NAME", "demo")
    with pool.fresh():
        for host in HOSTS:
            stage.edit(host, _QUIETER)
        campus.dress()
        stage.configure("cm", "NEGOTIATOR_INFORM_STARTD = true")
        recording = subprocess.run(pool.at_desk([sys.executable, "-m", "scripts.record_demo", _AT_THE_DESK]))
    sys.exit(recording.returncode)


if __name__ == "__main__":
    if _AT_THE_DESK in sys.argv:
        record()
    else:
        main()
