"""The transport that runs the system's ssh: for Kerberos, ControlMaster and old servers."""

import re
import shutil
import tempfile
import threading
from functools import partial
from typing import NamedTuple

from condortui.sources.ssh.transport.children import Children
from condortui.sources.ssh.transport.config import SshConfig, ssh_command
from condortui.sources.ssh.transport.connection import UNKNOWN_NAME_ADVICE, ConnectionStep, Pipe, SshError
from condortui.sources.ssh.transport.processes import PipedProcess, last_line

# These override the user's config, so that ssh never prompts, forwards nothing, and leaves nothing running.
_OPTIONS = (
    "BatchMode=yes",
    "RequestTTY=no",
    "ForwardAgent=no",
    "ForwardX11=no",
    "ClearAllForwardings=yes",
    "PermitLocalCommand=no",
    "RemoteCommand=none",
    "Compression=yes",
    "LogLevel=INFO",
    "ControlPersist=no",
)
_TRY_SSH_ITSELF = "Check that you can log in with `ssh` itself."
_SSH_ITSELF_FAILED = 255  # Any other exit status is the remote command's.


class _Complaint(NamedTuple):
    """A message of ssh's that we know."""

    step: ConnectionStep
    pattern: str
    advice: str
    retry: bool = False


_COMPLAINTS = (
    _Complaint(ConnectionStep.RESOLVE, r"Could not resolve.*", UNKNOWN_NAME_ADVICE, retry=True),
    # Through a jump host, ssh's last line says only that the connection closed.
    _Complaint(
        ConnectionStep.CONNECT,
        r"ssh: connect to host .*|connect failed: .*(?=\s+stdio forwarding failed)",
        _TRY_SSH_ITSELF,
        retry=True,
    ),
    _Complaint(
        ConnectionStep.HOST_KEY,
        r"REMOTE HOST IDENTIFICATION HAS CHANGED|REVOKED HOST KEY",
        "Connect with ssh to see the details.",
    ),
    _Complaint(
        ConnectionStep.HOST_KEY,
        r"Host key verification failed",
        "Connect once with ssh, check the fingerprint that it shows, and accept it.",
    ),
    _Complaint(
        ConnectionStep.LOGIN,
        r"Permission denied \(.*|Too many authentication failures",
        "--transport ssh cannot ask for a passphrase or a code. "
        "Add your key with ssh-add, or log in with ssh first and keep a ControlMaster open.",
    ),
)


class OpensshConnection:
    """Each pipe is an ssh process. The first is the ControlMaster, so the later ones share its connection."""

    def __init__(
        self, file: str | None, config: SshConfig, user: str | None, timeout: float, children: Children
    ) -> None:
        self._children = children
        self.notes: list[str] = []
        self._timeout = timeout
        self._processes: list[PipedProcess] = []  # Oldest first.
        self._lock = threading.Lock()  # Several threads open pipes.
        self._is_closed = False
        self._folder: str | None = None  # It holds the control socket, unless the user's config has a place for that.
        options = [*_OPTIONS, f"ConnectTimeout={max(1, round(timeout))}", "ControlMaster=auto"]
        if not config.get("controlpath"):
            self._folder = tempfile.mkdtemp(prefix="condortui-")
            options.append(f"ControlPath={self._folder}/ssh")
        if config.get("stricthostkeychecking") in ("false", "no"):
            options.append("StrictHostKeyChecking=accept-new")  # `no` would let a changed key through.
        self._ssh = partial(ssh_command, file, config.alias, user, *(f"-o{option}" for option in options))

    def open(self, command: str | None) -> Pipe:
        arguments = [*self._ssh(), command] if command else [*self._ssh("-s"), "sftp"]
        with self._lock:
            if self._is_closed:  # A new ssh would log in again, and nothing would end it.
                raise ConnectionError("the connection closed")
            process = PipedProcess(arguments, self._children)
            still_open = [other for other in self._processes if not other.is_closed]
            self._processes = [*still_open, process]
        return process

    def note_new_key(self) -> None:
        master = self._processes[0]
        if added := re.search(r"Permanently added .*", master.complaint(wait=0)):
            self.notes.append(added.group().strip())

    def got_in(self) -> bool:
        """If so, it also closes the failed process, so that the next pipe becomes the ControlMaster."""
        process = self._processes[-1]
        only_sftp_failed = "subsystem request failed" in process.complaint()
        command_ran = process.status not in (None, _SSH_ITSELF_FAILED)
        if only_sftp_failed or command_ran:
            process.close()
            return True
        return False

    def explain(self, error: OSError) -> SshError:
        said = self._processes[0].complaint() if self._processes else ""
        for complaint in _COMPLAINTS:
            if found := re.search(complaint.pattern, said):
                return SshError(complaint.step, found.group().strip(), complaint.advice, complaint.retry)
        if isinstance(error, TimeoutError):
            reason = f"no answer for {self._timeout:g} s"
        else:
            reason = last_line(said) or "the connection closed"
        return SshError(ConnectionStep.CONNECT, reason, _TRY_SSH_ITSELF)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for process in self._processes:
            process.close()
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
