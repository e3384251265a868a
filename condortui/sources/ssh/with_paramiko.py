"""The default transport."""

import logging
import re
import socket
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any

import paramiko
from paramiko.common import cMSG_SERVICE_REQUEST
from paramiko.ssh_exception import IncompatiblePeer

from condortui.sources.ssh import host_keys
from condortui.sources.ssh.config import SshConfig, resolve
from condortui.sources.ssh.connection import Pipe, SshError
from condortui.sources.ssh.gate import Gate
from condortui.sources.ssh.login import Logins
from condortui.sources.ssh.processes import PipedProcess
from condortui.sources.ssh.prompts import Prompter

logging.getLogger("paramiko").addHandler(logging.NullHandler())  # Or it prints tracebacks over the console.

_HOP = re.compile(r"(?:ssh://)?(?:(.+)@)?\[?(.+?)\]?(?::(\d+))?")
_MOST_HOPS = 8
_UNREACHABLE = "Check that the host is up, that sshd runs, and that no firewall is in the way."


class _Transport(paramiko.Transport):
    known: host_keys.KnownKeys

    _may_log_in = False

    def _send_message(self, data: paramiko.Message) -> None:
        """paramiko asks leave to log in before every attempt, and servers other than OpenSSH hang up on that."""
        if data.asbytes()[:1] == cMSG_SERVICE_REQUEST:
            if self._may_log_in:
                self.auth_handler._parse_service_accept(paramiko.Message(data.asbytes()[1:]))  # type: ignore[union-attr]
                return
            self._may_log_in = True
        super()._send_message(data)  # type: ignore[misc]

    @property
    def preferred_keys(self) -> tuple[str, ...]:
        """Asks first for a type of key that we can check."""

        def checkable(algorithm: str) -> int:
            if algorithm.endswith("-cert-v01@openssh.com"):
                return 0 if self.known.authorities else 3
            return 1 if re.sub(r"rsa-sha2-\d+", "ssh-rsa", algorithm) in self.known.plain.values() else 2

        return tuple(sorted(super().preferred_keys, key=checkable))


class ParamikoConnection:
    def __init__(self, timeout: float) -> None:
        self.notes: list[str] = []
        self.transport: _Transport | None = None
        self.socket: Any = None
        self.proxy: PipedProcess | None = None
        self.answered = 0.0
        self._timeout = timeout

    def open(self, command: str | None) -> Pipe:
        assert self.transport is not None
        with self.deadline():
            channel = self.transport.open_session(timeout=self._timeout)
            try:
                channel.exec_command(command) if command else channel.invoke_subsystem("sftp")
            except paramiko.SSHException:
                channel.close()
                raise
        return channel

    def got_in(self) -> bool:
        return self.transport is not None and self.transport.is_active()

    def explain(self, error: OSError) -> SshError:
        if isinstance(error, TimeoutError):
            return SshError("connect", f"no answer for {self._timeout:g} s", _UNREACHABLE)
        said = self.proxy.complaint().rpartition("\n")[2] if self.proxy else ""
        return SshError("connect", said or error.strerror or str(error) or "the connection closed", _UNREACHABLE)

    def close(self) -> None:
        """paramiko's thread wakes and tidies up by itself. Waiting for it would make quitting slow."""
        with suppress(OSError, EOFError):
            if isinstance(self.socket, socket.socket):
                self.socket.shutdown(socket.SHUT_RDWR)
            elif self.socket:
                self.socket.close()
        if self.proxy:
            self.proxy.close()

    @contextmanager
    def deadline(self) -> Iterator[None]:
        """paramiko waits for ever on channel requests. Closing the connection frees them."""
        timer, began = threading.Timer(self._timeout, self.close), time.monotonic()
        timer.daemon = True
        timer.start()
        try:
            yield
        except (paramiko.SSHException, EOFError) as error:
            raise TimeoutError if time.monotonic() - began >= self._timeout else ConnectionError(str(error)) from None
        finally:
            timer.cancel()


