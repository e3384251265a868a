"""Faults that one line tells in full, by the daemon that logs them. Each file has a `NOTICES` tuple."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec

from condortui.model.logs.notice import Notice
from condortui.model.logs.registry import LOG_TYPES
from condortui.parse.catalogue.notices import common


@cache
def notices_of(daemon: str) -> tuple[Notice, ...]:
    """Those in the file named after the daemon, if there is one, and then those that any daemon may log."""
    name = f"{__name__}.{daemon}"
    has_own = any(log_type.daemon == daemon for log_type in LOG_TYPES) and find_spec(name) is not None
    own: tuple[Notice, ...] = import_module(name).NOTICES if has_own else ()
    return own + common.NOTICES
