"""A report keeps no events to browse, and must say the same."""

import pytest

from condortui.engine import Engine
from condortui.model.settings import Settings
from condortui.sources.plan import Plan, start
from tests.helpers import as_json, read


@pytest.mark.parametrize("name", ["incident", "daemon-crash", "rotation"])
def test_it_reports_what_the_full_store_does(recorded, name):
    full = read(recorded(name))
    plan = Plan()
    plan.add(str(recorded(name)))
    lean = Engine(start(plan, Settings(), follow=False), Settings(), browsable=False)
    lean.read_all()

    assert as_json(lean) == as_json(full)
    for host_name, host in full.pool.hosts.items():
        lean_host = lean.pool.hosts[host_name]
        assert host.entries and not lean_host.entries
        times = {full.pool.time(event) for event, _ in host.entries}
        for moment in [*times, max(times) + 1]:
            assert lean.pool.store.last_time_before(lean_host, moment) == full.pool.store.last_time_before(host, moment)
