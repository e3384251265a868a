import getpass
import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from condortui.engine import Engine
from condortui.model.intake import Attach, FetchOlder
from condortui.model.settings import Caps, Settings, Ssh
from condortui.sources.plan import Plan, start
from tests.helpers import as_json, finding, numbered, pump, run, snapshot, until
from tests.sshd import OPENSSH, Sshd, free_port, keygen, sign

LINE = "12/25/26 10:00:00 slot1: Changing state: Owner -> Unclaimed\n"
RELAY = """import os, select, socket, sys
s = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
while data := (os.read(0, 65536) if (ready := select.select([0, s], [], [])[0][0]) == 0 else s.recv(65536)):
    s.sendall(data) if ready == 0 else sys.stdout.buffer.write(data) and sys.stdout.buffer.flush()
"""

both = pytest.mark.parametrize("transport", ["paramiko", "ssh"])


@pytest.fixture
def sshd(tmp_path):
    server = Sshd(tmp_path / "sshd")
    yield server
    server.stop()


@pytest.fixture
def logs(tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/StartLog").write_text(LINE)
    return tmp_path / "logs"


def attempt(sshd, source, transport="paramiko", command="snapshot", *more):
    return run(command, "-F", sshd.config, "--transport", transport, source, *more)


def gets_in(sshd, logs, transport):
    result = attempt(sshd, f"ep1:{logs}", transport)
    assert "slot1@ep1" in result.stdout, result.stderr
    return result


def is_refused(sshd, logs, transport, cause):
    result = attempt(sshd, f"ep1:{logs}", transport)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1) and cause.lower() in result.stderr.lower(), (
        result.stderr
    )


@contextmanager
def following(sshd, *sources, transport="paramiko", timeout=10.0, **settings):
    plan = Plan()
    for source in sources:
        plan.add(source)
    settings = Settings(ssh=Ssh(transport, str(sshd.config), timeout), **settings)
    with closing(start(plan, settings, follow=True, interactive=True)) as hub:
        yield Engine(hub, settings, raw_cap=1e9)


def statuses(engine):
    return [host.status for host in engine.pool.hosts.values()]


def answering(engine, answers, done):
    asked = []

    def step():
        while engine.prompts:
            asked.append((prompt := engine.prompts.popleft()).text)
            prompt.answer(answers.pop(0))
        return done()

    pump(engine, step)
    return asked


@both
def test_a_recorded_pool_reads_the_same_over_ssh(sshd, recorded, transport):
    sshd.start()
    sources = [f"{host.name}:{host}" for host in recorded("rotation").iterdir()]
    remote, local = (
        snapshot(
            "-F", sshd.config, "--transport", transport, "--timezone", "UTC", "--timezone", "ep3=-06:00", *sources
        ),
        snapshot(recorded("rotation")),
    )
    assert [(j["id"], j["runs"]) for j in remote["jobs"]] == [(j["id"], j["runs"]) for j in local["jobs"]]
    assert sshd.log.count("Accepted") == 6


def test_the_host_is_asked_for_its_log_folder_zone_clock_and_kernel_lines(sshd, logs):
    sshd.tool("condor_config_val", f'[ "$1" = LOG ] && echo {logs}')
    sshd.tool("date", 'case "$1" in *z) echo $(($(/bin/date +%s) + 300)) +0530;; *) /bin/date "$@";; esac')
    sshd.tool("dmesg", "echo '[    5.1] condor_starter[9]: segfault at 0 ip 1 sp 2 error 4'")
    told = snapshot("-F", sshd.start().config, "ep1")
    assert told["hosts"][0]["utc_offset_seconds"] == 19800
    assert "ahead" in finding(told, "clock-skew")["summary"] and finding(told, "starter-crash")["hosts"] == ["ep1"]


@both
def test_include_and_match(sshd, logs, transport):
    (sshd.home / "more").write_text(f"Match originalhost ep1 exec true\n IdentityFile {sshd.home}/id\n")
    sshd.configure(f"Include {sshd.home}/more", identity="none")
    gets_in(sshd.start(), logs, transport)
    assert attempt(sshd, f"ep2:{logs}", transport).exit_code == 2


@both
def test_proxy_command(sshd, logs, transport):
    (sshd.home / "relay.py").write_text(RELAY)
    sshd.configure(
        f"Host ep1\n ProxyCommand sh -c 'touch {sshd.home}/used; exec {sys.executable} {sshd.home}/relay.py %p'"
    )
    gets_in(sshd.start(), logs, transport)
    assert (sshd.home / "used").exists()


@both
def test_two_jumps(sshd, logs, transport):
    sshd.configure("Host ep1\n ProxyJump outer,inner")
    gets_in(sshd.start(), logs, transport)
    assert sshd.log.count("Accepted") == 3


