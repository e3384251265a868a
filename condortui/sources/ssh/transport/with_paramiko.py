"""The default transport, which speaks SSH through paramiko."""

import logging
import re
import socket
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from enum import IntEnum, auto
from typing import Any

import paramiko
from paramiko.ssh_exception import IncompatiblePeer

from condortui.sources.ssh.transport import host_keys
from condortui.sources.ssh.transport.children import Children
from condortui.sources.ssh.transport.config import SshConfig, resolve
from condortui.sources.ssh.transport.connection import UNKNOWN_NAME_ADVICE, ConnectionStep, PastFailure, Pipe, SshError
from condortui.sources.ssh.transport.gate import Gate
from condortui.sources.ssh.transport.login import Logins
from condortui.sources.ssh.transport.paramiko_internals import SingleRequestTransport
from condortui.sources.ssh.transport.processes import PipedProcess, last_line
from condortui.sources.ssh.transport.prompts import Prompter

# With no handler, paramiko's log would print tracebacks over the console.
logging.getLogger("paramiko").addHandler(logging.NullHandler())

_JUMP_HOST = re.compile(r"(?:ssh://)?(?:(?P<user>.+)@)?\[?(?P<host>.+?)\]?(?::(?P<port>\d+))?")
_MOST_HOPS = 8
_JUMP_HOST_TRUSTED_FOR = 2  # Seconds after its last answer, in which a jump host is not tested again.
_IDLE_WAKE_EVERY = 5  # Seconds. paramiko's own 0.1 s would wake every idle connection ten times a second.
_ADDRESS_FAMILIES = {"inet": socket.AF_INET, "inet6": socket.AF_INET6}
_UNREACHABLE = "Check that the host is up, that sshd is running, and that no firewall blocks it."


class _Preference(IntEnum):
    """The kinds of host key that we can ask for, best first."""

    CERTIFICATE_WITH_KNOWN_AUTHORITY = auto()
    KEY_OF_KNOWN_TYPE = auto()
    OTHER_KEY = auto()
    OTHER_CERTIFICATE = auto()


class _Transport(SingleRequestTransport):
    known: host_keys.KnownKeys

    @property
    def preferred_keys(self) -> tuple[str, ...]:
        """A host has keys of several types. Ask first for a type that known_hosts lets us check."""
        return tuple(sorted(super().preferred_keys, key=self._preference))

    def _preference(self, algorithm: str) -> _Preference:
        if algorithm.endswith("-cert-v01@openssh.com"):
            if self.known.authorities:
                return _Preference.CERTIFICATE_WITH_KNOWN_AUTHORITY
            return _Preference.OTHER_CERTIFICATE
        key_type = "ssh-rsa" if algorithm.startswith("rsa-sha2-") else algorithm
        if key_type in self.known.plain.values():
            return _Preference.KEY_OF_KNOWN_TYPE
        return _Preference.OTHER_KEY


class ParamikoConnection:
    def __init__(self, timeout: float) -> None:
        self.notes: list[str] = []
        self.transport: _Transport | None = None
        self.socket: Any = None  # A socket, or a channel through a jump host.
        self.proxy: PipedProcess | None = None  # The ProxyCommand.
        self.answered = 0.0  # For a jump host: when it was last tested.
        self._timeout = timeout

    def open(self, command: str | None) -> Pipe:
        assert self.transport is not None
        with self.deadline():
            channel = self.transport.open_session(timeout=self._timeout)
            try:
                if command:
                    channel.exec_command(command)
                else:
                    channel.invoke_subsystem("sftp")
            except paramiko.SSHException:
                channel.close()
                raise
        return channel

    def got_in(self) -> bool:
        return self.transport is not None and self.transport.is_active()

    def explain(self, error: OSError) -> SshError:
        if isinstance(error, TimeoutError):
            return SshError(ConnectionStep.CONNECT, f"no answer for {self._timeout:g} s", _UNREACHABLE)
        said = last_line(self.proxy.complaint()) if self.proxy else ""
        reason = said or error.strerror or str(error) or "the connection closed"
        return SshError(ConnectionStep.CONNECT, reason, _UNREACHABLE)

    def close(self) -> None:
        """Only shuts the socket. paramiko's thread then ends by itself, and waiting for it would make quitting slow."""
        with suppress(OSError, EOFError):
            if isinstance(self.socket, socket.socket):
                self.socket.shutdown(socket.SHUT_RDWR)
            elif self.socket:
                self.socket.close()
        if self.proxy:
            self.proxy.close()

    @contextmanager
    def deadline(self) -> Iterator[None]:
        """paramiko has no timeout for channel requests, so a timer closes the connection to end the wait."""
        began = time.monotonic()
        timer = threading.Timer(self._timeout, self.close)
        timer.daemon = True
        timer.start()
        try:
            yield
        except (paramiko.SSHException, EOFError) as error:
            if time.monotonic() - began >= self._timeout:
                raise TimeoutError from None
            raise ConnectionError(str(error)) from None
        finally:
            timer.cancel()


