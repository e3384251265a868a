"""Replaces all in a text that is not HTCondor's own: first the names that we know the kind of, then any other word.

A log repeats its messages and its words, so each of them is worked on only once.
"""

import ipaddress
import re
from collections.abc import Callable, Iterable
from functools import cache

from ahocorasick_rs import AhoCorasick, MatchKind

from condortui.export.anonymize.anonymize_free_text import REASON_OF_A_PERSON, free_spans, reasons_of_policies
from condortui.export.anonymize.anonymize_logs import PlacedNames, names_in_log
from condortui.export.anonymize.made_up_words import MadeUpWords
from condortui.export.anonymize.stand_ins import END_OF_KEPT, KEEP, KEPT, StandIns, kept, numbered
from condortui.model.logs.address import is_loopback

# What stands between two messages. It has no names, and it is what makes one line differ from the next.
_STAMP = re.compile(r"(\n(?:\d\d/\d\d(?:/\d\d)? \d\d:\d\d:\d\d(?:\.\d+)? (?:\((?:pid:)?\d+(?:\.\d+)?\):? )*+)?)")
# The second form of each is how a sinful string spells it: after an escaped character, or with dashes.
_IPV4 = re.compile(r"(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)|(?<=%[23][0cCdD])(?:\d{1,3}\.){3}\d{1,3}")
_IPV6 = re.compile(
    r"(?<![\w:])[0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{0,4}){2,7}(?![\w:])|(?<=\[)[0-9a-f]{1,4}(?:-[0-9a-f]{0,4}){2,7}(?=\])"
)
_IPV4_PATTERN = re.compile(r"(?<![\w.])(?:\d{1,3}\.){1,3}\*")  # As in ALLOW_WRITE = 192.0.2.*
_ADDRESS = re.compile("|".join(form.pattern for form in (_IPV4_PATTERN, _IPV4, _IPV6)))
_STAND_IN = re.compile(f"({KEPT})")
_WORD = re.compile(r"(?P<escape>(?:%[0-9a-fA-F]{2})?)(?P<word>[^\W_](?:[\w.-]*[\w-])?)")

# A part of a certificate's subject, as in `/O=Lab/CN=Carol Jones` or `O = "Lab, Inc.", CN = Carol Jones`.
_SUBJECT = re.compile(
    r"""
    (?P<equals>
        = (?: (?<=CN=) | (?<=CN[ ]=) | (?<=\bO=) | (?<=\bO[ ]=) | (?<=\bOU=) | (?<=\bOU[ ]=)
            | (?<=[/,]L=) | (?<=,[ ]L=) | (?<=,[ ]L[ ]=) | (?<=[/,](?:ST|DC|SN|GN)=)
            | (?<=,[ ](?:ST|DC|SN|GN)=) | (?<=,[ ](?:ST|DC|SN|GN)[ ]=) | (?<=\bDC[ ]=) | (?<=/UID=) )
        [ ]?
    )
    (?P<value>
        "[^"\n\t]{1,200}"(?=,|$|[ ]) | (?:host/)? \w (?: (?![ ]from[ ]host|[ ]at[ ]<|:[ ]) [^/,\n\t"')\\] | '(?=\w) )*+
    )
    """,
    re.VERBOSE | re.MULTILINE,
)
_DRAIN_REASON = re.compile(
    r'(?P<start>DrainReason = ")(?!(?:by command|Defrag(?: \w+)?)")(?P<reason>(?:[^"\\\n]|\\.)++)'
)
_FIRST_IPV4 = ipaddress.ip_address("10.0.0.0")
_FIRST_IPV6 = ipaddress.ip_address("2001:db8:ffff::")


