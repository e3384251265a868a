"""Names the ways of saving text that we do not read, so that such a file is not taken for a log with nothing in it."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE

# In UTF-16, about every second byte of a log is zero. A file with far more zeros has a hole, and may still be a log.
_UTF16_SAMPLE_SIZE = 200
_UTF16_ZEROS_IN_SAMPLE = range(20, 150)


def why_not_lines(head: bytes) -> str | None:
    """Why a file that starts with these bytes cannot be read as lines of UTF-8."""
    zeros = head[:_UTF16_SAMPLE_SIZE].count(b"\0")
    if head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or zeros in _UTF16_ZEROS_IN_SAMPLE:
        return "this is not UTF-8 text. If it is UTF-16, save it as UTF-8"
    text = head.rstrip()
    if b"\n" not in text and b"\r" in text:
        return "its lines end in CR alone. Save it with LF or CRLF line ends"
    return None
