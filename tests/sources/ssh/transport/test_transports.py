"""Both transports reach a host by the route that the SSH config gives."""

import os
import sys

import pytest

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


@both_transports
def test_closing_leaves_nothing_running_on_the_host(sshd, logs, transport):
    with following(sshd.start(), f"ep1:{logs}", transport=transport) as engine:
        pump(engine, lambda: statuses(engine) == ["ok"])
    assert until(lambda: sshd.family() == [sshd.process.pid])
