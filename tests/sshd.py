"""A real SSH server on loopback: OpenSSH's where it is installed, else asyncssh's."""

import getpass
import os
import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from functools import partial
from pathlib import Path

from tests import fallback_sshd
from tests.forked import Forked
from tests.helpers import until
from tests.processes import family

OPENSSH = shutil.which("sshd", path="/usr/sbin:/usr/local/sbin:/usr/bin")
if os.environ.get("CONDORTUI_TEST_ASYNCSSH"):
    OPENSSH = None


def keygen(path, *options):
    subprocess.run(["ssh-keygen", "-q", "-C", "", "-f", path, *(options or ("-t", "ed25519", "-N", ""))], check=True)
    return Path(f"{path}.pub").read_text().strip()


def sign(authority, key, *options):
    subprocess.run(["ssh-keygen", "-q", "-s", authority, "-I", "test", *options, f"{key}.pub"], check=True)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Sshd:
    """Logins see `bin/` first on their PATH, where a test may put stand-ins for HTCondor's tools."""

    def __init__(self, home):
        self.home, self.port, self.process = home, free_port(), None
        (home / "bin").mkdir(parents=True)
        self.host_key = keygen(home / "host_key")
        (home / "authorized_keys").write_text(keygen(home / "id") + "\n")
        (home / "known_hosts").write_text(f"[127.0.0.1]:{self.port} {self.host_key}\n")
        self.login('exec sh -c "$SSH_ORIGINAL_COMMAND"')
        self.config = home / "ssh_config"
        self.configure()

    def configure(self, text="", identity="id"):
        """Every name leads to this server, so no test can reach another."""
        self.config.write_text(
            f"{text}\nMatch all\n HostName 127.0.0.1\n Port {self.port}\n User {getpass.getuser()}\n IdentityFile {self.home / identity}\n"
            f" UserKnownHostsFile {self.home}/known_hosts\n GlobalKnownHostsFile /dev/null\n UpdateHostKeys no\n"
        )

    def login(self, script):
        (self.home / "login").write_text(f"export PATH={self.home}/bin:/usr/bin:/bin\n{script}\n")

    def tool(self, name, script):
        (self.home / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.home / "bin" / name).chmod(0o755)

    def start(self, sftp_subsystem=True, **options):
        asks_questions = "code" in options or "password" in options  # Only asyncssh can do that without PAM.
        with (self.home / "log").open("a") as log:
            if OPENSSH and not asks_questions:
                command = self._openssh(sftp_subsystem, options.get("sftp_only"))
                self.process = subprocess.Popen(command, stdout=log, stderr=log)
            else:
                self.process = Forked([log.fileno()] * 3, partial(fallback_sshd.serve, self.home, self.port, **options))
        until(self._listens)
        return self

    def _openssh(self, sftp_subsystem, sftp_only):
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
        server = next(path for folder in ("lib", "libexec") for path in Path("/usr", folder).glob("*ssh/sftp-server"))
        command = "internal-sftp" if sftp_only else f"exec sh {self.home}/login"
        lines = [
            f"ListenAddress 127.0.0.1:{self.port}",
            f"HostKey {self.home}/host_key",
            f"AuthorizedKeysFile {self.home}/authorized_keys",
            f"SetEnv HOME={self.home}",
            f"ForceCommand {command}",
            "PidFile none",
            "StrictModes no",
            "UsePAM no",
            "PasswordAuthentication no",
            "KbdInteractiveAuthentication no",
        ]
        if (self.home / "host_key-cert.pub").exists():
            lines.append(f"HostCertificate {self.home}/host_key-cert.pub")
        if sftp_subsystem:
            lines.append(f"Subsystem sftp {server}")
        (self.home / "sshd_config").write_text("\n".join(lines) + "\n")
        return [OPENSSH, "-D", "-e", "-f", self.home / "sshd_config"]

    def _listens(self):
        assert self.process.poll() is None, self.log
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    @property
    def log(self):
        return (self.home / "log").read_text()

    def family(self):
        """The server and everything that it started, by id."""
        return family(self.process.pid)

    def signal(self, number):
        for pid in self.family():
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    def stop(self):
        if self.process and self.process.poll() is None:
            self.signal(signal.SIGKILL)
            self.process.wait()
