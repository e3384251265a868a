"""Runs several queries on a host in one `sh`, and gives each reply as soon as it is whole."""

import re
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import closing

from condortui.answers.questions import Query
from condortui.model.answer import Reply
from condortui.model.settings import MIB
from condortui.sources.secrets import clean, clean_output
from condortui.sources.ssh.connection import Connection, Pipe

_MOST_OUTPUT = 256 * MIB
_RECEIVE_SIZE = 256 * 1024
_LONGEST_RUN = 6  # A command that keeps printing may take this many times the timeout.
_ENDING = re.compile(rb"(?P<status>\d{1,3})\n(?P<error>.*)", re.DOTALL)


class _TooMuchOutput(Exception):
    pass


def run_queries(connection: Connection, host: str, queries: Sequence[Query], timeout: float) -> Iterator[Reply]:
    """Every query gets a reply, even if the connection breaks. `timeout` is the longest silence allowed."""
    mark = f"@@{secrets.token_hex(8)}"  # Nothing that a command prints can pass for it.
    waiting, trouble = list(queries), ""
    asked_at = time.time()
    try:
        # The script goes in on standard input, so the login shell, which may be csh, never parses it.
        with closing(connection.open("exec /bin/sh")) as pipe:
            pipe.settimeout(timeout)
            pipe.sendall(_script(queries, mark, timeout * _LONGEST_RUN).encode(errors="replace"))
            pieces = _pieces(pipe, f"\n{mark} ".encode())
            next(pieces, None)  # Whatever the login shell prints first.
            for output, ending in zip(pieces, pieces, strict=False):
                yield _reply(host, waiting.pop(0), asked_at, output, ending)
                asked_at = time.time()
                if not waiting:
                    return
            trouble = "the shell ended early"
    except TimeoutError:
        trouble = ""
    except _TooMuchOutput:
        trouble = f"it printed more than {_MOST_OUTPUT // MIB} MiB"
    except (OSError, EOFError):
        trouble = "the connection broke"
    for query in waiting:
        seconds = time.time() - asked_at
        yield Reply(host, query.question, query.shown, asked_at, "", trouble, None, seconds, subject=query.subject)


def _script(queries: Sequence[Query], mark: str, longest: float) -> str:
    """Each query prints its output, a mark, its status and its standard error, and a mark again."""
    lines = [
        f"export LC_ALL=C; T=; command -v timeout >/dev/null && T='timeout {longest:.0f}'",
        f"exec 3>&1; printf '\\n{mark} '",
    ]
    for query in queries:
        lines.append(f"error=$( {{ {query.script}\n}} 2>&1 >&3 </dev/null )")
        lines.append(f"""printf '\\n{mark} %s\\n%s\\n{mark} ' "$?" "$error" """)
    return "\n".join([*lines, "exit\n"])


def _pieces(pipe: Pipe, mark: bytes) -> Iterator[bytes]:
    received, searched = bytearray(), 0
    while more := pipe.recv(_RECEIVE_SIZE):
        received += more
        while (at := received.find(mark, searched)) >= 0:
            yield bytes(received[:at])
            del received[: at + len(mark)]
            searched = 0
        searched = max(0, len(received) - len(mark))
        if len(received) > _MOST_OUTPUT:
            raise _TooMuchOutput


def _reply(host: str, query: Query, asked_at: float, output: bytes, ending: bytes) -> Reply:
    ended = _ENDING.fullmatch(ending)
    return Reply(
        host=host,
        question=query.question,
        command=query.shown,
        at=asked_at,
        output=clean_output(output, query.question),
        error=clean(ended["error"]).strip() if ended else "",
        status=int(ended["status"]) if ended else None,
        seconds=time.time() - asked_at,
        columns=query.columns,
        subject=query.subject,
    )
