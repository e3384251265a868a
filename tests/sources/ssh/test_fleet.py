from condortui.model.intake import Attach, FetchOlder
from condortui.model.settings import Caps
from tests.helpers import numbered, pump, snapshot
from tests.sources.ssh.helpers import following, statuses
from tests.sshd import free_port


def test_a_dead_host_does_not_stop_the_others(sshd, logs):
    sshd.configure(f"Host dead\n Port {free_port()}")
    told = snapshot("-F", sshd.start().config, f"ep1:{logs}", "dead", "empty:/nowhere")
    assert [(host["name"], host["status"]) for host in told["hosts"]] == [
        ("dead", "failed"),
        ("empty", "failed"),
        ("ep1", "ok"),
    ]


def test_attaching_a_host_and_fetching_older_lines(sshd, logs):
    sshd.tool("condor_config_val", f'[ "$1" = LOG ] && echo {logs}')
    (logs / "StartLog").write_text(text := numbered(0, 26000))
    with following(sshd.start(), "cm", caps=Caps(backfill_mib=1)) as engine:
        for host in ("ep1", "-oProxyCommand=x"):
            engine.intake.request(Attach(host))
        pump(engine, lambda: sorted(statuses(engine)) == ["failed", "ok", "ok"])
        raw = engine.pool.raw.logs["ep1", "StartLog"]
        assert raw.size < len(text)
        engine.intake.request(FetchOlder("ep1", "StartLog"))
        assert pump(engine, lambda: raw.start < 0) and raw.text == text