@pytest.mark.parametrize("jump", [False, True], ids=["direct", "through one jump host"])
def test_200_hosts_get_through_default_max_startups(sshd, tmp_path, jump):
    for n in range(200):
        (tmp_path / f"ep{n}").mkdir()
        (tmp_path / f"ep{n}/StartLog").write_text(LINE)
    sshd.configure("Host ep*\n ProxyJump gate" * jump)
    told = snapshot("-F", sshd.start().config, "--timeout", 60, *(f"ep{n}:{tmp_path}/ep{n}" for n in range(200)))
    assert ([host["error"] for host in told["hosts"]], len(told["slots"])) == ([None] * 200, 200)
    assert sshd.log.count("Accepted") == 200 + jump


@both
def test_agent(sshd, logs, transport, monkeypatch, tmp_path_factory):
    socket = tmp_path_factory.mktemp("a") / "s"
    with subprocess.Popen(["ssh-agent", "-D", "-a", socket], stdout=subprocess.DEVNULL) as agent:
        try:
            until(socket.exists)
            monkeypatch.setenv("SSH_AUTH_SOCK", str(socket))
            subprocess.run(["ssh-add", "-q", sshd.home / "id"], check=True)
            sshd.configure(identity="none")
            gets_in(sshd.start(), logs, transport)
        finally:
            agent.kill()


@both
@pytest.mark.parametrize("kind", ["ed25519", "rsa"])
def test_user_certificate(sshd, logs, transport, kind):
    (sshd.home / "authorized_keys").write_text(f"cert-authority {keygen(sshd.home / 'ca')}\n")
    keygen(sshd.home / "mine", "-t", kind, "-N", "")
    sshd.configure(identity="mine")
    is_refused(sshd.start(), logs, transport, "refused" if transport == "paramiko" else "denied")
    sign(sshd.home / "ca", sshd.home / "mine", "-n", getpass.getuser())
    gets_in(sshd, logs, transport)


def test_an_encrypted_key_is_asked_for_once_and_never_without_a_terminal(sshd, logs):
    keygen(sshd.home / "id", "-p", "-P", "", "-N", "sesame")
    is_refused(sshd.start(), logs, "paramiko", "needs a passphrase")
    with following(sshd, f"ep[1-5]:{logs}") as engine:
        asked = answering(engine, ["wrong", "sesame"], lambda: statuses(engine) == ["ok"] * 5)
    assert len(asked) == 2 and asked[1].startswith("Wrong passphrase")


@pytest.mark.parametrize("method", ["code", "password"])
def test_an_answer_is_asked_for_once_and_a_typo_reaches_one_host(sshd, logs, method):
    sshd.configure(identity="none")
    with following(sshd.start(**{method: "424242"}), f"ep[1-5]:{logs}") as engine:
        asked = answering(engine, ["typo", "424242"], lambda: statuses(engine) == ["ok"] * 5)
    assert (len(asked), sshd.log.count("Failed answer")) == (2, 1)


def test_a_refused_password_is_not_tried_again(sshd, logs):
    sshd.configure(identity="none")
    with following(sshd.start(password="right"), f"ep[1-3]:{logs}") as engine:
        answering(engine, ["a", "b", "c"], engine.intake.finished)
    assert (statuses(engine), sshd.log.count("Failed answer")) == (["failed"] * 3, 3)
    assert "--transport ssh" in engine.pool.hosts["ep1"].report.error


@both
def test_hashed_known_hosts(sshd, logs, transport):
    subprocess.run(["ssh-keygen", "-q", "-H", "-f", sshd.home / "known_hosts"], check=True, capture_output=True)
    gets_in(sshd.start(), logs, transport)


@both
@pytest.mark.parametrize(
    ("options", "trusted"),
    [(["-n", "127.0.0.1"], True), (["-n", "other"], False), (["-n", "127.0.0.1", "-V", "-2d:-1d"], False)],
)
def test_host_certificate(sshd, logs, transport, options, trusted):
    (sshd.home / "known_hosts").write_text(f"@cert-authority * {keygen(sshd.home / 'ca')}\n")
    sign(sshd.home / "ca", sshd.home / "host_key", "-h", *options)
    gets_in(sshd.start(), logs, transport) if trusted else is_refused(sshd.start(), logs, transport, "host key")


@both
def test_an_unknown_key_is_refused_without_a_terminal(sshd, logs, transport):
    (sshd.home / "known_hosts").write_text("")
    is_refused(sshd.start(), logs, transport, "host key")
    assert (sshd.home / "known_hosts").read_text() == ""


@both
def test_accept_new_is_honoured_but_not_silently(sshd, logs, transport):
    (sshd.home / "known_hosts").write_text("")
    sshd.configure("StrictHostKeyChecking accept-new")
    assert "ep1: " in gets_in(sshd.start(), logs, transport).stderr


