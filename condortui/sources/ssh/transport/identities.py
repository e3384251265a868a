"""Finds the user's keys, from the agent and from files, in the order in which ssh would offer them."""

import os
import socket
from base64 import b64decode
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from copy import copy
from pathlib import Path

import paramiko
from cryptography.exceptions import UnsupportedAlgorithm
from paramiko.pkey import UnknownKeyType

from condortui.sources.ssh.transport.config import SshConfig
from condortui.sources.ssh.transport.paramiko_internals import AgentOnSocket
from condortui.sources.ssh.transport.prompts import TRIES, Prompter


class _NeedsPassphrase(Exception):
    """The key file is encrypted."""


class Identities:
    """All hosts share one of these, so that each key is loaded and unlocked only once."""

    def __init__(self, prompter: Prompter, timeout: float) -> None:
        self._prompter = prompter
        self._timeout = timeout
        self._loaded: dict[Path, paramiko.PKey] = {}

    def keys(self, config: SshConfig, stack: ExitStack, locked: list[Path], may_ask: bool) -> Iterator[paramiko.PKey]:
        """Keys that need a passphrase come last, and their files are added to `locked`.

        The agent's keys can be used until `stack` closes.
        """
        files = [path for path in config.paths("identityfile") if path.exists()]
        configured = _public_keys_of(files)
        agent_keys = self._agent_keys(config, stack)
        in_agent = {key.blob for key in agent_keys}

        yield from (key for key in agent_keys if key.blob in configured)
        for path in files:
            was_offered = _public_key(Path(f"{path}.pub")) in in_agent
            if was_offered and not _certificates(path, config):
                continue
            try:
                yield from _with_certificates(self._load(path), path, config)
            except _NeedsPassphrase:
                locked.append(path)
        if not config.is_on("identitiesonly"):
            yield from (key for key in agent_keys if key.blob not in configured)
        if may_ask:
            for path in locked:
                yield from _with_certificates(self._unlock(path), path, config)

    def _agent_keys(self, config: SshConfig, stack: ExitStack) -> tuple[paramiko.AgentKey, ...]:
        """Each login has its own connection to the agent, because threads cannot share one."""
        path = _agent_socket(config)
        if not path:
            return ()
        try:
            connection = stack.enter_context(socket.socket(socket.AF_UNIX))
            connection.settimeout(self._timeout)
            connection.connect(os.path.expanduser(path))
            return AgentOnSocket(connection).get_keys()
        except (OSError, paramiko.SSHException):
            return ()

    def _load(self, path: Path, passphrase: str | None = None) -> paramiko.PKey | None:
        """None if the file is not a key that we can use, or if the passphrase is wrong."""
        if path not in self._loaded:
            secret = passphrase.encode() if passphrase else None
            try:
                self._loaded[path] = paramiko.PKey.from_path(path, secret)  # type: ignore[arg-type]  # It needs bytes.
            except TypeError:  # This is how the cryptography package says that a passphrase is missing.
                raise _NeedsPassphrase from None
            except (OSError, ValueError, paramiko.SSHException, UnknownKeyType, UnsupportedAlgorithm):
                return None
        return self._loaded[path]

    def _unlock(self, path: Path) -> paramiko.PKey | None:
        topic = str(path)
        question = f"Passphrase for {path}:"
        with self._prompter.turn:
            for _ in range(TRIES):
                if path in self._loaded:  # The last try, or the login to another host, has unlocked it.
                    return self._loaded[path]
                passphrase = self._prompter.ask(topic, question, secret=True)
                if not passphrase:
                    break
                self._load(path, passphrase)
                question = f"Wrong passphrase. Passphrase for {path}:"
            self._prompter.declined.add(topic)
            return self._loaded.get(path)


def _agent_socket(config: SshConfig) -> str | None:
    """IdentityAgent is `none`, the name of an environment variable, or a path."""
    setting = config.options.get("identityagent", ["SSH_AUTH_SOCK"])[0]
    if setting == "none":
        return None
    if setting == "SSH_AUTH_SOCK" or setting.startswith("$"):
        return os.environ.get(setting.lstrip("$"))
    return config.expand(setting)


def _public_keys_of(files: list[Path]) -> set[bytes]:
    """An IdentityFile may itself be a public key, whose private half is only in the agent."""
    keys = set()
    for path in files:
        for ending in ("", ".pub", "-cert.pub"):
            if key := _public_key(Path(f"{path}{ending}")):
                keys.add(key)
    return keys


def _public_key(path: Path) -> bytes | None:
    try:
        key_type, encoded, *_ = path.read_text().split()
        is_private_key = key_type.startswith("-")  # As in -----BEGIN OPENSSH PRIVATE KEY-----.
        return None if is_private_key else b64decode(encoded)
    except (OSError, ValueError):
        return None


def _certificates(path: Path, config: SshConfig) -> list[Path]:
    return [file for file in (*config.paths("certificatefile"), Path(f"{path}-cert.pub")) if file.is_file()]


def _with_certificates(key: paramiko.PKey | None, path: Path, config: SshConfig) -> Iterator[paramiko.PKey]:
    """The key with each of its certificates, and then the key alone."""
    if key is None:
        return
    for file in _certificates(path, config):
        with suppress(ValueError):  # The certificate is for another type of key.
            certified = copy(key)
            certified.load_certificate(str(file))
            yield certified
    plain = copy(key)
    plain.public_blob = None
    yield plain
