"""Replaces the names in text. A log repeats its messages and its words, so each of them is worked on only once."""

import ipaddress
import re
from collections.abc import Iterable
from functools import cache

from condortui.export.anonymize_logs import Names, names_in_log
from condortui.export.stand_ins import StandIns, numbered
from condortui.model.address import is_loopback

# What stands between two messages. It has no names, and it is what makes one line differ from the next.
_STAMP = re.compile(r"(\n(?:\d\d/\d\d(?:/\d\d)? \d\d:\d\d:\d\d(?:\.\d+)? (?:\((?:pid:)?\d+(?:\.\d+)?\):? )*+)?)")
# The second form of each is how a sinful string spells it: after an escaped character, or with dashes.
_IPV4 = re.compile(r"(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)|(?<=%[23][0cCdD])(?:\d{1,3}\.){3}\d{1,3}")
_IPV6 = re.compile(
    r"(?<![\w:])[0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{0,4}){2,7}(?![\w:])|(?<=\[)[0-9a-f]{1,4}(?:-[0-9a-f]{0,4}){2,7}(?=\])"
)
_IPV4_PATTERN = re.compile(r"(?<![\w.])(?:\d{1,3}\.){1,3}\*")  # As in ALLOW_WRITE = 192.0.2.*
_WORD = re.compile(r"(?P<escape>(?:%[0-9a-fA-F]{2})?)(?P<word>[^\W_](?:[\w.-]*[\w-])?)")
_PATH = re.compile(r"""/[^\s'"),:;|<>\\]+""")
_HOME = re.compile(r"(?:/home\w*|/[Uu]sers?)/(?P<user>[^/]+)")
_SYSTEM_FOLDER = re.compile(
    r"/(?:tmp|var/(?:lib|log|spool|run)/condor.*|var/tmp|var|root|(?:etc|usr|bin|dev)(?:/.*)?)?"
)
_DEEPEST_FOLDER = 30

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
_DRAIN_REASON = re.compile(r'(?P<start>DrainReason = ")(?P<reason>(?:[^"\\\n]|\\.)++)')
_OWN_DRAIN_REASON = re.compile(r"by command|Defrag(?: \w+)?")
_FIRST_IPV4 = ipaddress.ip_address("10.0.0.0")
_FIRST_IPV6 = ipaddress.ip_address("2001:db8:ffff::")


