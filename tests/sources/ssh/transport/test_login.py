"""Keys, certificates, passphrases, codes and passwords."""

import getpass
import subprocess

import pytest

from tests.helpers import until
from tests.sources.ssh.helpers import answering, both_transports, following, gets_in, is_refused, statuses
from tests.sshd import keygen, sign


@both_transports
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


@both_transports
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
