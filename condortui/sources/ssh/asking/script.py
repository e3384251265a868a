"""Runs queries on a host, one after another, each in a `sh` of its own."""

import re
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace

from condortui.answers.query import Query
from condortui.answers.reading import met_only_silence
from condortui.model.answer import Reply
from condortui.model.jobs.arguments import LEFT_OUT
from condortui.model.settings import MIB
from condortui.sources.secrets.secrets import clean, clean_output
from condortui.sources.ssh.transport.connection import Connection, Pipe

_MOST_OUTPUT = 256 * MIB
_RECEIVE_SIZE = 256 * 1024
_LONGEST_RUN = 6  # A command that keeps printing may take this many times the timeout.
_ENDING = re.compile(rb"(?P<status>\d{1,3})\n(?P<error>.*)", re.DOTALL)


class _TooMuchOutput(Exception):
    pass


def run_queries(connection: Connection, host: str, queries: Iterable[Query], timeout: float) -> Iterator[Reply]:
    """Every query gets a reply, even if the connection breaks. `timeout` is the longest silence allowed.

    A query is sent only when the reply before it has been taken. So the time in a reply is never later than what it
    says, however long the caller keeps us waiting.
    """
    silent: dict[tuple[str | None, str], Reply] = {}  # By daemon and name. One that is hung is waited for only once.
    for query in queries:
        daemon = query.question.daemon, query.subject
        if daemon in silent:
            yield replace(silent[daemon], question=query.question, command=query.shown)
            continue
        for _ in range(query.tries):
            reply = _run(connection, host, query, timeout)
            if not met_only_silence(reply):
                break
        if query.question.daemon and reply.status is None:
            silent[daemon] = reply
        yield reply


def _run(connection: Connection, host: str, query: Query, timeout: float) -> Reply:
    mark = f"@@{secrets.token_hex(8)}"  # Nothing that a command prints can pass for it.
    longest = timeout * _LONGEST_RUN
    reply = Reply(host, query.question, query.shown, time.time(), columns=query.columns, subject=query.subject)
    began = time.monotonic()
    try:
        # The script goes in on standard input, so the login shell, which may be csh, never parses it.
        with closing(connection.open("exec /bin/sh")) as pipe:
            pipe.settimeout(timeout)
            pipe.sendall(_script(query, mark, longest).encode(errors="replace"))
            pieces = _pieces(pipe, f"\n{mark} ".encode(), deadline=began + longest)
            next(pieces, None)  # Whatever the login shell prints first.
            began = time.monotonic()  # A slow login does not make the query slow.
            output, ending = next(pieces, b""), next(pieces, b"")
        seconds = time.monotonic() - began
        if ended := _ENDING.fullmatch(ending):
            text, error = clean_output(output, query.question, query.columns), clean(ended["error"]).strip()
            for word in query.left_out:
                text = text.replace(word, LEFT_OUT)
            return replace(reply, output=text, error=error, status=int(ended["status"]), seconds=seconds)
        trouble = "the shell ended early"
    except TimeoutError:
        trouble = ""
    except _TooMuchOutput:
        trouble = f"it printed more than {_MOST_OUTPUT // MIB} MiB"
    except (OSError, EOFError):
        trouble = "the connection broke"
    return replace(reply, error=trouble, status=None, seconds=time.monotonic() - began)


def _script(query: Query, mark: str, longest: float) -> str:
    """It prints a mark, the output, a mark, the status and the standard error, and a mark again."""
    limit = f"timeout {longest:.0f}"
    lines = [
        # An old BusyBox has a `timeout` that takes other arguments, so it is tried first.
        f"export LC_ALL=C; T=; {limit} true 2>/dev/null </dev/null && T='{limit}'",
        f"exec 3>&1; printf '\\n{mark} '",
        f"error=$( {{ {query.script}\n}} 2>&1 >&3 </dev/null )",
        f"""printf '\\n{mark} %s\\n%s\\n{mark} ' "$?" "$error" """,
        "exit\n",
    ]
    return "\n".join(lines)


def _pieces(pipe: Pipe, mark: bytes, deadline: float) -> Iterator[bytes]:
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
        if time.monotonic() > deadline:  # The host may have no `timeout`.
            raise TimeoutError
