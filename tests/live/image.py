"""The Debian image that every host of a pool boots from: one for each version of HTCondor."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path

SUITES = {"23": "trixie", "25": "forky"}
"""The Debian release that has each version of HTCondor."""

_BASE_SUITE = "trixie"  # An older debootstrap knows no later one, so every image starts as this.
_PACKAGES = ("condor", "openssh-server", "iproute2", "procps", "sudo", "tzdata")
_USERS = ("admin", "alice", "bob")
_COMPLETE = ".complete"


def home() -> Path:
    return Path(os.environ.get("POOL_HOME", "/var/tmp/condor-pool"))


def version() -> str:
    wanted = os.environ.get("POOL_VERSION", "25")
    if wanted not in SUITES:
        raise SystemExit(f"POOL_VERSION must be {' or '.join(SUITES)}")
    return wanted


def folder() -> Path:
    return home() / f"image-{SUITES[version()]}"


def sh(*words: str | Path) -> None:
    subprocess.run([str(word) for word in words], check=True)


def write(path: Path, text: str, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)


def is_installed() -> bool:
    return (folder() / _COMPLETE).exists()


def install() -> None:
    """Builds the image, unless it is there. Pools that start together wait for one build."""
    if is_installed():
        return
    home().mkdir(parents=True, exist_ok=True)
    with (home() / "build.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not is_installed():
            _build(folder(), SUITES[version()])
            (folder() / _COMPLETE).touch()


def _build(image: Path, suite: str) -> None:
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    sh("apt-get", "update", "-qq")
    sh("apt-get", "install", "-yqq", "debootstrap", "debian-archive-keyring", "iproute2", "openssh-client", "procps")
    shutil.rmtree(image, ignore_errors=True)
    sh("debootstrap", "--variant=minbase", _BASE_SUITE, image)
    sources = image / "etc/apt/sources.list"
    sources.write_text(sources.read_text().replace(_BASE_SUITE, suite))
    dates = subprocess.check_output(["apt-config", "dump", "Acquire::Check-Valid-Until"], text=True)
    write(image / "etc/apt/apt.conf.d/90-as-outside", dates)  # Treat a mirror's age as this machine's apt does.
    sh("chroot", image, "apt-get", "update", "-qq")
    write(image / "usr/sbin/policy-rc.d", "#!/bin/sh\nexit 101\n", 0o755)
    chroot = ["unshare", "-mpf", f"--mount-proc={image}/proc", "chroot", image]
    sh(*chroot, "apt-get", "install", "-yqq", "--no-install-recommends", *_PACKAGES)
    for user in _USERS:
        sh("chroot", image, "useradd", "-m", "-s", "/bin/bash", "-p", "*", user)
