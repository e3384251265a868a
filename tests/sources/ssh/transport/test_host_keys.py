import subprocess

import pytest

from tests.sources.ssh.helpers import answering, both_transports, following, gets_in, is_refused, statuses
from tests.sshd import keygen, sign


@both_transports
def test_hashed_known_hosts(sshd, logs, transport):
    subprocess.run(["ssh-keygen", "-q", "-H", "-f", sshd.home / "known_hosts"], check=True, capture_output=True)
    gets_in(sshd.start(), logs, transport)


@both_transports
@pytest.mark.parametrize(
    ("options", "trusted"),
    [(["-n", "127.0.0.1"], True), (["-n", "other"], False), (["-n", "127.0.0.1", "-V", "-2d:-1d"], False)],
)
def test_host_certificate(sshd, logs, transport, options, trusted):
    (sshd.home / "known_hosts").write_text(f"@cert-authority * {keygen(sshd.home / 'ca')}\n")
    sign(sshd.home / "ca", sshd.home / "host_key", "-h", *options)
    if trusted:
        gets_in(sshd.start(), logs, transport)
    else:
        is_refused(sshd.start(), logs, transport, "host key")


@both_transports
def test_an_unknown_key_is_refused_without_a_terminal(sshd, logs, transport):
    (sshd.home / "known_hosts").write_text("")
    is_refused(sshd.start(), logs, transport, "host key")
    assert (sshd.home / "known_hosts").read_text() == ""


@both_transports
def test_accept_new_is_honoured_but_not_silently(sshd, logs, transport):
    (sshd.home / "known_hosts").write_text("")
    sshd.configure("StrictHostKeyChecking accept-new")
    note = "accepted the new host key SHA256:" if transport == "paramiko" else "Permanently added"
    assert f"ep1: {note}" in gets_in(sshd.start(), logs, transport).stderr


def test_an_unknown_key_is_asked_about_once_and_appended(sshd, logs):
    (sshd.home / "known_hosts").write_text("# mine")
    with following(sshd.start(), f"ep[1-3]:{logs}") as engine:
        (question,) = answering(engine, ["yes"], lambda: statuses(engine) == ["ok"] * 3)
    assert subprocess.check_output(["ssh-keygen", "-l", "-f", sshd.home / "host_key"], text=True).split()[1] in question
    assert (sshd.home / "known_hosts").read_text().startswith(f"# mine\n[127.0.0.1]:{sshd.port} {sshd.host_key}\n")


@both_transports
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
