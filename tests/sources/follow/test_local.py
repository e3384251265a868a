from contextlib import closing

import pytest

from condortui.engine import Engine
from condortui.model.settings import Settings
from condortui.sources.plan import Plan, start
from tests.helpers import as_json, pump, read


@pytest.mark.parametrize("pool", ["incident", "rotation", "disk-full"])
def test_following_a_folder_comes_to_the_same_as_reading_it(recorded, pool):
    with closing(start(Plan(paths=[recorded(pool)]), Settings(), follow=True)) as hub:
        engine = Engine(hub, Settings())
        pump(engine, lambda: [host.status for host in engine.pool.hosts.values()] == ["ok"] * 6)
        engine.settle()
    followed, saved = as_json(engine), as_json(read(recorded(pool)))
    assert saved["jobs"]
    assert (followed["jobs"], followed["findings"]) == (saved["jobs"], saved["findings"])
