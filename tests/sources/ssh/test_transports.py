"""Both transports reach a host by the route that the SSH config gives."""

import sys

import pytest

from tests.helpers import pump, snapshot, until
from tests.sources.ssh.helpers import LINE, both_transports, following, gets_in, run_on, statuses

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
def test_200_hosts_get_through_default_max_startups(sshd, tmp_path, jump):
    for n in range(200):
        (tmp_path / f"ep{n}").mkdir()
        (tmp_path / f"ep{n}/StartLog").write_text(LINE)
    sshd.configure("Host ep*\n ProxyJump gate" if jump else "")
    told = snapshot("-F", sshd.start().config, "--timeout", 60, *(f"ep{n}:{tmp_path}/ep{n}" for n in range(200)))
    assert ([host["error"] for host in told["hosts"]], len(told["slots"])) == ([None] * 200, 200)
    assert sshd.log.count("Accepted") == (201 if jump else 200)


@both_transports
def test_closing_leaves_nothing_running_on_the_host(sshd, logs, transport):
    with following(sshd.start(), f"ep1:{logs}", transport=transport) as engine:
        pump(engine, lambda: statuses(engine) == ["ok"])
    assert until(lambda: sshd.family() == [sshd.process.pid])
