"""Checks a host's key against known_hosts. ssh-keygen does the looking up, so hashes and wildcards work."""

import subprocess
import time
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from hashlib import sha256
from pathlib import Path

import paramiko
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization

from condortui.sources.ssh.transport.config import DEFAULT_PORT, SshConfig
from condortui.sources.ssh.transport.connection import ConnectionStep, SshError
from condortui.sources.ssh.transport.prompts import Prompter

_ACCEPTS_NEW_KEYS = ("accept-new", "false", "no")  # Values of StrictHostKeyChecking.
_REVOCATION_LIST_START = b"SSHKRL"


@dataclass
class KnownKeys:
    """What the known_hosts files say about one host."""

    name: str  # As those files write it.
    plain: dict[bytes, str] = field(default_factory=dict)  # The host's own keys, each with its type.
    authorities: set[bytes] = field(default_factory=set)  # Keys that may sign a certificate for it.
    revoked: set[bytes] = field(default_factory=set)
    without_port: set[bytes] = field(default_factory=set)  # Trusted too, but no sign that another key is a change.


def known_keys(config: SshConfig) -> KnownKeys:
    address = config.hostname if config.port == DEFAULT_PORT else f"[{config.hostname}]:{config.port}"
    known = _look_up(config.get("hostkeyalias") or address, config)
    if not known.plain and not config.get("hostkeyalias") and config.port != DEFAULT_PORT:
        # ssh tries the bare name only if the files have no key of any type for this port.
        bare = _look_up(config.hostname, config)
        known.without_port = set(bare.plain)
        known.authorities |= bare.authorities
        known.revoked |= bare.revoked
    return known


def _look_up(name: str, config: SshConfig) -> KnownKeys:
    known = KnownKeys(name)
    for file in (*config.paths("userknownhostsfile", split=True), *config.paths("globalknownhostsfile", split=True)):
        if file.is_file():
            for line in _lines_about(known.name, file):
                _add_line(known, line)
    return known


def _lines_about(name: str, file: Path) -> list[str]:
    command = ["ssh-keygen", "-F", name, "-f", str(file)]
    run = subprocess.run(command, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL)
    return [line for line in run.stdout.splitlines() if not line.startswith("#")]


def _add_line(known: KnownKeys, line: str) -> None:
    """A line is `[@MARKER] HOSTS TYPE KEY [COMMENT]`."""
    words = line.split()
    marker = words.pop(0) if line.lstrip().startswith("@") else None
    match words:
        case [_hosts, key_type, encoded, *_comment]:
            key = b64decode(encoded)
            if marker is None:
                known.plain[key] = key_type
            elif marker == "@revoked":
                known.revoked.add(key)
            else:
                known.authorities.add(key)


def check(config: SshConfig, known: KnownKeys, key: paramiko.PKey, prompter: Prompter) -> str | None:
    """Raises unless the key is trusted. Returns a note for the user if it was accepted just now."""
    blob = key.asbytes()
    fingerprint = "SHA256:" + b64encode(sha256(blob).digest()).decode().rstrip("=")
    signer = _signer(key, config.get("hostkeyalias") or config.hostname)
    if blob in known.revoked or signer in known.revoked or _is_in_revoked_host_keys(config, key):
        raise _refusal(f"the host key of {known.name} is revoked", "Do not use this host until it has a new key.")
    if blob in known.plain or blob in known.without_port or signer in known.authorities:
        return None
    if known.plain:
        raise _refusal(
            f"the host key of {known.name} has CHANGED, to {fingerprint}",
            "Ask the host's admin whether that is its new key. "
            f"Only if it is, run `ssh-keygen -R '{known.name}'` and connect once with ssh.",
        )
    with prompter.turn:
        policy = config.get("stricthostkeychecking")
        if policy == "ask":
            accepted = _user_accepts(known.name, key, fingerprint, prompter)
        else:
            accepted = policy in _ACCEPTS_NEW_KEYS
        if not accepted:
            advice = f"Check that this is the host's key. Then run `ssh {config.alias}` once and accept it."
            raise _refusal(f"unknown host key {fingerprint}", advice)
        _remember(config, known.name, key)
    return f"accepted the new host key {fingerprint}"


def _refusal(reason: str, advice: str) -> SshError:
    return SshError(ConnectionStep.HOST_KEY, reason, advice, retry=False)


def _user_accepts(name: str, key: paramiko.PKey, fingerprint: str, prompter: Prompter) -> bool:
    """The user is asked once for each key, even if many hosts have it."""
    if fingerprint in prompter.proven:
        return True
    question = f"{name} is not a known host. Its {key.get_name()} key is {fingerprint}. Trust it? (yes/no)"
    answer = prompter.ask(fingerprint, question, secret=False) or ""
    if answer.strip().lower() in ("yes", "y"):
        prompter.proven[fingerprint] = "yes"
        return True
    prompter.declined.add(fingerprint)
    return False


def _signer(key: paramiko.PKey, hostname: str) -> bytes | None:
    """The key of the authority that signed the host's certificate. None unless that is valid for this host now."""
    if not key.public_blob:
        return None
    try:
        certificate = serialization.load_ssh_public_identity(_public_line(key).encode())
        if not isinstance(certificate, serialization.SSHCertificate):
            return None
        certificate.verify_cert_signature()
    except (ValueError, InvalidSignature, UnsupportedAlgorithm):
        return None
    patterns = [principal.decode(errors="replace") for principal in certificate.valid_principals]
    names_this_host = not patterns or any(fnmatchcase(hostname, pattern) for pattern in patterns)
    is_current = certificate.valid_after <= time.time() < certificate.valid_before
    is_for_a_host = certificate.type is serialization.SSHCertificateType.HOST and not certificate.critical_options
    if not (names_this_host and is_current and is_for_a_host):
        return None
    line = certificate.signature_key().public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
    _key_type, encoded = line.split()
    return b64decode(encoded)


def _public_line(key: paramiko.PKey) -> str:
    """The key's certificate, or else the key itself, as a line of a .pub file."""
    if certificate := key.public_blob:
        return f"{certificate.key_type} {b64encode(certificate.key_blob).decode()}"
    return f"{key.get_name()} {key.get_base64()}"


def _is_in_revoked_host_keys(config: SshConfig, key: paramiko.PKey) -> bool:
    """RevokedHostKeys names a text file of keys, or a binary revocation list."""
    files = config.paths("revokedhostkeys")
    if not files:
        return False
    file = files[0]
    if not file.is_file():
        return True  # ssh, too, refuses every key when the file is missing.
    data = file.read_bytes()
    if not data.startswith(_REVOCATION_LIST_START):
        return key.get_base64().encode() in data
    query = ["ssh-keygen", "-Q", "-f", str(file), "/dev/stdin"]
    return subprocess.run(query, input=_public_line(key) + "\n", text=True, capture_output=True).returncode != 0


def _remember(config: SshConfig, name: str, key: paramiko.PKey) -> None:
    """Appends to the user's first known_hosts file. It is never rewritten, so comments and other entries stay."""
    files = config.paths("userknownhostsfile", split=True)
    if not files:
        return
    file = files[0]
    if config.is_on("hashknownhosts"):
        name = paramiko.HostKeys.hash_host(name)
    line = f"{name} {key.get_name()} {key.get_base64()}\n"
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    content = file.read_bytes() if file.is_file() else b""
    if content and not content.endswith(b"\n"):
        line = "\n" + line
    with file.open("a") as out:
        out.write(line)
