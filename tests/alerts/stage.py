"""A live pool whose findings and clock are in the test's hands."""

from dataclasses import replace

from condortui.alerts.change import ProblemChange, What
from condortui.alerts.tracker import SETTLE, Tracker
from condortui.engine import Engine
from condortui.model.finding import Finding
from condortui.model.identity import Identity
from condortui.model.intake import HostReport, Link
from condortui.model.logs.kinds import Severity
from condortui.model.settings import Settings
from condortui.sources.hub import Hub
from tests.helpers import NOW


def found(key, kind="daemon-down", host="ep2", **more):
    usual = Finding(key, kind, Severity.ERROR, "seen", None, True, 1, NOW, NOW, f"{kind} on {host}", "", "", (host,), (), (), "")  # fmt: skip
    return replace(usual, **{"identity": Identity(kind)} | more)


def opened(key, **more):
    return ProblemChange(What.OPENED, found(key, **more), NOW)


def resolved(key, **more):
    return ProblemChange(What.RESOLVED, found(key, active=False, **more), NOW)


def live_engine(settings=None, hosts=("ap1", "ep2")):
    hub = Hub("lab", "live")
    hub.attach = lambda host: None  # As with hosts that are read over SSH.
    engine = Engine(hub, settings or Settings(), clock=lambda: NOW)
    for host in hosts:
        engine.accept(HostReport(host, Link.LIVE))
    engine.settle()
    return engine


class Stage:
    def __init__(self, *at_start, settings=None, **options):
        self.engine = live_engine(settings)
        self.tracker = Tracker(self.engine, **options)
        self.clock = 0
        self.show(*at_start)

    def show(self, *findings):
        self.engine.pool.findings = list(findings)

    def lose(self, host):
        self.engine.accept(HostReport(host, Link.LOST, "timed out", seen=NOW))

    def regain(self, host):
        self.engine.accept(HostReport(host, Link.LIVE))

    def changes(self, seconds=SETTLE + 1):
        changes = []
        for _ in range(int(seconds)):
            changes += self.tracker.update(self.clock)
            self.clock += 1
        return changes

    def told(self, seconds=SETTLE + 1):
        """Each change as `opened A`, with its reason if it has one. A blind spot goes by its kind."""
        return [
            f"{change.what} {_name(change.finding)} {change.reason or ''}".strip() for change in self.changes(seconds)
        ]


def _name(finding):
    return finding.kind if finding.kind.startswith("host-not-") else finding.id
