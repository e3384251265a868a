import signal

import pytest

from tests.helpers import as_json, numbered, pump, snapshot
from tests.sources.ssh.helpers import LINE, both_transports, following, statuses


@both_transports
def test_a_recorded_pool_reads_the_same_over_ssh(sshd, recorded, transport):
    sshd.start()
    sources = [f"{host.name}:{host}" for host in recorded("rotation").iterdir()]
    remote, local = (
        snapshot(
            "-F", sshd.config, "--transport", transport, "--timezone", "UTC", "--timezone", "ep3=-06:00", *sources
        ),
        snapshot(recorded("rotation")),
    )
    assert local["jobs"]
    assert [(j["id"], j["runs"]) for j in remote["jobs"]] == [(j["id"], j["runs"]) for j in local["jobs"]]
    assert sshd.log.count("Accepted") == 6


@both_transports
@pytest.mark.parametrize("fault", ["restart", "freeze"])
def test_a_lost_host_is_shown_as_lost_and_resumes_where_it_stopped(sshd, logs, transport, fault):
    (log := logs / "StartLog").write_text(LINE + numbered(0, 100))
    with following(sshd.start(), f"ep1:{logs}", transport=transport, timeout=2.0) as engine:
        pump(engine, lambda: statuses(engine) == ["ok"])
        if fault == "restart":
            sshd.stop()
        else:
            sshd.signal(signal.SIGSTOP)
        with log.open("a") as file:
            file.write(numbered(100, 200))
        log.rename(logs / "StartLog.old")
        log.write_text(numbered(200, 300))
        pump(engine, lambda: statuses(engine) == ["stale"])
        assert as_json(engine)["slots"][0]["stale"]
        if fault == "restart":
            sshd.start()
        else:
            sshd.signal(signal.SIGCONT)
        pump(engine, lambda: statuses(engine) == ["ok"])
        assert engine.pool.raw.logs["ep1", "StartLog"].text == LINE + numbered(0, 300)
