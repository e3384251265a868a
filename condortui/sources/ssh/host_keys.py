"""Checks a host's key against known_hosts. ssh-keygen does the looking up, so hashes and wildcards work."""

import subprocess
import time
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from hashlib import sha256

import paramiko
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization as ssh

from condortui.sources.ssh.config import SshConfig
from condortui.sources.ssh.connection import SshError
from condortui.sources.ssh.prompts import Prompter


@dataclass
class KnownKeys:
    name: str
    plain: dict[bytes, str] = field(default_factory=dict)  # Each with its type.
    authorities: set[bytes] = field(default_factory=set)
    revoked: set[bytes] = field(default_factory=set)


def known_keys(config: SshConfig) -> KnownKeys:
    plain_name = config.hostname if config.port == 22 else f"[{config.hostname}]:{config.port}"
    known = KnownKeys(config.get("hostkeyalias") or plain_name)
    for file in (*config.paths("userknownhostsfile", split=True), *config.paths("globalknownhostsfile", split=True)):
        if not file.is_file():
            continue
        command = ["ssh-keygen", "-F", known.name, "-f", str(file)]
        found = subprocess.run(
            command, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL
        ).stdout
        for words in (line.split() for line in found.splitlines() if not line.startswith("#")):
            marker = words.pop(0) if words and words[0].startswith("@") else ""
            if len(words) >= 3:
                blob = b64decode(words[2])
                if marker:
                    (known.revoked if marker == "@revoked" else known.authorities).add(blob)
                else:
                    known.plain[blob] = words[1]
    return known


def check(config: SshConfig, known: KnownKeys, key: paramiko.PKey, prompter: Prompter) -> str | None:
    """Raises unless the key is trusted. Returns a note if it was trusted just now."""
    blob = key.asbytes()
    fingerprint = "SHA256:" + b64encode(sha256(blob).digest()).decode().rstrip("=")
    signer = _signer(key, config.get("hostkeyalias") or config.hostname)
    if blob in known.revoked or signer in known.revoked or _is_listed_revoked(config, key):
        raise SshError(
            "host key",
            f"the host key of {known.name} is revoked",
            "Do not use this host until it has a new key.",
            retry=False,
        )
    if blob in known.plain or signer in known.authorities:
        return None
    if known.plain:
        advice = f"If it was really replaced, run `ssh-keygen -R '{known.name}'` and connect once with ssh."
        raise SshError("host key", f"the host key of {known.name} has CHANGED, to {fingerprint}", advice, retry=False)
    policy = config.get("stricthostkeychecking")
    with prompter.turn:
        if policy == "ask" and fingerprint not in prompter.proven:
            question = (
                f"{known.name} is not a known host. Its {key.get_name()} key is {fingerprint}. Trust it? (yes/no)"
            )
            if (prompter.ask(fingerprint, question, secret=False) or "").strip().lower() in ("yes", "y"):
                prompter.proven[fingerprint] = "yes"
            else:
                prompter.declined.add(fingerprint)
        if policy not in ("accept-new", "false", "no") and (policy != "ask" or fingerprint not in prompter.proven):
            advice = f"Check that fingerprint, and accept it once with `ssh {config.alias}`."
            raise SshError("host key", f"unknown host key {fingerprint}", advice, retry=False)
        _remember(config, f"{known.name} {key.get_name()} {key.get_base64()}\n")
    return f"trusted the new host key {fingerprint}"


def _signer(key: paramiko.PKey, hostname: str) -> bytes | None:
    """The authority that vouches for this host today, if the key comes with a valid certificate."""
    if not (blob := key.public_blob):
        return None
    try:
        certificate = ssh.load_ssh_public_identity(blob.key_type.encode() + b" " + b64encode(blob.key_blob))
        if not isinstance(certificate, ssh.SSHCertificate):
            return None
        certificate.verify_cert_signature()
    except (ValueError, InvalidSignature, UnsupportedAlgorithm):
        return None
    named = any(fnmatchcase(hostname, principal.decode(errors="replace")) for principal in certificate.valid_principals)
    current = certificate.valid_after <= time.time() < certificate.valid_before
    for_host = certificate.type is ssh.SSHCertificateType.HOST and not certificate.critical_options
    if not (for_host and current and (named or not certificate.valid_principals)):
        return None
    return b64decode(
        certificate.signature_key().public_bytes(ssh.Encoding.OpenSSH, ssh.PublicFormat.OpenSSH).split()[1]
    )


def _is_listed_revoked(config: SshConfig, key: paramiko.PKey) -> bool:
    """RevokedHostKeys is a list of keys or a KRL. As with ssh, one that cannot be read refuses every key."""
    for file in config.paths("revokedhostkeys"):
        if not file.is_file():
            return True
        data = file.read_bytes()
        if not data.startswith(b"SSHKRL"):
            return key.get_base64().encode() in data
        blob = key.public_blob
        line = (
            f"{blob.key_type} {b64encode(blob.key_blob).decode()}" if blob else f"{key.get_name()} {key.get_base64()}"
        )
        query = ["ssh-keygen", "-Q", "-f", str(file), "/dev/stdin"]
        return subprocess.run(query, input=line + "\n", text=True, capture_output=True).returncode != 0
    return False


def _remember(config: SshConfig, line: str) -> None:
    """Only ever appends, so the user's comments and other entries survive."""
    if config.is_on("hashknownhosts"):
        name, rest = line.split(" ", 1)
        line = f"{paramiko.HostKeys.hash_host(name)} {rest}"
    for file in config.paths("userknownhostsfile", split=True)[:1]:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        ends_mid_line = file.is_file() and file.read_bytes()[-1:] not in (b"", b"\n")
        with file.open("a") as out:
            out.write("\n" * ends_mid_line + line)
