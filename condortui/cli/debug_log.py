"""`--debug-log FILE`: connections, failures and tracebacks, for a bug report."""

import logging
import os
import platform
import shlex
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

import click

from condortui import __version__
from condortui.cli.output import remark
from condortui.model.words import one_line
from condortui.sources.unexpected import masked

_ONLY_THE_OWNER = 0o600
_LINE = "%(asctime)s %(levelname)s [%(threadName)s] %(name)s: %(message)s"
_LOGGERS = ("condortui", "paramiko")
_LEVEL = logging.INFO  # Below this, paramiko writes several lines for each request.

_log = logging.getLogger(__name__)


class _MaskingHandler(logging.StreamHandler[TextIO]):
    failure: OSError | None = None

    def format(self, record: logging.LogRecord) -> str:
        return masked(super().format(record))

    def handleError(self, record: logging.LogRecord) -> None:
        """The usual report would print the record, unmasked, over the console."""
        if isinstance(error := sys.exception(), OSError):
            self.failure = error


@contextmanager
def _logging_to(path: Path) -> Iterator[None]:
    handler = _MaskingHandler(_open_privately(path))
    handler.setFormatter(logging.Formatter(_LINE))
    loggers = [logging.getLogger(name) for name in _LOGGERS]
    for logger in loggers:
        logger.setLevel(_LEVEL)
        logger.addHandler(handler)
    _log.info("condortui %s, Python %s, %s", __version__, platform.python_version(), platform.platform())
    _log.info("arguments: %s", shlex.join(sys.argv[1:]))
    try:
        yield
    finally:
        for logger in loggers:
            logger.setLevel(logging.NOTSET)
            logger.removeHandler(handler)
        with suppress(OSError):  # Each record was flushed, so the handler knows of this failure already.
            handler.stream.close()
        if handler.failure:
            remark(one_line(f"cannot write {path}: {handler.failure.strerror}"))


def _open_privately(path: Path) -> TextIO:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, _ONLY_THE_OWNER)
    try:
        if stat.S_ISREG(os.fstat(descriptor).st_mode):  # A device such as /dev/stderr keeps its mode.
            os.fchmod(descriptor, _ONLY_THE_OWNER)
    except OSError:
        os.close(descriptor)
        raise
    return os.fdopen(descriptor, "w", encoding="utf-8")


def _start(ctx: click.Context, _: click.Parameter, path: Path | None) -> None:
    if path is None or ctx.resilient_parsing:
        return
    try:
        ctx.find_root().with_resource(_logging_to(path))  # The root outlasts the command, so a crash is logged too.
    except OSError as error:
        raise click.BadParameter(one_line(f"cannot write {path}: {error.strerror}")) from None


debug_log_option = click.option(
    "--debug-log",
    metavar="FILE",
    type=click.Path(readable=False, path_type=Path),
    callback=_start,
    expose_value=False,
    help="Add connections, failures and tracebacks to this file, with secrets masked.",
)