class TextAnonymizer:
    def __init__(self, known: list[PlacedNames], texts: Iterable[str]) -> None:
        """Learns the names in the texts, besides those that are `known`."""
        self.words = MadeUpWords()
        self.stand_ins = StandIns()
        self._subjects: dict[str, str] = {}
        self._reasons: dict[str, str] = {}
        self._addresses: dict[str, str] = {}
        self._networks: dict[str, str] = {}
        self._messages: dict[str, str] = {}
        self._hidden_piece = cache(self._piece)

        messages: dict[str, None] = {}
        reasons: dict[str, None] = {}
        for text in texts:
            messages.update(dict.fromkeys(_STAMP.split("\n" + text)[::2]))
            reasons.update(dict.fromkeys(reasons_of_policies(text)))
        self._reasons_of_policies = AhoCorasick(list(reasons), MatchKind.LeftmostLongest)
        text = "\n".join(messages)
        pieces = list(dict.fromkeys(text.split()))
        found = [*known, names_in_log(text, pieces)]
        words = (word for _, word in _WORD.findall(" ".join(piece for piece in pieces if "." in piece)))
        self.stand_ins.learn(found, dict.fromkeys(words))

        self._titles: dict[str, str] = {}
        for title in (title for names in found for title in names.titles):
            if self.stand_ins.replaced(title) == title:  # Otherwise it is the name of a host or a domain.
                numbered(self._titles, title, "name-")
        self._title = _any_of(self._titles, r"(?![\w-])")
        self._plainly_a_user = _any_of(self.stand_ins.users_in_vocabulary(), r"(?=@|,? \(|\))")

    def text(self, text: str) -> str:
        parts = _STAMP.split("\n" + text)
        if new := [message for message in dict.fromkeys(parts[::2]) if message not in self._messages]:
            self._messages.update(zip(new, map(self._message, self._without_phrases(new)), strict=True))
        parts[::2] = map(self._messages.__getitem__, parts[::2])
        return "".join(parts).removeprefix("\n")

    def string_of(self, attribute: str, text: str) -> str:
        """An attribute's string is hidden as it would be in a log, where its name stands before it."""
        start = f'{attribute} = "'
        hidden = self.text(f'{start}{text}"')
        return hidden[hidden.index('"') + 1 :].removesuffix('"')

    def _without_phrases(self, messages: list[str]) -> list[str]:
        """Replaces what may have a space in it, or is known only by what follows it."""
        text = "\n".join(messages)
        text = _SUBJECT.sub(self._subject, text)
        text = _DRAIN_REASON.sub(self._reason, text)
        if self._title:
            text = self._title.sub(lambda found: kept(self._titles[found.group()]), text)
        if self._plainly_a_user:
            text = self._plainly_a_user.sub(lambda found: kept(self.stand_ins.users[found.group()]), text)
        return text.split("\n")

    def _subject(self, found: re.Match[str]) -> str:
        return found["equals"] + kept(numbered(self._subjects, found["value"], "subject-"))

    def _reason(self, found: re.Match[str]) -> str:
        return found["start"] + kept(numbered(self._reasons, found["reason"], "reason-"))

    def _message(self, message: str) -> str:
        if " (by user " in message:
            message = REASON_OF_A_PERSON.sub(self._reason, message, count=1)
        of_policies = [(start, end) for _, start, end in self._reasons_of_policies.find_matches_as_indexes(message)]
        parts, copied = [], 0
        for start, end in sorted([*free_spans(message), *of_policies]):
            if start >= copied:
                parts += [self._pieces(message[copied:start], False), self._pieces(message[start:end], True)]
                copied = end
        return "".join([*parts, self._pieces(message[copied:], False)])

    def _pieces(self, text: str, is_free_text: bool) -> str:
        return " ".join([self._hidden_piece(piece, is_free_text) for piece in text.split(" ")])

    def _piece(self, piece: str, is_free_text: bool) -> str:
        """A piece is what stands between two spaces. What is no known name or address is then judged word by word."""
        piece = _outside_stand_ins(_ADDRESS, self._address_or_network, piece)
        piece = _outside_stand_ins(_WORD, lambda found: found["escape"] + self.stand_ins.replaced(found["word"]), piece)
        return self.words.piece(piece, is_free_text=is_free_text).replace(KEEP, "").replace(END_OF_KEPT, "")

    def _address_or_network(self, found: re.Match[str]) -> str:
        if found.group().endswith("*"):
            return kept(self._networks.setdefault(found.group(), f"10.255.{len(self._networks)}.*"))
        return self._address(found.group())

    def _address(self, text: str) -> str:
        try:
            address = ipaddress.ip_address(text.replace("-", ":"))
        except ValueError:
            return text
        if is_loopback(str(address)) or address.is_unspecified:
            return text
        first = _FIRST_IPV4 if isinstance(address, ipaddress.IPv4Address) else _FIRST_IPV6
        unused = first + len(self._addresses) + 1
        new = self._addresses.setdefault(str(address), str(unused))
        return kept(new.replace(":", "-") if "-" in text else new)


def _outside_stand_ins(pattern: re.Pattern[str], replacement: Callable[[re.Match[str]], str], piece: str) -> str:
    parts = _STAND_IN.split(piece)
    parts[::2] = (pattern.sub(replacement, part) for part in parts[::2])
    return "".join(parts)


def _any_of(phrases: Iterable[str], followed_by: str) -> re.Pattern[str] | None:
    """Each phrase comes before the look at what precedes it, so that the search can skip ahead."""
    longest_first = sorted(map(re.escape, phrases), key=len, reverse=True)
    choices = "|".join(rf"{phrase}(?:(?<![\w.-]{phrase})|(?<=%3[dD]{phrase}))" for phrase in longest_first)
    return re.compile(f"(?:{choices}){followed_by}") if choices else None