class Dialer:
    """Makes connections. Hosts behind one jump host share one connection to it."""

    def __init__(self, file: str | None, timeout: float, prompter: Prompter, gate: Gate) -> None:
        self._file, self._timeout, self._prompter, self._gate = file, timeout, prompter, gate
        self._logins = Logins(prompter, timeout)
        self._lock = threading.Lock()
        self._jump_locks: defaultdict[str, threading.RLock] = defaultdict(threading.RLock)
        self._jumps: dict[str, ParamikoConnection] = {}
        self._jump_failures: dict[str, tuple[float, SshError]] = {}

    def connect(self, config: SshConfig, connection: ParamikoConnection, hops: int = 0) -> None:
        known = host_keys.known_keys(config)
        route = config.get("proxyjump")
        jump = self._jump(route, hops) if route else None
        with self._gate.entering((route, config.hostname, config.port)):
            began = time.monotonic()
            try:
                self._dial(config, connection, jump)
                self._shake_hands(config, connection, known)
            except IncompatiblePeer as error:
                raise SshError(
                    "connect", str(error), "The server is too old for paramiko: use --transport ssh.", retry=False
                ) from None
            except (OSError, paramiko.SSHException, EOFError) as error:
                failure = (
                    error if isinstance(error, OSError) else ConnectionError(getattr(error, "text", "the host hung up"))
                )
                if time.monotonic() - began >= self._timeout:
                    failure = TimeoutError()
                raise connection.explain(failure) from failure

    def close(self) -> None:
        for jump in list(self._jumps.values()):
            jump.close()

    def _dial(self, config: SshConfig, connection: ParamikoConnection, jump: paramiko.Transport | None) -> None:
        if jump:
            where = config.hostname, config.port
            connection.socket = jump.open_channel("direct-tcpip", where, ("127.0.0.1", 0), timeout=self._timeout)
        elif command := config.get("proxycommand"):
            connection.proxy = PipedProcess(["/bin/sh", "-c", f"exec {config.expand(command)}"])
            connection.socket = connection.proxy.socket
        else:
            connection.socket = self._tcp(config)

    def _tcp(self, config: SshConfig) -> socket.socket:
        addresses = self._look_up(config)
        failure: OSError = ConnectionError()
        for family, kind, protocol, _, address in addresses:
            sock = socket.socket(family, kind, protocol)
            try:
                sock.settimeout(self._timeout / len(addresses))
                sock.connect(address)
                sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return sock
            except OSError as error:
                sock.close()
                failure = error
        raise failure

    def _look_up(self, config: SshConfig) -> list[Any]:
        """In a thread of its own, as the resolver takes no deadline."""
        family = {"inet": socket.AF_INET, "inet6": socket.AF_INET6}.get(config.get("addressfamily"), socket.AF_UNSPEC)
        answer: Future[list[Any]] = Future()

        def ask() -> None:
            try:
                answer.set_result(socket.getaddrinfo(config.hostname, config.port, family, socket.SOCK_STREAM))
            except (OSError, UnicodeError) as error:
                answer.set_exception(error)

        threading.Thread(target=ask, daemon=True).start()
        try:
            return answer.result(self._timeout)
        except (OSError, UnicodeError):
            advice = "Check the spelling, or give it a HostName in your SSH config."
            raise SshError("resolve", f"cannot resolve {config.hostname}, and there is no such file", advice) from None

    def _shake_hands(self, config: SshConfig, connection: ParamikoConnection, known: host_keys.KnownKeys) -> None:
        transport = connection.transport = _Transport(connection.socket)
        transport.known = known
        transport.banner_timeout = transport.handshake_timeout = transport.auth_timeout = self._timeout
        transport.use_compression(True)
        transport.start_client(timeout=self._timeout)
        if note := host_keys.check(config, known, transport.get_remote_server_key(), self._prompter):
            connection.notes.append(note)
        self._logins.log_in(transport, config)
        connection.socket.settimeout(5)  # paramiko's 0.1 s wakes every idle connection ten times a second.

    def _jump(self, route: str, hops: int) -> paramiko.Transport:
        if hops > _MOST_HOPS:
            raise SshError(
                "connect", "ProxyJump goes round in a circle", "Set `ProxyJump none` for the jump host.", retry=False
            )
        with self._lock:
            lock, arrived = self._jump_locks[route], time.monotonic()
        with lock:
            jump = self._jumps.get(route)
            if jump and jump.transport and jump.transport.is_authenticated() and self._answers(jump, arrived):
                return jump.transport
            failed_at, error = self._jump_failures.get(route, (0.0, None))
            if error and (failed_at > arrived or not error.retry):
                raise error
            if jump:
                jump.close()
            jump = self._jumps[route] = ParamikoConnection(self._timeout)
            earlier, _, last = route.rpartition(",")
            hop = _HOP.fullmatch(last)
            assert hop is not None
            options = (*(("-p", hop[3]) if hop[3] else ()), *(("-J", earlier) if earlier else ()))
            try:
                self.connect(resolve(self._file, hop[2], hop[1], self._timeout, *options), jump, hops + 1)
            except SshError as failure:
                error = SshError(failure.step, f"jump host {hop[2]}: {failure}", failure.advice, failure.retry)
                self._jump_failures[route] = time.monotonic(), error
                raise error from None
            assert jump.transport is not None
            jump.answered = time.monotonic()
            return jump.transport

    def _answers(self, jump: ParamikoConnection, since: float) -> bool:
        """A connection through a link that was cut looks alive until it is asked something."""
        if jump.answered < since - 2 and jump.transport:
            with suppress(OSError), jump.deadline():
                jump.transport.global_request("keepalive@openssh.com", wait=True)
            jump.answered = time.monotonic()
        return jump.transport is not None and jump.transport.is_active()
