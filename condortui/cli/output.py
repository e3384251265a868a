"""Output that cannot be written: a reader that has gone, or a disk that is full."""

import errno
import os
import sys
from typing import TextIO

import click

_WRITE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def is_write_error(error: OSError) -> bool:
    """An error about a file that we opened ourselves has that file's name."""
    return error.errno in _WRITE_ERRORS and error.filename is None


def give_up_on(stream: TextIO) -> None:
    """Python flushes the stream at exit, and a second failure there would change the exit status."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def tell_of_write_error(error: OSError) -> None:
    give_up_on(sys.stdout)
    remark(f"cannot write the output: {error.strerror}")


def remark(line: str) -> None:
    """On standard error. A remark that is lost must not end the command, or change its status."""
    try:
        click.echo(f"condortui: {line}", err=True)
    except OSError:
        give_up_on(sys.stderr)
