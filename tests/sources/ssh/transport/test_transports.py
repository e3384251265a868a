"""Both transports reach a host by the route that the SSH config gives."""

import os
import re
import socket
import sys
from types import SimpleNamespace

import pytest

from condortui.sources.ssh import session
from condortui.sources.ssh.transport.with_paramiko import Dialer
from tests.helpers import pump, snapshot, until
from tests.sources.ssh.helpers import both_transports, following, gets_in, run_on, statuses

MANY = int(os.environ.get("CONDORTUI_TEST_HOSTS", 30))
RELAY = """import os, select, socket, sys
s = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
while True:
    ready, _, _ = select.select([0, s], [], [])
    from_client = 0 in ready
    data = os.read(0, 65536) if from_client else s.recv(65536)
    if not data:
        break
    if from_client:
        s.sendall(data)
    else:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
"""


@both_transports
def test_include_and_match(sshd, logs, transport):
    (sshd.home / "more").write_text(f"Match originalhost ep1 exec true\n IdentityFile {sshd.home}/id\n")
    sshd.configure(f"Include {sshd.home}/more", identity="none")
    gets_in(sshd.start(), logs, transport)
    assert run_on(sshd, f"ep2:{logs}", transport).exit_code == 2


@both_transports
def test_proxy_command(sshd, logs, transport):
    (sshd.home / "relay.py").write_text(RELAY)
    sshd.configure(
        f"Host ep1\n ProxyCommand sh -c 'touch {sshd.home}/used; exec {sys.executable} {sshd.home}/relay.py %p'"
    )
    gets_in(sshd.start(), logs, transport)
    assert (sshd.home / "used").exists()


@both_transports
def test_two_jumps(sshd, logs, transport):
    sshd.configure("Host ep1\n ProxyJump outer,inner")
    gets_in(sshd.start(), logs, transport)
    assert sshd.log.count("Accepted") == 3


@pytest.mark.parametrize("jump", [False, True], ids=["direct", "through one jump host"])
def test_many_hosts_stay_below_default_max_startups(sshd, logs, jump, monkeypatch):
    """From 10 logins that are under way, sshd begins to drop new ones."""
    under_way, counts, shake_hands = [], [], Dialer._shake_hands

    def counted(*args):
        under_way.append(None)
        counts.append(len(under_way))
        try:
            shake_hands(*args)
        finally:
            under_way.pop()

    monkeypatch.setattr(Dialer, "_shake_hands", counted)
    sshd.configure("Host ep*\n ProxyJump gate" if jump else "")
    told = snapshot("-F", sshd.start(sftp_only=True).config, "--timeout", 60, f"ep[1-{MANY}]:{logs}")
    assert ([host["error"] for host in told["hosts"]], len(told["slots"])) == ([None] * MANY, MANY)
    assert max(counts) < 10 and sshd.log.count("Accepted") == (MANY + 1 if jump else MANY)


def dropping(sshd, times):
    """The host hangs up on so many connections, before it lets one through. Returns the file that counts them all."""
    (sshd.home / "relay.py").write_text(RELAY)
    tries = sshd.home / "tries"
    (sshd.home / "proxy").write_text(
        f"printf . >> {tries}\n[ $(wc -c < {tries}) -gt {times} ] && exec {sys.executable} {sshd.home}/relay.py $1"
    )
    sshd.configure(f"ProxyCommand sh {sshd.home}/proxy %p")
    sshd.start()
    return tries


@both_transports
@pytest.mark.parametrize(("command", "success"), [("snapshot", "slot1@ep1"), ("doctor", "1 log")])
def test_a_host_that_drops_two_connections_is_read(sshd, logs, transport, command, success):
    tries = dropping(sshd, times=2)
    assert success in run_on(sshd, f"ep1:{logs}", transport, command).stdout
    assert tries.read_text() == "..."


@both_transports
def test_a_host_that_drops_every_connection_is_tried_three_times(sshd, logs, transport):
    tries = dropping(sshd, times=100)
    assert (run_on(sshd, f"ep1:{logs}", transport).exit_code, tries.read_text()) == (2, "...")


@both_transports
@pytest.mark.parametrize("dead", ["ep1", "gate"])
def test_a_refusal_on_the_way_through_a_jump_host_is_named_and_not_tried_again(
    sshd, logs, transport, dead, monkeypatch
):
    pauses = []
    monkeypatch.setattr(session, "time", SimpleNamespace(sleep=pauses.append))
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        sshd.configure(f"Host {dead}\n Port {not_listening.getsockname()[1]}\nHost ep1\n ProxyJump gate")
        said = run_on(sshd.start(), f"ep1:{logs}", transport).stderr
    assert re.search("refused|connect failed", said, re.IGNORECASE) and not pauses, said


@both_transports
def test_closing_leaves_nothing_running_on_the_host(sshd, logs, transport):
    with following(sshd.start(), f"ep1:{logs}", transport=transport) as engine:
        pump(engine, lambda: statuses(engine) == ["ok"])
    assert until(lambda: sshd.family() == [sshd.process.pid])