class TextAnonymizer:
    def __init__(self, known: list[Names], texts: Iterable[str]) -> None:
        """Learns the names in the texts, besides those that are `known`."""
        self._subjects: dict[str, str] = {}
        self._reasons: dict[str, str] = {}
        self._folder_names: dict[str, str] = {}
        self._addresses: dict[str, str] = {}
        self._networks: dict[str, str] = {}
        self._messages: dict[str, str] = {}
        self._hidden_piece = cache(self._piece)

        messages: dict[str, None] = {}
        for text in texts:
            messages.update(dict.fromkeys(_STAMP.split("\n" + text)[::2]))
        text = "\n".join(messages)
        pieces = list(dict.fromkeys(text.split()))
        found = [*known, names_in_log(text, pieces)]
        self.stand_ins = StandIns()
        words = (word for _, word in _WORD.findall(" ".join(piece for piece in pieces if "." in piece)))
        self.stand_ins.learn(found, dict.fromkeys(words))

        folders = dict.fromkeys(folder.rstrip("/") for names in found for folder in names.folders)
        self._folders = {folder.replace(" ", "_") for folder in folders if not _SYSTEM_FOLDER.fullmatch(folder)}
        # A folder with a space is first made one piece, so that it is replaced like any other.
        self._phrases = {folder: folder.replace(" ", "_") for folder in folders if " " in folder}
        titles: dict[str, str] = {}
        for title in (title for names in found for title in names.titles):
            if self.stand_ins.replaced(title) == title:  # Otherwise it is the name of a host or a domain.
                self._phrases[title] = numbered(titles, title, "name-")
        self._phrase = _any_of(self._phrases, r"(?![\w-])")
        self._plainly_a_user = _any_of(self.stand_ins.users_in_vocabulary(), r"(?=@|,? \(|\))")

    def text(self, text: str) -> str:
        parts = _STAMP.split("\n" + text)
        if new := [message for message in dict.fromkeys(parts[::2]) if message not in self._messages]:
            self._messages.update(zip(new, map(self._message, self._without_phrases(new)), strict=True))
        parts[::2] = map(self._messages.__getitem__, parts[::2])
        return "".join(parts).removeprefix("\n")

    def drain_reason(self, reason: str) -> str:
        """It is free text, and may name anyone."""
        return reason if _OWN_DRAIN_REASON.fullmatch(reason) else numbered(self._reasons, reason, "reason-")

    def _without_phrases(self, messages: list[str]) -> list[str]:
        """Replaces what may have a space in it, or is known only by what follows it."""
        text = "\n".join(messages)
        text = _SUBJECT.sub(self._subject, text)
        text = _DRAIN_REASON.sub(lambda found: found["start"] + self.drain_reason(found["reason"]), text)
        if self._phrase:
            text = self._phrase.sub(lambda found: self._phrases[found.group()], text)
        if self._plainly_a_user:
            text = self._plainly_a_user.sub(lambda found: self.stand_ins.users[found.group()], text)
        return text.split("\n")

    def _subject(self, found: re.Match[str]) -> str:
        return found["equals"] + numbered(self._subjects, found["value"], "subject-")

    def _message(self, message: str) -> str:
        return " ".join(map(self._hidden_piece, message.split(" ")))

    def _piece(self, piece: str) -> str:
        """A piece is what stands between two spaces."""
        piece = _PATH.sub(self._path, piece)
        piece = _WORD.sub(lambda found: found["escape"] + self.stand_ins.replaced(found["word"]), piece)
        piece = _IPV4_PATTERN.sub(self._network, piece)
        piece = _IPV4.sub(self._address, piece)
        return _IPV6.sub(self._address, piece)

    def _path(self, found: re.Match[str]) -> str:
        """A folder in a home, or one that a job was submitted from, may name a project or a person."""
        path = found.group().rstrip(".")
        full_stops = found.group().removeprefix(path)
        if home := _HOME.search(path):
            user = self.stand_ins.users.get(home["user"], "user")
            start, rest = f"{path[: home.start()]}/home/{user}", path[home.end() :]
        elif self._is_in_a_known_folder(path):
            start, rest = "", path
        else:
            return found.group()
        *folders, file = rest.split("/")
        hidden = [*map(self._folder_name, folders), self._folder_name(file) if path in self._folders else file]
        return start + "/".join(hidden) + full_stops

    def _is_in_a_known_folder(self, path: str) -> bool:
        parts = path.split("/", _DEEPEST_FOLDER)
        return any("/".join(parts[:depth]) in self._folders for depth in range(2, len(parts) + 1))

    def _folder_name(self, name: str) -> str:
        return name if name in ("", ".", "..") else numbered(self._folder_names, name, "dir-")

    def _network(self, found: re.Match[str]) -> str:
        return self._networks.setdefault(found.group(), f"10.255.{len(self._networks)}.*")

    def _address(self, found: re.Match[str]) -> str:
        text = found.group()
        try:
            address = ipaddress.ip_address(text.replace("-", ":"))
        except ValueError:
            return text
        if is_loopback(str(address)) or address.is_unspecified:
            return text
        first = _FIRST_IPV4 if isinstance(address, ipaddress.IPv4Address) else _FIRST_IPV6
        unused = first + len(self._addresses) + 1
        new = self._addresses.setdefault(str(address), str(unused))
        return new.replace(":", "-") if "-" in text else new


def _any_of(phrases: Iterable[str], followed_by: str) -> re.Pattern[str] | None:
    """Each phrase comes before the look at what precedes it, so that the search can skip ahead."""
    longest_first = sorted(map(re.escape, phrases), key=len, reverse=True)
    choices = "|".join(rf"{phrase}(?:(?<![\w.-]{phrase})|(?<=%3[dD]{phrase}))" for phrase in longest_first)
    return re.compile(f"(?:{choices}){followed_by}") if choices else None