class Dialer:
    """Makes connections. Hosts behind one jump host share one connection to it."""

    def __init__(self, file: str | None, timeout: float, prompter: Prompter, gate: Gate, children: Children) -> None:
        self._children = children
        self._file = file
        self._timeout = timeout
        self._prompter = prompter
        self._gate = gate
        self._logins = Logins(prompter, timeout)
        self._lock = threading.Lock()
        # These three are by route, which is the value of ProxyJump.
        self._jump_locks: defaultdict[str, threading.RLock] = defaultdict(threading.RLock)
        self._jumps: dict[str, ParamikoConnection] = {}
        self._jump_failures: dict[str, PastFailure] = {}

    def connect(self, config: SshConfig, connection: ParamikoConnection, hops: int = 0) -> None:
        known = host_keys.known_keys(config)
        route = config.expand(config.get("proxyjump"))
        jump = self._jump(route, hops) if route else None
        with self._gate.entering((route, config.hostname, config.port)):
            began = time.monotonic()
            try:
                self._dial(config, connection, jump)
                self._shake_hands(config, connection, known)
            except IncompatiblePeer as error:
                advice = "The host's SSH server is too old for the default transport. Use --transport ssh."
                raise SshError(ConnectionStep.CONNECT, str(error), advice, retry=False) from None
            except (OSError, paramiko.SSHException, EOFError) as error:
                timed_out = time.monotonic() - began >= self._timeout
                failure = TimeoutError() if timed_out else _as_os_error(error)
                raise connection.explain(failure) from failure

    def close(self) -> None:
        for jump in list(self._jumps.values()):
            jump.close()

    def _dial(self, config: SshConfig, connection: ParamikoConnection, jump: paramiko.Transport | None) -> None:
        if jump:
            connection.socket = jump.open_channel(
                "direct-tcpip",
                dest_addr=(config.hostname, config.port),
                src_addr=("127.0.0.1", 0),
                timeout=self._timeout,
            )
        elif command := config.get("proxycommand"):
            connection.proxy = PipedProcess(["/bin/sh", "-c", f"exec {config.expand(command)}"], self._children)
            connection.socket = connection.proxy.socket
        else:
            connection.socket = self._tcp(config)

    def _tcp(self, config: SshConfig) -> socket.socket:
        """Tries each address of the host. They share the timeout."""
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
        """Runs in a thread of its own, because getaddrinfo has no timeout."""
        family = _ADDRESS_FAMILIES.get(config.get("addressfamily"), socket.AF_UNSPEC)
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
            reason = f"cannot find a host or a file called {config.hostname}"
            raise SshError(ConnectionStep.RESOLVE, reason, UNKNOWN_NAME_ADVICE) from None

    def _shake_hands(self, config: SshConfig, connection: ParamikoConnection, known: host_keys.KnownKeys) -> None:
        transport = _Transport(connection.socket)
        connection.transport = transport
        transport.known = known
        transport.banner_timeout = transport.handshake_timeout = transport.auth_timeout = self._timeout
        transport.use_compression(True)
        transport.start_client(timeout=self._timeout)
        if note := host_keys.check(config, known, transport.get_remote_server_key(), self._prompter):
            connection.notes.append(note)
        self._logins.log_in(transport, config)
        connection.socket.settimeout(_IDLE_WAKE_EVERY)

    def _jump(self, route: str, hops: int) -> paramiko.Transport:
        """The connection to the last jump host of the route. It is made only if there is no working one."""
        if hops > _MOST_HOPS:
            advice = "Set `ProxyJump none` for the jump host."
            raise SshError(ConnectionStep.CONNECT, "the ProxyJump settings form a loop", advice, retry=False)
        with self._lock:
            route_lock = self._jump_locks[route]
        arrived = time.monotonic()
        with route_lock:
            jump = self._jumps.get(route)
            if jump and jump.transport and jump.transport.is_authenticated() and _still_answers(jump, arrived):
                return jump.transport
            failure = self._jump_failures.get(route)
            if failure and (failure.at > arrived or not failure.error.retry):
                raise failure.error  # It failed while we waited for the lock, or trying again cannot help.
            if jump:
                jump.close()
            return self._connect_to_jump_host(route, hops)

    def _connect_to_jump_host(self, route: str, hops: int) -> paramiko.Transport:
        jump = ParamikoConnection(self._timeout)
        self._jumps[route] = jump
        earlier_hops, _, last_hop = route.rpartition(",")
        hop = _JUMP_HOST.fullmatch(last_hop)
        assert hop is not None  # The pattern matches any text that is not empty.
        options = []
        if hop["port"]:
            options += ["-p", hop["port"]]
        if earlier_hops:
            options += ["-J", earlier_hops]
        try:
            config = resolve(self._file, hop["host"], hop["user"], self._timeout, *options, children=self._children)
            self.connect(config, jump, hops + 1)
        except SshError as failure:
            error = SshError(failure.step, f"jump host {hop['host']}: {failure}", failure.advice, failure.retry)
            self._jump_failures[route] = PastFailure(time.monotonic(), error)
            raise error from None
        assert jump.transport is not None
        jump.answered = time.monotonic()
        return jump.transport


def _still_answers(jump: ParamikoConnection, now: float) -> bool:
    """After a network fault, a connection looks alive until something is sent through it."""
    if jump.transport is None:
        return False
    if now - jump.answered > _JUMP_HOST_TRUSTED_FOR:
        with suppress(OSError), jump.deadline():
            jump.transport.global_request("keepalive@openssh.com", wait=True)
        jump.answered = time.monotonic()
    return jump.transport.is_active()


def _as_os_error(error: Exception) -> OSError:
    if isinstance(error, OSError):
        return error
    if isinstance(error, paramiko.ChannelException):  # The jump host says why it could not connect.
        return ConnectionError(error.text)
    return ConnectionError("the host closed the connection")
