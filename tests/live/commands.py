"""Keeps the list of commands that live tests try, and holds each test to its part of that list."""

import functools
import shlex
import subprocess

from tests.live import pool

_HAVE_SUBCOMMANDS = ("systemctl", "getent", "docker", "condortui")

TRIED: set[str] = set()
CANNOT_BE_TRIED = {
    "systemctl start": "the hosts have no systemd; reader.py starts the master as the unit does",
    "systemctl enable --now": "the hosts have no systemd",
    "systemctl status": "the hosts have no systemd",
    "systemctl show -p": "the hosts have no systemd",
    "journalctl -b -1 -e": "the hosts have no systemd",
    "timedatectl": "the hosts have no systemd",
    "dmesg -T": "the kernel is not the hosts' own",
    "lvs": "LVM needs block devices",
    "vgs": "LVM needs block devices",
    "docker info": "the hosts cannot run Docker",
    "env": "it points a tool at the config of an HTCondor-CE, which no host has",
}
"""The condor_ce_ forms are not tried either. No host has HTCondor-CE, whose commands wrap the ones that are."""

_ran: set[str] = set()


def form_of(program, *arguments):
    """A command without its values: the program, any subcommand, and the options."""
    subcommand = arguments[:1] if program in _HAVE_SUBCOMMANDS else ()
    return " ".join(dict.fromkeys([program, *subcommand, *(word for word in arguments if word.startswith("-"))]))


def tries(*forms):
    """Marks a test, which then fails unless it runs a command of each of these forms."""
    TRIED.update(forms)

    def marked(test):
        @functools.wraps(test)
        def checked(*args, **kwargs):
            _ran.clear()
            test(*args, **kwargs)
            assert set(forms) <= _ran

        return checked

    return marked


def run(host, line, user="root", stdin=""):
    """What the line prints. It must succeed."""
    shell = ["bash", "-c", line] if user == "root" else ["su", "-", user, "-c", line]
    result = subprocess.run(pool.inside(host, shell), input=stdin, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, f"{line}: {result.stdout}{result.stderr}"
    note(*shlex.split(line))
    return result.stdout


def note(*words):
    _ran.add(form_of(*words))
