"""The transport that runs the system's ssh: for Kerberos, ControlMaster and old servers."""

import re
import shutil
import tempfile
from functools import partial

from condortui.sources.ssh.config import SshConfig, ssh_command
from condortui.sources.ssh.connection import Pipe, SshError
from condortui.sources.ssh.processes import PipedProcess

_OPTIONS = (
    "BatchMode=yes", "RequestTTY=no", "ForwardAgent=no", "ForwardX11=no", "ClearAllForwardings=yes",
    "PermitLocalCommand=no", "RemoteCommand=none", "Compression=yes", "LogLevel=INFO", "ControlPersist=no",
)  # fmt: skip
_ASK_ONCE = "This transport cannot prompt: log in once with ssh first, keeping a ControlMaster open if it needs a code."
_COMPLAINTS = (
    ("resolve", r"Could not resolve.*", "Check the spelling, or give it a HostName in your SSH config.", True),
    (
        "host key",
        r"REMOTE HOST IDENTIFICATION HAS CHANGED|REVOKED HOST KEY",
        "Connect with ssh to see the details.",
        False,
    ),
    ("host key", r"Host key verification failed", "Check its fingerprint, and accept it once with ssh.", False),
    ("login", r"Permission denied \(.*|Too many authentication failures", _ASK_ONCE, False),
)


class OpensshConnection:
    """The first pipe's ssh is the master, so later commands share its one connection."""

    def __init__(self, file: str | None, config: SshConfig, user: str | None, timeout: float) -> None:
        self.notes: list[str] = []
        self._timeout = timeout
        self._processes: list[PipedProcess] = []
        self._folder = None if config.get("controlpath") else tempfile.mkdtemp(prefix="condortui-")
        options = [*_OPTIONS, f"ConnectTimeout={max(1, round(timeout))}", "ControlMaster=auto"]
        if self._folder:
            options.append(f"ControlPath={self._folder}/ssh")
        if config.get("stricthostkeychecking") in ("false", "no"):
            options.append("StrictHostKeyChecking=accept-new")  # `no` would let a changed key through.
        self._command = partial(ssh_command, file, config.alias, user, *(f"-o{option}" for option in options))

    def open(self, command: str | None) -> Pipe:
        process = PipedProcess([*self._command(), command] if command else [*self._command("-s"), "sftp"])
        self._processes = [*(other for other in self._processes if other.socket.fileno() >= 0), process]
        return process

    def note_new_key(self) -> None:
        if added := re.search(r"Permanently added .*", self._processes[0].complaint(wait=0)):
            self.notes.append(added[0].strip())

    def got_in(self) -> bool:
        process = self._processes[-1]
        if "subsystem request failed" not in process.complaint() and process.status in (None, 255):
            return False
        process.close()
        return True

    def explain(self, error: OSError) -> SshError:
        said = self._processes[0].complaint() if self._processes else ""
        for step, pattern, advice, retry in _COMPLAINTS:
            if found := re.search(pattern, said):
                return SshError(step, found[0].strip(), advice, retry)
        reason = f"no answer for {self._timeout:g} s" if isinstance(error, TimeoutError) else said.rpartition("\n")[2]
        return SshError("connect", reason or "the connection closed", "Check that `ssh` itself gets in.")

    def close(self) -> None:
        for process in self._processes:
            process.close()
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
