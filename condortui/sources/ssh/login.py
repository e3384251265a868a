"""Logs in as ssh would: agent, key files and certificates, then questions."""

import os
import socket
from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from copy import copy
from pathlib import Path

import paramiko
from cryptography.exceptions import UnsupportedAlgorithm
from paramiko.agent import AgentSSH
from paramiko.pkey import UnknownKeyType

from condortui.sources.ssh.config import SshConfig
from condortui.sources.ssh.connection import SshError
from condortui.sources.ssh.prompts import Prompter

_TRIES = 3
_THINKING_TIME = 300


class _Agent(AgentSSH):
    """A connection of its own for each login, as one cannot be shared between threads."""

    def __init__(self, connection: socket.socket) -> None:
        super().__init__()
        self._connect(connection)  # type: ignore[attr-defined]


class Logins:
    def __init__(self, prompter: Prompter, timeout: float) -> None:
        self._prompter, self._timeout = prompter, timeout
        self._keys: dict[Path, paramiko.PKey | None] = {}

    def log_in(self, transport: paramiko.Transport, config: SshConfig) -> None:
        user = config.user
        try:
            transport.auth_none(user)
            return
        except paramiko.BadAuthenticationType as refusal:
            offered = methods = list(refusal.allowed_types)
        may_ask = self._prompter.available and not config.is_on("batchmode")
        locked: list[Path] = []
        with ExitStack() as stack:
            keys = self._identities(config, stack, locked, may_ask)
            while not transport.is_authenticated() and "publickey" in methods and config.is_on("pubkeyauthentication"):
                if (key := next(keys, None)) is None or not transport.is_active():
                    break
                methods = _attempt(lambda: transport.auth_publickey(user, key)) or methods
        for method, option in (
            ("keyboard-interactive", "kbdinteractiveauthentication"),
            ("password", "passwordauthentication"),
        ):
            if may_ask and not transport.is_authenticated() and method in methods and config.is_on(option):
                methods = self._answer(transport, config, method) or methods
        if not transport.is_authenticated():
            advice = "If `ssh` gets in by Kerberos or a ControlMaster, use --transport ssh."
            if not may_ask and (locked or "publickey" not in methods):
                advice = f"It needs a passphrase or a code: use ssh-add, or run on a terminal. {advice}"
            raise SshError(
                "login", f"login refused for {user} (the host takes {', '.join(offered)})", advice, retry=False
            )

    def _identities(
        self, config: SshConfig, stack: ExitStack, locked: list[Path], may_ask: bool
    ) -> Iterator[paramiko.PKey]:
        files = [path for path in config.paths("identityfile") if path.exists()]
        wanted = {
            blob
            for path in files
            for name in (path, f"{path}.pub", f"{path}-cert.pub")
            if (blob := _public(Path(name)))
        }
        held = self._agent_keys(config, stack)
        yield from (key for key in held if key.blob in wanted)
        others = [] if config.is_on("identitiesonly") else [key for key in held if key.blob not in wanted]
        for path in files:
            if _public(Path(f"{path}.pub")) in {key.blob for key in held} and not _certificates(path, config):
                continue
            try:
                yield from _with_certificates(self._load(path), path, config)
            except TypeError:
                locked.append(path)
        yield from others
        for path in locked if may_ask else ():
            yield from _with_certificates(self._unlock(path), path, config)

    def _agent_keys(self, config: SshConfig, stack: ExitStack) -> tuple[paramiko.AgentKey, ...]:
        named = config.options.get("identityagent", ["SSH_AUTH_SOCK"])[0]
        path = (
            os.environ.get(named.lstrip("$"), "")
            if named[0] == "$" or named == "SSH_AUTH_SOCK"
            else config.expand(named)
        )
        if not path or named == "none":
            return ()
        with suppress(OSError, paramiko.SSHException):
            connection = stack.enter_context(socket.socket(socket.AF_UNIX))
            connection.settimeout(self._timeout)
            connection.connect(os.path.expanduser(path))
            return _Agent(connection).get_keys()
        return ()

    def _load(self, path: Path, passphrase: str | None = None) -> paramiko.PKey | None:
        """TypeError if it needs a passphrase. Loading is slow, so each key is loaded once."""
        if self._keys.get(path) is None:
            try:
                secret = passphrase.encode() if passphrase else None
                self._keys[path] = paramiko.PKey.from_path(path, secret)  # type: ignore[arg-type]  # It needs bytes.
            except (OSError, ValueError, paramiko.SSHException, UnknownKeyType, UnsupportedAlgorithm):
                return None
        return self._keys[path]

    def _unlock(self, path: Path) -> paramiko.PKey | None:
        with self._prompter.turn:
            for tries in range(_TRIES):
                if key := self._keys.get(path):
                    return key
                again = "Wrong passphrase. " * bool(tries)
                if not (passphrase := self._prompter.ask(str(path), f"{again}Passphrase for {path}:", secret=True)):
                    break
                self._load(path, passphrase)
            self._prompter.declined.add(str(path))
            return self._keys.get(path)

    def _answer(self, transport: paramiko.Transport, config: SshConfig, method: str) -> list[str] | None:
        """Tries the answers that another host accepted, then asks. A refused answer is never sent again."""
        prompter, user = self._prompter, config.user
        given: dict[str, str] = {}

        def reply(question: str, secret: bool, reuse: bool) -> str:
            topic = f"{user} {question.replace(config.hostname, '')}"
            answer = prompter.proven.get(topic) if reuse else None
            if answer is None and (answer := prompter.ask(topic, f"{user}@{config.alias}: {question}", secret)) is None:
                transport.close()
                return ""
            given[topic] = answer
            return answer

        def attempt(reuse: bool) -> list[str]:
            if method == "password":
                return transport.auth_password(user, reply("Password:", True, reuse), fallback=False)
            return transport.auth_interactive(
                user, lambda _, __, asked: [reply(q.strip(), not echo, reuse) for q, echo in asked]
            )

        with prompter.turn:
            transport.auth_timeout = _THINKING_TIME
            for tries in range(_TRIES):
                if not transport.is_active():
                    break
                remaining = _attempt(lambda: attempt(not tries))  # noqa: B023
                if remaining is not None:
                    prompter.proven |= given
                    return remaining
                if not given:
                    return None
            prompter.declined |= given.keys() - prompter.proven.keys()
        return None


def _attempt(step: Callable[[], list[str]]) -> list[str] | None:
    """The methods still needed; None if refused."""
    try:
        return step()
    except paramiko.AuthenticationException as error:
        if "timeout" in str(error):
            raise TimeoutError from None
    except paramiko.SSHException:
        pass  # The host hung up after too many tries, or the user declined.
    return None


def _public(path: Path) -> bytes | None:
    with suppress(OSError, ValueError, IndexError):
        kind, blob = path.read_text().split()[:2]
        return None if kind.startswith("-") else b64decode(blob)
    return None


def _certificates(path: Path, config: SshConfig) -> list[Path]:
    return [file for file in (*config.paths("certificatefile"), Path(f"{path}-cert.pub")) if file.is_file()]


def _with_certificates(key: paramiko.PKey | None, path: Path, config: SshConfig) -> Iterator[paramiko.PKey]:
    if key is None:
        return
    for file in _certificates(path, config):
        with suppress(ValueError):  # It certifies another type of key.
            certified = copy(key)
            certified.load_certificate(str(file))
            yield certified
    plain = copy(key)
    plain.public_blob = None
    yield plain
