"""One logged-in connection to a host, with its log folder open."""

import random
import time
from dataclasses import dataclass

from condortui.model.settings import Ssh
from condortui.sources.ssh.asking.questions import Basics, Questions
from condortui.sources.ssh.transport.children import Children
from condortui.sources.ssh.transport.config import SshConfig, resolve
from condortui.sources.ssh.transport.connection import Connection, ConnectionStep, SshError
from condortui.sources.ssh.transport.gate import Gate
from condortui.sources.ssh.transport.prompts import Prompter
from condortui.sources.ssh.transport.sftp import Sftp, SftpFolder
from condortui.sources.ssh.transport.with_openssh import OpensshConnection
from condortui.sources.ssh.transport.with_paramiko import Dialer, ParamikoConnection
from condortui.sources.targets import Target

DEFAULT_LOG_DIR = "/var/log/condor"

_PAUSES_AFTER_A_DROP = (0.5, 1)  # The longest, in seconds, before the second try and the third.
_SFTP_SUBSYSTEM = None  # `Connection.open` takes this in place of a command.
_SFTP_SERVER_FOLDERS = "/usr/lib/openssh /usr/libexec/openssh /usr/lib/ssh /usr/libexec/ssh /usr/libexec"


@dataclass
class Session:
    connection: Connection
    questions: Questions
    basics: Basics
    log_dir: str
    folder: SftpFolder


class Sessions:
    """Opens sessions, and can end them all at once."""

    def __init__(self, settings: Ssh, prompter: Prompter) -> None:
        self._file = settings.config
        self._timeout = settings.timeout
        self._gate = Gate()
        self._children = Children()
        self._dialer = Dialer(settings.config, settings.timeout, prompter, self._gate, self._children)
        self._open: set[Connection] = set()

    def open(self, target: Target, transport: str, sudo: bool) -> Session:
        """A busy sshd drops new connections at random, and it counts logins that our gate cannot see."""
        for pause in _PAUSES_AFTER_A_DROP:
            try:
                return self._try_to_open(target, transport, sudo)
            except SshError as error:
                if not error.was_dropped:
                    raise
            time.sleep(random.uniform(pause / 2, pause))
        return self._try_to_open(target, transport, sudo)

    def _try_to_open(self, target: Target, transport: str, sudo: bool) -> Session:
        config = resolve(self._file, target.host, target.user, self._timeout, children=self._children)
        connection: OpensshConnection | ParamikoConnection
        if transport == "ssh":
            connection = OpensshConnection(self._file, config, target.user, self._timeout, self._children)
        else:
            connection = ParamikoConnection(self._timeout)
        self._open.add(connection)
        try:
            sftp = self._log_in(connection, config, sudo)
        except BaseException:
            self.close(connection)
            raise
        questions = Questions(connection, self._timeout)
        basics = questions.basics()
        log_dir = target.log_dir or basics.log_dir or DEFAULT_LOG_DIR
        return Session(connection, questions, basics, log_dir, SftpFolder(sftp, log_dir))

    def close(self, connection: Connection) -> None:
        connection.close()
        self._open.discard(connection)  # Only now, so that `close_all` does not leave before it is closed.

    def close_all(self) -> None:
        self._children.end_all()
        self._dialer.close()
        for connection in list(self._open):
            self.close(connection)

    def _log_in(self, connection: OpensshConnection | ParamikoConnection, config: SshConfig, sudo: bool) -> Sftp:
        if isinstance(connection, ParamikoConnection):
            self._dialer.connect(config, connection)
            return self._start_sftp(connection, sudo)
        # ssh logs in when its first pipe opens. Each ssh makes its own login to a jump host, so that is what we limit.
        first_sshd = config.get("proxyjump") or (config.hostname, config.port)
        with self._gate.entering(first_sshd):
            sftp = self._start_sftp(connection, sudo)
        connection.note_new_key()
        return sftp

    def _start_sftp(self, connection: Connection, sudo: bool) -> Sftp:
        """A host whose SFTP subsystem is turned off usually still has the sftp-server program."""
        commands = [_run_sftp_server(prefix="sudo -n")] if sudo else [_SFTP_SUBSYSTEM, _run_sftp_server(prefix="")]
        for command in commands:
            try:
                return Sftp(connection.open(command), self._timeout)
            except OSError as error:
                if isinstance(error, TimeoutError) or not connection.got_in():
                    raise connection.explain(error) from error
        if sudo:
            advice = (
                "Give your user read access to the logs through a group, and turn `sudo` off. "
                "Or allow `sftp-server -R` with NOPASSWD in sudoers, which lets your user read every file."
            )
            raise SshError(ConnectionStep.LOG_FOLDER, "could not run sftp-server with `sudo -n`", advice, retry=False)
        advice = "Turn on `Subsystem sftp` in its sshd_config."
        raise SshError(ConnectionStep.LOG_FOLDER, "the host does not offer SFTP", advice, retry=False)


def _run_sftp_server(prefix: str) -> str:
    """A command that finds the sftp-server program, and runs it read-only."""
    run_if_there = f"[ -x $d/sftp-server ] && exec {prefix} $d/sftp-server -R"
    return f"exec /bin/sh -c 'for d in {_SFTP_SERVER_FOLDERS}; do {run_if_there}; done'"
