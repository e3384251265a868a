"""Starts and stops a pool: each host in its own namespaces, and the admin's desk, which also holds the switch.

`POOL_NAME` says which pool is meant, so that a test and the commands in `tests/pool` can work on the same one.
"""

import os
import secrets
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.live import image
from tests.live.hosts import ACCESS_POINTS, COMMON, DOMAIN, EXECUTE_HOSTS, HOSTS
from tests.live.image import sh, write

_DESK_ADDRESS = "192.0.2.2"
_SECONDS_TO_START = 240
_CLEAN_ENVIRONMENT = ["env", "-i", "PATH=/usr/sbin:/usr/bin", "HOME=/root", "LANG=C.UTF-8"]
_BOOT = """\
set -e
mount -t overlay overlay -o lowerdir={image},upperdir={disk}/upper,workdir={disk}/work {disk}/root
mount -t proc proc {disk}/root/proc
hostname {name}
exec chroot {disk}/root sh -c '
  mkdir -p /run/sshd /run/condor /run/lock/condor
  chown condor: /run/condor /run/lock/condor
  /usr/sbin/sshd -E /var/log/sshd.log
  condor_master
  while :; do sleep 3600 & wait; done'
"""


class PoolError(Exception):
    """The pool did not do what it was told. That says nothing about condortui."""


def name() -> str:
    return os.environ.get("POOL_NAME", "pool")


def folder() -> Path:
    return image.home() / f"run-{name()}"


def ssh_config() -> Path:
    return folder() / "desk/.ssh/config"


def inside(host: str, command: list[str]) -> list[str]:
    """The command line that runs `command` as root on a host."""
    pid = _init_pid(host)
    if pid is None:
        raise PoolError(f"{host} is not running: try `pool.py up`")
    return ["nsenter", "-t", str(pid), "-m", "-u", "-n", "-p", "-r", "-w", *_CLEAN_ENVIRONMENT, *command]


def at_desk(command: list[str]) -> list[str]:
    """The command line that runs `command` where the hosts can be reached."""
    return ["ip", "netns", "exec", _namespace("desk"), "env", f"POOL_SSH_CONFIG={ssh_config()}", *command]


@contextmanager
def fresh() -> Iterator[None]:
    try:
        up()
        yield
    finally:
        down()


def up() -> None:
    image.install()
    down()
    _make_network()
    ssh = ssh_config().parent
    client_key, signing_key = _make_key(ssh / "id_ed25519"), secrets.token_hex(32)
    known = config = ""
    for host, details in HOSTS.items():
        host_key = _make_disk(host, client_key, signing_key)
        known += f"{details.address} {host_key}"
        config += f"Host {host} {host}.{DOMAIN}\n  HostName {details.address}\n"
        power_on(host)
    config += f"Host *\n  User admin\n  IdentityFile {ssh}/id_ed25519\n  UserKnownHostsFile {ssh}/known_hosts\n"
    write(ssh / "known_hosts", known)
    write(ssh_config(), config)
    _wait_for_all_hosts()


def down() -> None:
    for host in HOSTS:
        power_off(host)
    for place in ("desk", *HOSTS):
        subprocess.run(["ip", "netns", "del", _namespace(place)], stderr=subprocess.DEVNULL)
    shutil.rmtree(folder(), ignore_errors=True)


