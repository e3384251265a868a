"""One logged-in connection to a host, with its log folder open."""

from dataclasses import dataclass

from condortui.model.settings import Ssh
from condortui.sources.ssh.config import resolve
from condortui.sources.ssh.connection import Connection, SshError
from condortui.sources.ssh.gate import Gate
from condortui.sources.ssh.prompts import Prompter
from condortui.sources.ssh.questions import Basics, Questions
from condortui.sources.ssh.sftp import Sftp, SftpFolder
from condortui.sources.ssh.with_openssh import OpensshConnection
from condortui.sources.ssh.with_paramiko import Dialer, ParamikoConnection
from condortui.sources.targets import Target

DEFAULT_LOG_DIR = "/var/log/condor"

_SERVERS = "/usr/lib/openssh /usr/libexec/openssh /usr/lib/ssh /usr/libexec/ssh /usr/libexec"
_RUN_SERVER = "exec /bin/sh -c 'for d in {0}; do [ -x $d/sftp-server ] && exec {1} $d/sftp-server -R; done'"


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
        self._file, self._timeout = settings.config, settings.timeout
        self._gate = Gate()
        self._dialer = Dialer(settings.config, settings.timeout, prompter, self._gate)
        self._open: set[Connection] = set()

    def open(self, target: Target, transport: str, sudo: bool) -> Session:
        config = resolve(self._file, target.host, target.user, self._timeout)
        connection: Connection
        if transport == "ssh":
            connection = OpensshConnection(self._file, config, target.user, self._timeout)
        else:
            connection = ParamikoConnection(self._timeout)
        self._open.add(connection)
        try:
            if isinstance(connection, ParamikoConnection):
                self._dialer.connect(config, connection)
                sftp = self._sftp(connection, sudo)
            else:
                # ssh makes its own connection to a jump host, so that is the sshd to spare.
                with self._gate.entering(config.get("proxyjump") or (config.hostname, config.port)):
                    sftp = self._sftp(connection, sudo)
                connection.note_new_key()
        except BaseException:
            self.close(connection)
            raise
        questions = Questions(connection, self._timeout)
        basics = questions.basics()
        log_dir = target.log_dir or basics.log_dir or DEFAULT_LOG_DIR
        return Session(connection, questions, basics, log_dir, SftpFolder(sftp, log_dir))

    def close(self, connection: Connection) -> None:
        self._open.discard(connection)
        connection.close()

    def close_all(self) -> None:
        self._dialer.close()
        for connection in list(self._open):
            self.close(connection)

    def _sftp(self, connection: Connection, sudo: bool) -> Sftp:
        """A host with no SFTP subsystem usually still has the program."""
        commands = [_RUN_SERVER.format(_SERVERS, "sudo -n")] if sudo else [None, _RUN_SERVER.format(_SERVERS, "")]
        for command in commands:
            try:
                return Sftp(connection.open(command), self._timeout)
            except OSError as error:
                if isinstance(error, TimeoutError) or not connection.got_in():
                    raise connection.explain(error) from error
        if sudo:
            advice = "Let this login run `sftp-server -R` in sudoers with NOPASSWD, or give it read access by group."
            raise SshError("log folder", "sudo -n would not run sftp-server", advice, retry=False)
        raise SshError(
            "log folder", "the host offers no SFTP", "Turn on `Subsystem sftp` in its sshd_config.", retry=False
        )
