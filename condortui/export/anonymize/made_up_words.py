"""Puts a made-up word, such as `xbakov`, in place of each word that is not HTCondor's own."""

import re

from condortui.export.anonymize.stand_ins import KEPT
from condortui.export.anonymize.vocabulary import FILE_ENDINGS, is_own, is_plainly_own, shape_of
from condortui.model.condor.knob_names import chosen_part

_ESCAPE = r"%[0-9a-fA-F]{2}"
# A port, or words that hang together, as those of a path do.
_RUN = re.compile(rf"(?<=:)\d{{1,5}}(?=/)|(?:{KEPT}|{_ESCAPE}|[\w./\\~-])+")
_WORD = re.compile(rf"{KEPT}|{_ESCAPE}|\\+[ntr](?![a-z])|(?P<word>\w+)")
_PATH = re.compile(r"[.~]{0,2}/|\\+\w+\\|.*\.(?:" + "|".join(FILE_ENDINGS) + r")\b")
_OWN_PATH = re.compile(r"/(?:usr/(?!local)|s?bin/|lib|etc/|proc/|sys/|dev/(?!shm)|run/)|.*\.(?:cpp|C|h)\b")
# HTCondor builds names around another, which may be that of a site's own resource, attribute or daemon.
_BUILT = (
    re.compile(
        r"(?i:request_?|totalslot|total|assigned|detected|available|child|recent|machineattr|slot(?:_type_)?\d+_"
        r"|_?condor_|shadow_|starter_)(?P<chosen>\w{2,})"
    ),
    re.compile(r"(?P<chosen>\w{2,})(?:Log|_plugin|_slot[\d_]+|_RAW|Provisioned|Usage)"),
    re.compile(r"(?P<chosen>\w{2,})(?:Sum|Count|Avg|Max|Min|Std|Total|LastRun)"),
)
_HEXADECIMAL = re.compile(r"[0-9a-f]{12,}", re.IGNORECASE)
_LONGEST_NAME = 100
_CONSONANTS, _VOWELS = "bcdfghjklmnprstvz", "aeiou"
_STRIDE = 1237  # It has no factor in common with the number of words, and makes neighbours look different.


class MadeUpWords:
    """A word gets the same one everywhere, in capitals if it had them. Words that differ only in digits still do."""

    def __init__(self) -> None:
        self._by_shape: dict[str, str] = {}
        self._by_word: dict[str, str] = {}
        self._with_digits = 0

    def piece(self, piece: str, *, is_free_text: bool) -> str:
        """A piece is what stands between two spaces. In free text, everyday words are replaced too."""
        return _RUN.sub(lambda run: self._run(run.group(), is_free_text), piece)

    def misspell(self, word: str, meant: str) -> None:
        """A slip of the pen is a diagnosis. So its stand-in is the one for what was meant, with a letter too many."""
        if not is_own(word):
            self._by_word[word.lower()] = f"{self._word(meant)}x"

    def _run(self, run: str, is_free_text: bool) -> str:
        words = filter(None, _WORD.findall(run))
        is_chosen = is_free_text or _PATH.match(run) or not all(map(is_own, words))
        is_strict = bool(is_chosen) and not _OWN_PATH.match(run) and not run.isdigit()
        is_strict |= is_free_text and run.isdigit()
        return _WORD.sub(lambda found: self._word(found[0], is_strict) if found["word"] else found[0], run)

    def _word(self, word: str, is_strict: bool = False) -> str:
        if is_plainly_own(word) if is_strict else is_own(word):
            return word
        if word.lower() not in self._by_word and not is_own(word) and (chosen := _chosen_part(word)):
            start, end = chosen
            return word[:start] + self._word(word[start:end]) + word[end:]
        made_up = self._made_up(word.lower())
        if word.isupper():
            return made_up.upper()
        return made_up[0].upper() + made_up[1:] if word[0].isupper() else made_up

    def _made_up(self, word: str) -> str:
        if word not in self._by_word:
            shape = "0a" if _HEXADECIMAL.fullmatch(word) else shape_of(word)
            made_up = self._by_shape.setdefault(shape, _syllables(len(self._by_shape)))
            if any(map(str.isdigit, word)):
                self._with_digits += 1
                made_up += str(self._with_digits)
            self._by_word[word] = made_up
        return self._by_word[word]


def _chosen_part(word: str) -> tuple[int, int] | None:
    if len(word) > _LONGEST_NAME:
        return None
    if word.startswith("_") != word.endswith("_") and not word.lower().startswith("_condor_"):  # Beside a stand-in.
        return (1, len(word)) if word.startswith("_") else (0, len(word) - 1)
    if in_a_knob := chosen_part(word):
        return in_a_knob
    return next((found.span("chosen") for pattern in _BUILT if (found := pattern.fullmatch(word))), None)


def _syllables(number: int) -> str:
    """The last letter follows from the others, so no word could pass for a misspelling of another."""
    rounds, place = divmod(number, (len(_CONSONANTS) * len(_VOWELS)) ** 2)
    place *= _STRIDE
    word, total = "x", 0
    for letters in (_CONSONANTS, _VOWELS) * 2:
        place, index = divmod(place, len(letters))
        word += letters[index]
        total += index
    return word + _CONSONANTS[total % len(_CONSONANTS)] + (_syllables(rounds - 1) if rounds else "")
