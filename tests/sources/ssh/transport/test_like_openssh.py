"""Each test also runs through the real ssh, which shows that the default transport does what OpenSSH does."""

import subprocess

import pytest

from tests.sources.ssh.helpers import both_transports, is_refused, run_on
from tests.sshd import keygen, sign

pytestmark = both_transports


def gets_in(sshd, logs, transport):
    result = run_on(sshd, f"ep1:{logs}", transport, "events")
    assert "Unclaimed" in result.stdout, result.stderr


def test_a_key_that_is_known_without_the_port_is_trusted(sshd, logs, transport):
    entry = f"127.0.0.1 {sshd.host_key}\n"
    (sshd.home / "known_hosts").write_text(entry)
    gets_in(sshd.start(), logs, transport)
    assert (sshd.home / "known_hosts").read_text() == entry


def test_an_authority_that_is_known_without_the_port_is_trusted(sshd, logs, transport):
    (sshd.home / "known_hosts").write_text(f"@cert-authority 127.0.0.1 {keygen(sshd.home / 'ca')}\n")
    sign(sshd.home / "ca", sshd.home / "host_key", "-h", "-n", "127.0.0.1")
    gets_in(sshd.start(), logs, transport)


def test_another_key_without_the_port_is_no_change(sshd, logs, transport):
    (sshd.home / "known_hosts").write_text(f"127.0.0.1 {keygen(sshd.home / 'other')}\n")
    is_refused(sshd.start(), logs, transport, "host key")
    sshd.configure("StrictHostKeyChecking accept-new")
    gets_in(sshd, logs, transport)


def test_an_entry_for_the_port_wins(sshd, logs, transport):
    entries = f"[127.0.0.1]:{sshd.port} {keygen(sshd.home / 'other')}\n127.0.0.1 {sshd.host_key}\n"
    (sshd.home / "known_hosts").write_text(entries)
    is_refused(sshd.start(), logs, transport, "changed")


def test_a_key_that_is_revoked_without_the_port_is_refused(sshd, logs, transport):
    (sshd.home / "known_hosts").write_text(f"@revoked 127.0.0.1 {sshd.host_key}\n127.0.0.1 {sshd.host_key}\n")
    is_refused(sshd.start(), logs, transport, "revoked")


def test_an_alias_is_the_only_name_that_is_tried(sshd, logs, transport):
    (sshd.home / "known_hosts").write_text(f"127.0.0.1 {sshd.host_key}\n")
    sshd.configure("HostKeyAlias elsewhere")
    is_refused(sshd.start(), logs, transport, "host key")


@pytest.mark.parametrize("route", ["%r@jump", "%r@%n-gateway"])
def test_tokens_in_proxy_jump(sshd, logs, transport, route):
    sshd.configure(f"Host ep1\n ProxyJump {route}")
    gets_in(sshd.start(), logs, transport)


def test_the_connection_hash_in_an_identity_file(sshd, logs, transport):
    dump = subprocess.check_output(["ssh", "-GT", "-F", sshd.config, "-o", "ControlPath=%C", "ep1"], text=True)
    options = dict(line.split(" ", 1) for line in dump.splitlines())
    (sshd.home / "id").rename(sshd.home / f"id-{options['controlpath']}")
    sshd.configure(identity="id-%C")
    gets_in(sshd.start(), logs, transport)
