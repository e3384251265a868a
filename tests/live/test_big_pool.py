"""One real fault among 5,000 hosts, with no execute host named."""

import pytest

from tests.live import crowd, desk
from tests.live.drills import DRILLS
from tests.live.stage import on

pytestmark = pytest.mark.pool

CROWD = 5000


def logins(host):
    return on(host, "cat /var/log/sshd.log").count("Accepted")


def test_claim_denied_is_diagnosed_with_its_startlog_line(tmp_path):
    DRILLS["claim-denied"]()
    crowd.fill_collector(CROWD, slots_per_host=1)
    options = ["--discover", "cm", "--timeout", 60]

    def assert_diagnosed(told):
        roots = [found for found in told["findings"] if found["active"] and not found["caused_by"]]
        errors = [root for root in roots if root["severity"] == "error"]
        assert [root["kind"] for root in errors] == ["permission-denied"], desk.outline(told)
        assert desk.short(errors[0]["hosts"][0]) == "ep2"
        lines = [(desk.short(line["host"]), line["file"], line["text"]) for line in errors[0]["evidence"]]
        assert any((host, file) == ("ep2", "StartLog") and "PERMISSION DENIED" in text for host, file, text in lines)

        followed = {desk.short(host["name"]) for host in told["hosts"] if host["followed"]}
        assert followed == {"cm", "ap1", "ap2", "ep2"}, desk.outline(told)
        assert [host["status"] for host in told["hosts"]] == ["ok"] * (CROWD + 6)
        assert sum(slot["host"].endswith(crowd.DOMAIN) for slot in told["slots"]) == CROWD

    desk.eventually(lambda: assert_diagnosed(desk.snapshot(*options)))
    assert logins("ep2") > 0 and logins("ep3") == 0

    def assert_diagnosed_from_a_bundle():
        assert desk.run("snapshot", *options, "-o", tmp_path / "pool.tar.gz").returncode == 0
        assert_diagnosed(desk.snapshot(tmp_path / "pool.tar.gz"))

    desk.eventually(assert_diagnosed_from_a_bundle)
