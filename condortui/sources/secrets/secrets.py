"""Turns bytes into text, with secrets masked and control characters made visible. All log text passes through here.

Every pattern starts with fixed text, so the search can skip ahead quickly, and no pattern can backtrack far. No mask
takes a tab or looks beyond its line, so the rows of an answer keep their columns.
"""

import io
import re
import string
from collections.abc import Iterator
from itertools import compress, count

from condortui.answers.rows import printed_rows
from condortui.model.answer import Question
from condortui.model.words import visible
from condortui.sources.secrets.named_secrets import MASK, without_closers, without_named_secrets
from condortui.sources.secrets.secret_knobs import without_secret_knobs
from condortui.sources.secrets.secret_names import is_secret, secret_named

# Text made only of these bytes has no control character.
_ORDINARY_BYTES = (string.ascii_letters + string.digits + string.punctuation + " \t\n").encode()
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,40}[mK]")  # `grep --color=always` writes these.
_NO_BREAK_SPACE = "\xa0"
_BLOCK_SIZE = 128 * 1024

# A claim id is <address>#start time#sequence number#[session settings]key. A transfer key is number#key.
_CLAIM_ID = re.compile(
    r"""
    \#(?:
        (?<=[>;]\#)  # After an address, which ends in > or &gt;
        (?:
            (?P<public>\d+\#\d+\#) (?!\.\.\.) (?:\[[^\]\t\n]{0,2000}\]?)? \w*  # Today's form, unless already masked.
          | \d+ (?:\#\d+)? (?![\#\d]) \w*  # An old form, in which the numbers are the secret.
        )
      | \[[A-Za-z]{1,40}=[^\]\t\n]{0,2000}\]?\w*  # Settings and a key, with no address before them.
      | [0-9a-f]{18,}
    )
    """,
    re.VERBOSE,
)
# The rest of a claim id's key, after a mail program has wrapped the line.
_WRAPPED_KEY = re.compile(r"(?P<before>\n[> \t]{0,20}|;\])(?:[^\s\]]{0,200}\])?[0-9a-f]{16,}(?=[)\n])")

_URL = re.compile(
    r"""
    ://
    (?P<login>
        # A password may hold a slash. After a name with a dot, a number and a slash are a port and a path.
        (?! (?:[\w-]{1,63}\.[\w.-]{1,200}|localhost):\d{1,5}[/?] ) [^\s/:\[]{0,200}+ : (?:(?!://)\S){1,300} @
      | [^/\s]{1,500} @
    )?
    (?P<place> (?:(?!://)[^\s?"'<>])*+ )
    (?: \? (?P<query> (?:(?!,\w{1,20}://|\|[A-Z_]{1,30}:\d)\S)*+ ) )?
    """,
    re.VERBOSE,
)

_JSON_WEB_TOKEN = re.compile(r"eyJ[\w-]{8}[\w.-]*")  # Such as an IDTOKEN or a SciToken.
_AFTER_FIXED_WORDS = (
    re.compile(r"(?P<words>Bearer(?: |%\d\d))[\w.~+/=-]+"),
    re.compile(r"(?P<words>bearer )[\w.~+/=-]{20,}"),  # A shorter word may be part of a sentence.
    re.compile(r"(?P<words>KEYPRINTF: \[\d+\] )\w+"),  # SEC_DEBUG_PRINT_KEYS writes this.
    re.compile(r"(?P<words>PRIVATE KEY-----(?: |\\n)?)(?:[\w+/=]|(?: |\\n)(?=[\w+/]))+"),
    # A transfer plugin takes a URL's user and password for its host and port, if the password has a slash.
    re.compile(r"""(?P<words>HostName = \\?")[\w.%-]{1,200}:(?!\d{1,5}\b|[\da-f]{0,4}:)[^\s"\\]+"""),
    # HTCondor quotes these lines of its config, whatever knob they set.
    re.compile(r"(?P<words>for parameter assignment at \S+ : |config if\([\d,]+\) ignoring: \S+ ?)[^\t\n]+"),
    re.compile(r"(?P<words>CCB\w{0,10}: [a-z ]{0,40}connect(?:ion)? id \(?)[0-9a-f]{8,}"),
)
_DIGITS_AS_ZEROS = bytes.maketrans(string.digits.encode(), b"0" * len(string.digits))
_SHAPES_KEPT = 20_000
_LONGEST_KEPT = 500