def power_on(host: str) -> None:
    """Boots a host from its disk, as it was left."""
    disk = folder() / host
    script = _BOOT.format(image=(disk / "image").readlink(), disk=disk, name=f"{host}.{DOMAIN}")
    unshare = ["ip", "netns", "exec", _namespace(host), "unshare", "-mupf", "--kill-child"]
    with (disk / "boot.log").open("a") as log:
        parent = subprocess.Popen(
            [*unshare, *_CLEAN_ENVIRONMENT, "sh", "-c", script],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    write(disk / "pid", str(parent.pid))


def power_off(host: str) -> None:
    """Kills the host's process 1, which ends all its other processes with no chance to write a line."""
    pid = _init_pid(host)
    if pid is None:
        return
    os.kill(pid, signal.SIGKILL)
    while _parent_pid(host) is not None:  # The parent holds the disk's mount until the last process has gone.
        time.sleep(0.05)


def _namespace(place: str) -> str:
    return f"{name()}-{place}"


def _make_network() -> None:
    desk = _namespace("desk")
    sh("ip", "netns", "add", desk)
    sh("ip", "-n", desk, "link", "add", "switch", "type", "bridge")
    sh("ip", "-n", desk, "addr", "add", f"{_DESK_ADDRESS}/24", "dev", "switch")
    for link in ("lo", "switch"):
        sh("ip", "-n", desk, "link", "set", link, "up")
    for host, details in HOSTS.items():
        space = _namespace(host)
        sh("ip", "netns", "add", space)
        sh("ip", "-n", desk, "link", "add", host, "type", "veth", "peer", "name", "eth0", "netns", space)
        sh("ip", "-n", desk, "link", "set", host, "master", "switch", "up")
        sh("ip", "-n", space, "addr", "add", f"{details.address}/24", "dev", "eth0")
        for link in ("lo", "eth0"):
            sh("ip", "-n", space, "link", "set", link, "up")


def _make_key(path: Path) -> str:
    """Returns the public key."""
    path.parent.mkdir(parents=True, exist_ok=True)
    sh("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", path)
    return Path(f"{path}.pub").read_text()


def _make_disk(host: str, client_key: str, signing_key: str) -> str:
    """Writes the files in which a host differs from the image. Returns its public host key."""
    disk = folder() / host
    for part in ("work", "root"):
        (disk / part).mkdir(parents=True)
    (disk / "image").symlink_to(image.folder())
    etc = disk / "upper/etc"
    names = "".join(f"{details.address} {other}.{DOMAIN} {other}\n" for other, details in HOSTS.items())
    write(etc / "hosts", "127.0.0.1 localhost\n" + names)
    write(etc / "nsswitch.conf", "passwd: files\ngroup: files\nshadow: files\nhosts: files\n")
    write(etc / "condor/config.d/10-pool.conf", COMMON + HOSTS[host].config)
    write(etc / "condor/passwords.d/POOL", signing_key, 0o600)
    write(etc / "ssh/admin_keys", client_key)
    write(etc / "ssh/sshd_config.d/pool.conf", "AuthorizedKeysFile /etc/ssh/%u_keys\nUsePAM no\n")
    (etc / "localtime").symlink_to(f"/usr/share/zoneinfo/{HOSTS[host].zone}")
    return _make_key(etc / "ssh/ssh_host_ed25519_key")


def _wait_for_all_hosts() -> None:
    serving = 'MyType == "Machine" || MyType == "Scheduler"'
    query = ["condor_status", "-any", "-constraint", serving, "-af", "Machine"]
    wanted = {f"{host}.{DOMAIN}" for host in (*ACCESS_POINTS, *EXECUTE_HOSTS)}
    deadline = time.monotonic() + _SECONDS_TO_START
    while time.monotonic() < deadline:
        time.sleep(1)
        if _init_pid("cm") is None:
            continue
        listed = subprocess.run(inside("cm", query), capture_output=True, text=True).stdout
        if set(listed.split()) == wanted:
            return
    raise PoolError(f"the pool did not come up: see boot.log and upper/var/log/condor under {folder()}")


def _parent_pid(host: str) -> int | None:
    """The `unshare` that booted the host. Its command line proves that the number has not been used again."""
    disk = folder() / host
    try:
        pid = int((disk / "pid").read_text())
        command_line = Path(f"/proc/{pid}/cmdline").read_text()
    except OSError:
        return None
    return pid if str(disk) in command_line else None


def _init_pid(host: str) -> int | None:
    """The host's process 1, or None when the host is not running."""
    parent = _parent_pid(host)
    if parent is None:
        return None
    child = subprocess.run(["pgrep", "-P", str(parent)], capture_output=True, text=True).stdout
    return int(child) if child else None
