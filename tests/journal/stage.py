"""A live pool that is written to a journal, with its clock in the test's hands."""

from condortui.engine import Engine
from condortui.journal.journal import Journal
from condortui.journal.recorder import Recorder
from condortui.model.intake import HostReport, Link
from condortui.model.settings import Settings
from condortui.sources.hub import Hub
from condortui.views.report import report
from condortui.views.steps import finish
from tests import replies as said
from tests.replies import IDLE, RUNNING, epoch, job_ad, slot_ad


def answers(time, frozen=False):
    slot = slot_ad("ep1", time, Cpus=4, Memory=4096, State="Claimed", Activity="Busy")
    told = [
        *said.central_manager(time, slot, *(said.daemon_ad(one, "ap1", time) for one in ("DaemonMaster", "Scheduler"))),
        said.config("ap1", time, "MASTER SCHEDD"),
        said.processes("ap1", time, "master", "schedd", frozen=["schedd"] if frozen else []),
    ]
    queue = said.queue("ap1", time, job_ad("1.0", RUNNING, "09:00:00"), job_ad("1.1", IDLE, "09:59:00"))
    return told if frozen else [*told, queue]


class Writer:
    """A watch, or with `once` a snapshot."""

    def __init__(self, path, hosts=("cm", "ap1"), once=False, patience=10):
        self.time, self.hosts = "10:00:00", hosts
        hub = Hub("lab", "live")
        hub.finished = lambda: once
        self.engine = Engine(hub, Settings(), clock=lambda: epoch(self.time))
        self.journal = Journal(path, patience)
        self.recorder = Recorder(self.engine, self.journal)
        for host in hosts:
            self.engine.accept(HostReport(host, Link.LIVE))

    def hears(self, time, **how):
        self.time = time
        for answer in answers(time, **how):
            if answer.host in self.hosts:
                self.engine.accept(answer)
        self.engine.settle()

    def sees(self, *times, **how):
        for time in times:
            self.hears(time, **how)
            finish(self.recorder.recording(report(self.engine.pool, "", "live", self.engine.now).capacity))
        return self