_without_secrets: set[bytes] = set()  # Shapes of line. Threads share it, and each use of it is one atomic step.


def clean(data: bytes) -> str:
    """`data` must be whole lines, so that no secret is cut in two.

    A log repeats a few sentences with other numbers, and no mask tells one digit from another. So the masks are tried
    on each shape of line once, and then only on the lines whose shape had a secret.
    """
    shapes = _shapes(data)
    new = set(shapes) - _without_secrets
    distinct = b"\n".join(new)
    if distinct.translate(None, delete=_ORDINARY_BYTES) or b"CryptoMethods" in distinct:
        data = _readable(data).encode()
        shapes = _shapes(data)
        new = set(shapes) - _without_secrets
        distinct = b"\n".join(new)
    masked = _masked(distinct.decode()).encode().split(b"\n") if new else []
    with_secrets = {old for old, now in zip(new, masked, strict=True) if old != now}
    _remember(new - with_secrets)
    if not with_secrets:
        return data.decode()
    lines = data.decode().split("\n")
    for index in compress(count(), map(with_secrets.__contains__, shapes)):
        lines[index] = _masked(lines[index])
    return "\n".join(lines)


def _remember(shapes: set[bytes]) -> None:
    """Only those for which `_readable` does nothing, whatever stands beside them."""
    if len(_without_secrets) > _SHAPES_KEPT:
        _without_secrets.clear()
    _without_secrets.update(
        shape for shape in shapes if len(shape) <= _LONGEST_KEPT and shape.isascii() and b"CryptoMethods" not in shape
    )


def clean_output(data: bytes, question: Question, columns: tuple[str, ...] = ()) -> str:
    """Like `clean`, for what a command printed in reply to a question."""
    if question is Question.CONFIG:
        data = without_secret_knobs(_readable(data)).encode()
    text = "".join(map(clean, _blocks(data))) if columns else clean(data)
    if any(secret_named(_attribute(column)) for column in columns):
        return "\n".join(_without_secret_columns(values, columns) for values in printed_rows(text, len(columns)))
    return text


def _blocks(data: bytes) -> Iterator[bytes]:
    """Each has whole lines. A search of tens of megabytes at once would stop every other thread until it ends."""
    file = io.BytesIO(data)
    while block := file.read(_BLOCK_SIZE):
        yield block + file.readline()


def _shapes(data: bytes) -> list[bytes]:
    """Each line with zeros for its digits."""
    return data.translate(_DIGITS_AS_ZEROS).split(b"\n")


def _readable(data: bytes) -> str:
    """Undoes what terminals and mail programs do to a log, which could hide a secret from the masks."""
    text = data.decode("utf-8-sig", errors="replace")
    if data.translate(None, delete=_ORDINARY_BYTES):
        text = _COLOUR_CODE.sub("", text).replace(_NO_BREAK_SPACE, " ")
        text = visible(text.replace("\r\r\n", "\n").replace("\r\n", "\n"))
    if "#" in text and "CryptoMethods" in text:  # It is among the session settings that come before a key.
        text = _WRAPPED_KEY.sub(r"\g<before>...", text)
    return text


def _masked(text: str) -> str:
    text = _CLAIM_ID.sub(r"#\g<public>...", text)
    text = _JSON_WEB_TOKEN.sub(MASK, text)
    for pattern in _AFTER_FIXED_WORDS:
        text = pattern.sub(rf"\g<words>{MASK}", text)
    return without_named_secrets(_URL.sub(_public_url, text))


def _public_url(url: re.Match[str]) -> str:
    """Any part of a query may be what grants access, so all of it goes, as in HTCondor's own messages."""
    public = f"://{MASK}@{url['place']}" if url["login"] else f"://{url['place']}"
    if url["query"] is None:
        return public
    query = without_closers(url["query"])
    return f"{public}?{'...' if query else ''}{url['query'].removeprefix(query)}"


def _attribute(column: str) -> str:
    """An analysis has columns such as `slot Memory`, and others that are named after a whole clause."""
    return "" if column.startswith(("clause ", "start ")) else column.rpartition(" ")[2]


def _without_secret_columns(values: list[str], columns: tuple[str, ...]) -> str:
    if len(values) != len(columns):
        return "\t".join(values)
    named = zip(map(_attribute, columns), values, strict=True)
    return "\t".join(f'"{MASK}"' if is_secret(name, value.strip('"')) else value for name, value in named)
