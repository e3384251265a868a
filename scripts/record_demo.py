"""Records condortui/demo.tar.gz: follows a fresh test pool through an incident, and keeps every answer on the way.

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
from condortui.model.logs.kinds import Severity
from condortui.model.settings import Settings, Ssh
from condortui.sources.plan import Plan, start
from condortui.views.report import report
from tests.live import drills, pool, stage
from tests.live.hosts import ACCESS_POINTS, DOMAIN, HOSTS

DEMO = Path(__file__).parent.parent / "condortui/demo.tar.gz"

_AT_THE_DESK = "--at-the-desk"
_ERRORS_OF_THE_TOUR = ["permission-denied", "shadow-exception", "transfer-failed"]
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


class Recorder(Engine):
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
    with ThreadPoolExecutor() as threads:
        incident = threads.submit(drills.incident)
        stage.held()  # That is the drill's last job, so the drill's job ids are the same on every run.
        submit_what_users_got_wrong()
        # End just after one more refusal, so that the last board has slots in Matched.
        refusals = int(stage.on("ep2", "grep -c 'PERMISSION DENIED' /var/log/condor/StartLog"))
        stage.until("ep2", f"grep 'PERMISSION DENIED' /var/log/condor/StartLog | sed -n {refusals + 1}p")
        incident.result()


def submit_what_users_got_wrong() -> None:
    """A job that fits nowhere, and a DAG whose middle node fails twice."""
    stage.submit(request_memory="900 GB", at="ap2", user="bob")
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
        engine = Recorder(hub, settings)
        catch_up(engine)
        morning = threads.submit(bad_morning)
        while not morning.done():
            engine.advance(_SLICE, wait=_SLICE)
        morning.result()
        catch_up(engine)
        engine.settle()
        result = report(engine.pool, hub.label, hub.mode, engine.now)
    errors = [
        found.kind
        for found in result.findings
        if found.active and found.caused_by is None and found.severity is Severity.ERROR
    ]
    if errors != _ERRORS_OF_THE_TOUR:
        sys.exit(f"the demo is unchanged, because this run's errors do not fit the tour: {', '.join(errors)}")
    write_atomically(DEMO, bundle.render(result, engine.replies))
    DEMO.chmod(0o644)


def catch_up(engine: Recorder) -> None:
    began = time.time()
    while not engine.has_asked_since(began):
        engine.advance(_SLICE, wait=_SLICE)


def main() -> None:
    os.environ["POOL_VERSION"] = "23"  # On 25, a lease of 0 s raises no shadow exception.
    os.environ.setdefault("POOL_NAME", "demo")
    with pool.fresh():
        for host in ACCESS_POINTS:
            stage.configure(host, "EVENT_LOG = $(LOG)/EventLog\nEVENT_LOG_FORMAT_OPTIONS = ISO_DATE")
        recording = subprocess.run(pool.at_desk([sys.executable, "-m", "scripts.record_demo", _AT_THE_DESK]))
    sys.exit(recording.returncode)


if __name__ == "__main__":
    if _AT_THE_DESK in sys.argv:
        record()
    else:
        main()
