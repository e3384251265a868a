"""Gets the text out of a mail, as a mail program saves it."""

import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import Message
from html.parser import HTMLParser

from condortui.model.intake import InputError
from condortui.model.words import one_line

_HEADERS = re.compile(rb"(?:\xef\xbb\xbf)?(?:From \S+ .*\n)?(?P<headers>(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+)\r?\n")
_OF_MIME = re.compile(rb"^(?:Content-Type|Content-Transfer-Encoding):", re.IGNORECASE | re.MULTILINE)
_NEXT_IN_A_MAILBOX = re.compile(rb"^From \S+ .*\d{4}\r?\n", re.MULTILINE)
_SOFT_BREAK = re.compile(r"(?<!^--) \r?\n(?:>+ ?)?(?=\S)", re.MULTILINE)
_BLOCKS = ("br", "p", "div", "tr", "li", "pre", "blockquote")


def is_a_mail(head: bytes) -> bool:
    """Without a MIME header nothing in it is encoded, and it is read as any paste is."""
    found = _HEADERS.match(head)
    return found is not None and _OF_MIME.search(found["headers"]) is not None


def text_of_mail(data: bytes) -> bytes:
    """Its body, and then each attachment that is text, under a heading with its name."""
    mails = filter(None, _NEXT_IN_A_MAILBOX.split(data.removeprefix(b"\xef\xbb\xbf")))
    texts = (text for mail in mails for text in _texts(message_from_bytes(mail, policy=policy.compat32)))
    try:
        return "\n\n".join(texts).encode(errors="replace")
    except (LookupError, ValueError, RecursionError, AssertionError) as error:  # The last is the HTML parser's.
        raise InputError(f"this mail cannot be decoded ({one_line(str(error))}). Paste its text instead") from None


def _texts(part: Message) -> Iterator[str]:
    if part.is_multipart():
        parts = [one for one in part.get_payload() if isinstance(one, Message)]
        for one in parts[:1] if part.get_content_type() == "multipart/alternative" else parts:
            yield from _texts(one)
        return
    data = part.get_payload(decode=True)
    if not isinstance(data, bytes) or (part.get_content_maintype() != "text" and b"\0" in data):
        return
    text = data.decode(part.get_content_charset("utf-8"), errors="replace")
    if name := part.get_filename():
        yield f"==> {one_line(name)} <==\n{text}"
    elif part.get_content_type() == "text/html":
        yield _WithoutTags().text_of(text)
    elif part.get_param("format") == "flowed":
        yield _SOFT_BREAK.sub("" if part.get_param("delsp") == "yes" else " ", text)
    else:
        yield text


class _WithoutTags(HTMLParser):
    def text_of(self, page: str) -> str:
        self._pieces: list[str] = []
        self._keeps_line_breaks = "<pre" in page.lower()
        self.feed(page)
        return "".join(self._pieces)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _BLOCKS:
            self._pieces.append("\n")

    def handle_data(self, data: str) -> None:
        self._pieces.append(data if self._keeps_line_breaks else re.sub(r"\s*\n\s*", " ", data))
