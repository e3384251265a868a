"""The config as the daemons read it, which is not always as a tool does."""

import pytest

from tests.helpers import finding, prose, read, snapshot
from tests.live import desk, stage
from tests.live.hosts import HOSTS

pytestmark = pytest.mark.pool


@pytest.mark.parametrize("version", ["25", "23"])
def test_a_knob_is_given_as_its_daemon_reads_it(tmp_path):
    stage.configure("ep3", "if $(IsStartd)\nSTART = false\nendif\nUPDATE_INTERVAL = $RANDOM_INTEGER(5, 9)\nA : hunter2")
    stage.submit(to="ep3")

    def assert_told():
        desk.run("snapshot", "-o", tmp_path / "pool.tgz", *HOSTS).check_returncode()
        told = snapshot(tmp_path / "pool.tgz")
        assert "no-match" in {found["kind"] for found in told["findings"]}, desk.outline(told)
        assert f"ep3 sets START = false in {stage.SITE_FILE}, line 2" in prose(finding(told, "no-match"))

    desk.eventually(assert_told)
    answers = read(tmp_path / "pool.tgz").pool.hosts["ep3"].answers
    assert answers.config.get("UPDATE_INTERVAL").shown == "$RANDOM_INTEGER(5, 9)"
    assert answers.config.get("UPDATE_INTERVAL").has_a_default
    assert "hunter2" not in repr(answers.replies())
