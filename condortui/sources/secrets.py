"""Turns bytes into text, with secrets masked and control characters made visible. All log text passes through here.

Every pattern starts with fixed text, so the search can skip ahead quickly, and no pattern can backtrack far.
"""

import re
import string
from typing import NamedTuple

from condortui.model.answer import Question
from condortui.model.words import visible

# Text made only of these bytes has no control character, and no claim id either, because a claim id needs a `#`.
_ORDINARY_BYTES = (string.ascii_letters + string.digits + string.punctuation + " \t\n").replace("#", "").encode()
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,40}[mK]")  # `grep --color=always` writes these.
_NO_BREAK_SPACE = "\xa0"

# A claim id is <address>#start time#sequence number#[session settings]key.
_CLAIM_ID = re.compile(
    r"""
    \#(?<=[>;]\#)  # After an address, which ends in > or &gt;
    (?:
        (?P<public>\d+\#\d+\#) (?!\.\.\.) (?:\[[^\]\n]{0,2000}\]?)? \w*  # Today's form, unless it is already masked.
      | \d+ (?:\#\d+)? (?![\#\d]) \w*  # An old form, in which the numbers are the secret.
    )
    | \#(?: \[[A-Za-z]{1,40}=[^\]\n]{0,2000}\]?\w* | [0-9a-f]{32,} )  # Settings or a key, with no address before them.
    """,
    re.VERBOSE,
)
# The rest of a claim id's key, after a mail program has wrapped the line.
_WRAPPED_KEY = re.compile(r"(?P<before>\n[> \t]{0,20}|;\])(?:[^\s\]]{0,200}\])?[0-9a-f]{16,}(?=[)\n])")

_SECRET_NAMES = ("token", "secret", "password", "passwd", "signature", "sig", "authz", "credential", "_key", "apikey")


class _Mask(NamedTuple):
    pattern: re.Pattern[str]
    replacement: str


def _secret_value_pattern() -> re.Pattern[str]:
    """Matches `=value` after a secret name. Logs are full of `=`, so a quick look at two letters rules out most."""
    second_last_letters = "".join(name[-2] + name[-2].upper() for name in _SECRET_NAMES)
    last_letters = "".join(name[-1] + name[-1].upper() for name in _SECRET_NAMES)
    quick_look = f"(?<=[{second_last_letters}][{last_letters}]=)"
    after_a_name = "|".join(f"(?<={name}=)" for name in _SECRET_NAMES)
    return re.compile(rf"""={quick_look}(?i:{after_a_name})(?P<quote>\\?["']?)[^\s"'&;,|)\\<]+""")


_MASKS = (
    _Mask(re.compile(r"eyJ[\w-]{8}[\w.-]*"), "***"),  # A JSON Web Token, such as an IDTOKEN or a SciToken.
    _Mask(re.compile(r"://[^/\s]{1,500}@"), "://***@"),  # The user and password in a URL.
    _Mask(_secret_value_pattern(), r"=\g<quote>***"),
    _Mask(re.compile(r"--(?P<option>password|passwd|token|secret|api-key) [^\s,]+"), r"--\g<option> ***"),
    _Mask(re.compile(r"Bearer(?: |%20)[\w.~+/=-]+"), "Bearer ***"),
)


# A knob that ends in FILE or DIRECTORY only says where a secret is kept. The line with the raw value is dropped.
_SECRET_KNOB = re.compile(
    r"^(?P<knob>[\w.]*(?:PASSWORD|PASSWD|PASS|PASSPHRASE|SECRET|TOKEN|_KEY|APIKEY|CREDENTIALS?)) = (?P<value>.+)"
    r"(?P<source>\n # at: .*|)(?:\n # raw: .*)?",
    re.MULTILINE | re.IGNORECASE,
)
_KNOB_WITH_A_MACRO = re.compile(
    r"^(?P<start>[\w.+]+ = )(?P<value>.+)(?P<rest>\n # at: .*\n # raw: (?P<raw>.*\$\(.*))", re.MULTILINE
)
_SWITCH_OR_NUMBER = re.compile(r"true|false|\d{1,3}", re.IGNORECASE)


def clean(data: bytes) -> str:
    """`data` must be whole lines, so that no secret is cut in two."""
    unusual_bytes = data.translate(None, delete=_ORDINARY_BYTES)
    text = data.decode("utf-8-sig", errors="replace")
    may_have_control_characters = bool(unusual_bytes.strip(b"#"))
    if may_have_control_characters:
        text = _COLOUR_CODE.sub("", text).replace(_NO_BREAK_SPACE, " ")
        text = visible(text.replace("\r\r\n", "\n").replace("\r\n", "\n"))
    if b"#" in unusual_bytes:
        if "CryptoMethods" in text:  # It is among the session settings that come before a key.
            text = _WRAPPED_KEY.sub(r"\g<before>...", text)
        text = _CLAIM_ID.sub(r"#\g<public>...", text)
    for mask in _MASKS:
        text = mask.pattern.sub(mask.replacement, text)
    return text


def clean_output(data: bytes, question: Question) -> str:
    """Like `clean`, for what a command printed in reply to a question."""
    text = clean(data)
    if question is Question.CONFIG:
        return without_secret_knobs(text)
    if text.count("\t") != data.count(b"\t"):  # A mask ran from one value of an ad into the next.
        return "\t".join(clean(value) for value in data.split(b"\t"))
    return text


def without_secret_knobs(config: str) -> str:
    """Masks the values of knobs that are named like a secret, in the output of `condor_config_val -verbose`."""
    values = [found["value"].strip() for found in _SECRET_KNOB.finditer(config)]
    secrets = [value for value in values if value and not _SWITCH_OR_NUMBER.fullmatch(value)]
    config = _SECRET_KNOB.sub(r"\g<knob> = ***\g<source>", config)
    return _KNOB_WITH_A_MACRO.sub(lambda found: _without_expanded(secrets, found), config)


def _without_expanded(secrets: list[str], knob: re.Match[str]) -> str:
    """A secret also stands in the value of any knob that uses it as a macro."""
    value = knob["value"]
    for secret in secrets:
        if secret not in knob["raw"]:
            value = value.replace(secret, "***")
    return knob["start"] + value + knob["rest"]
