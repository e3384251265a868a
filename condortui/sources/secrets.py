"""The one way from bytes to text: secrets masked, control characters made visible."""

import re

from condortui.model.words import visible

_ORDINARY = bytes(byte for byte in (9, 10, *range(32, 127)) if byte != ord("#"))
_COLOUR = re.compile(r"\x1b\[[\d;]{0,40}[mK]")  # As `grep --color=always` leaves them.

# Each pattern starts with fixed text, which lets the search skip, and none can backtrack far.
_CLAIM = re.compile(
    r"#(?<=[>;]#)(?:(\d+#\d+#)(?!\.\.\.)(?:\[[^\]\n]{0,2000}\]?)?\w*|\d+(?:#\d+)?(?![#\d])\w*)"
    r"|#(?:\[[A-Za-z]{1,40}=[^\]\n]{0,2000}\]?\w*|[0-9a-f]{32,})"
)
_WRAPPED_KEY = re.compile(r"(\n[> \t]{0,20}|;\])(?:[^\s\]]{0,200}\])?[0-9a-f]{16,}(?=[)\n])")
_NAMES = ("token", "secret", "password", "passwd", "signature", "sig", "authz", "credential", "_key", "apikey")
_AFTER_A_NAME = "|".join(f"(?<={name}=)" for name in _NAMES)
_MASKS = (
    (re.compile(r"eyJ[\w-]{8}[\w.-]*"), "***"),
    (re.compile(r"://[^/\s]{1,500}@"), "://***@"),
    (
        re.compile(rf"""=(?<=[eErRwWhHaAiI][nNtTdDyYeEzZlLgG]=)(?i:{_AFTER_A_NAME})(\\?["']?)[^\s"'&;,|)\\<]+"""),
        r"=\1***",
    ),
    (re.compile(r"--((?:password|passwd|token|secret|api-key) )[^\s,]+"), r"--\1***"),
    (re.compile(r"Bearer(?: |%20)[\w.~+/=-]+"), "Bearer ***"),
)


def clean(data: bytes) -> str:
    """`data` must be whole lines, so that no secret is cut in two."""
    unusual = data.translate(None, _ORDINARY)
    text = data.decode("utf-8-sig", errors="replace")
    if unusual.strip(b"#"):
        text = _COLOUR.sub("", text).replace("\xa0", " ")
        text = visible(text.replace("\r\r\n", "\n").replace("\r\n", "\n"))
    if b"#" in unusual:
        if "CryptoMethods" in text:
            text = _WRAPPED_KEY.sub(r"\1...", text)
        text = _CLAIM.sub(r"#\1...", text)
    for pattern, mask in _MASKS:
        text = pattern.sub(mask, text)
    return text