def test_an_unknown_key_is_asked_about_once_and_appended(sshd, logs):
    (sshd.home / "known_hosts").write_text("# mine")
    with following(sshd.start(), f"ep[1-3]:{logs}") as engine:
        (question,) = answering(engine, ["yes"], lambda: statuses(engine) == ["ok"] * 3)
    assert subprocess.check_output(["ssh-keygen", "-l", "-f", sshd.home / "host_key"], text=True).split()[1] in question
    assert (sshd.home / "known_hosts").read_text().startswith(f"# mine\n[127.0.0.1]:{sshd.port} {sshd.host_key}\n")


@both
@pytest.mark.parametrize("cause", ["changed", "revoked"])
def test_a_changed_or_revoked_key_is_refused_whatever_the_config_says(sshd, logs, transport, cause):
    entry = (
        f"[127.0.0.1]:{sshd.port} {keygen(sshd.home / 'other')}"
        if cause == "changed"
        else f"@revoked * {sshd.host_key}"
    )
    (sshd.home / "known_hosts").write_text(entry + "\n")
    sshd.configure("StrictHostKeyChecking no")
    is_refused(sshd.start(), logs, transport, cause)


@both
def test_an_sftp_only_account(sshd, logs, transport):
    gets_in(sshd.start(sftp_only=True), logs, transport)


@both
def test_a_talkative_csh_login(sshd, logs, transport):
    sshd.tool("condor_config_val", f'[ "$1" = LOG ] && echo {logs}')
    sshd.login(f'echo Welcome to the cluster; exec {shutil.which("tcsh") or "sh"} -c "$SSH_ORIGINAL_COMMAND"')
    assert "slot1@ep1" in attempt(sshd.start(), "ep1", transport).stdout


if OPENSSH:  # These need its sftp-server program.

    @both
    def test_a_host_with_no_sftp_subsystem(sshd, logs, transport):
        gets_in(sshd.start("# no sftp"), logs, transport)

    @both
    def test_sudo_is_opt_in(sshd, logs, transport, tmp_path):
        sshd.tool("sudo", f'printf "%s " "$@" > {tmp_path}/sudo; shift; exec "$@"')
        gets_in(sshd.start(), logs, transport)
        assert not (tmp_path / "sudo").exists()
        (tmp_path / "config.toml").write_text(
            f"[pools.lab]\nhosts = ['ep1']\n[pools.lab.host.ep1]\nsudo = true\nlog_dir = '{logs}'"
        )
        assert snapshot("-F", sshd.config, "--transport", transport, "--config", tmp_path / "config.toml")["slots"]
        assert (tmp_path / "sudo").read_text().split()[::2] == ["-n", "-R"]


@both
@pytest.mark.parametrize("fault", ["restart", "freeze"])
def test_a_lost_host_is_shown_as_lost_and_resumes_where_it_stopped(sshd, logs, transport, fault):
    (log := logs / "StartLog").write_text(LINE + numbered(0, 100))
    with following(sshd.start(), f"ep1:{logs}", transport=transport, timeout=2.0) as engine:
        pump(engine, lambda: statuses(engine) == ["ok"])
        sshd.stop() if fault == "restart" else sshd.signal(signal.SIGSTOP)
        with log.open("a") as file:
            file.write(numbered(100, 200))
        log.rename(logs / "StartLog.old")
        log.write_text(numbered(200, 300))
        pump(engine, lambda: statuses(engine) == ["stale"])
        assert as_json(engine)["slots"][0]["stale"]
        sshd.start() if fault == "restart" else sshd.signal(signal.SIGCONT)
        pump(engine, lambda: statuses(engine) == ["ok"])
        assert engine.pool.raw.logs["ep1", "StartLog"].text == LINE + numbered(0, 300)


@both
def test_closing_leaves_nothing_running_on_the_host(sshd, logs, transport):
    with following(sshd.start(), f"ep1:{logs}", transport=transport) as engine:
        pump(engine, lambda: statuses(engine) == ["ok"])
    assert until(lambda: sshd.family() == [sshd.process.pid])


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


@both
def test_doctor_names_the_step_that_fails(sshd, logs, transport):
    sshd.configure(
        f"Host dead\n Port {free_port()}\nHost stranger\n HostKeyAlias stranger\nHost locked\n User nobody-here\n PubkeyAuthentication no"
    )
    result = attempt(sshd.start(), f"good:{logs}", transport, "doctor", "dead", "stranger", "locked", "lost:/nowhere")
    assert [line[4:19].strip() for line in result.stdout.splitlines() if "✖" in line] == [
        "connect",
        "host key",
        "login",
        "log folder",
    ]
    assert (result.exit_code, result.stdout.count("→"), result.stdout.count("✔ clock")) == (0, 4, 1)


def test_reading_changes_nothing_on_the_host(sshd, logs):
    before = {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in (logs, *logs.iterdir())}
    gets_in(sshd.start(), logs, "paramiko")
    assert {path: (os.stat(path).st_mtime_ns, os.stat(path).st_size) for path in (logs, *logs.iterdir())} == before
