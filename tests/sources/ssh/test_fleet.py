from contextlib import closing

from condortui.engine import Engine
from condortui.model.intake import Attach, FetchOlder
from condortui.model.settings import Caps, Settings, Ssh
from condortui.sources.plan import Plan, start
from tests.helpers import numbered, pump, run, snapshot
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


def test_discovery_takes_only_safe_names_that_the_patterns_admit(sshd, logs):
    sshd.tool("condor_config_val", f'[ "$1" = LOG ] && echo {logs}')
    sshd.tool("condor_status", "printf '%s\\n' cm.pool.test ep1.pool.test gpu1.pool.test -oProxyCommand=x 'a;b' '$(c)'")
    told = snapshot("-F", sshd.start().config, "--discover", "cm", "--exclude", "gpu*")
    assert [host["name"] for host in told["hosts"]] == ["cm", "ep1.pool.test"]


def test_check_is_not_ok_when_discovery_fails(sshd, logs):
    assert run("snapshot", "--check", "-F", sshd.start().config, "--discover", f"cm:{logs}").exit_code == 3


def test_discovery_picks_up_new_hosts(sshd, logs, monkeypatch):
    monkeypatch.setattr("condortui.sources.ssh.watcher._DISCOVER_EVERY", 0.5)
    sshd.tool("condor_config_val", f'[ "$1" = LOG ] && echo {logs}')
    sshd.tool("condor_status", "echo cm")
    plan, settings = Plan(), Settings(ssh=Ssh(config=str(sshd.start().config)))
    plan.discover("cm")
    with closing(start(plan, settings, follow=True)) as hub:
        engine = Engine(hub, settings)
        pump(engine, lambda: statuses(engine) == ["ok"])
        sshd.tool("condor_status", "echo cm; echo ep9")
        pump(engine, lambda: statuses(engine) == ["ok", "ok"])
    assert list(engine.pool.hosts) == ["cm", "ep9"]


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
