"""A live pool whose execute hosts are known only through the collector. No host is connected to."""

from condortui.model.intake import HostReport, Link, Listed
from condortui.model.settings import Settings, Ssh
from tests import replies as said
from tests.alerts.stage import live_engine


def execute_hosts(first, last):
    return [f"ep{number}" for number in range(first, last + 1)]


def big_pool(hosts=30, most_attached=6):
    """Returns the engine, and each set of hosts that it has asked to have attached."""
    engine = live_engine(Settings(ssh=Ssh(most_attached=most_attached)), hosts=("cm", "ap1"))
    asked = [frozenset()]
    engine.intake.attach_only = asked.append
    engine.intake.finished = lambda: False
    names = execute_hosts(1, hosts)
    engine.accept(said.collector("cm", "10:00:00", *(said.slot_ad(name, "10:00:00") for name in names)))
    engine.accept(Listed(tuple(HostReport(name, Link.LISTED, discovered=True) for name in names)))
    engine.settle()
    return engine, asked
