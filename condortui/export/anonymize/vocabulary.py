"""The words that HTCondor writes of its own accord. Any other word in a log was chosen by someone at the site."""

import errno
import os
import re
import signal
from functools import cache
from importlib.resources import files

from condortui.model.condor.codes import Errno
from condortui.model.condor.knob_names import SUBSYSTEMS, fixed_knobs

_LISTS = ("htcondor_words.txt", "other_words.txt")  # `scripts/htcondor_words.py` makes the first.
_DIGITS = re.compile(r"[0-9]+")
_MADE_BY_HTCONDOR = re.compile(
    r"""
      [0-9_]* | [A-Za-z]
    | (?:(?P<daemon>[a-z_0-9]+?)_)? [0-9]+_[0-9a-f]{4} (?:_[0-9]+)?  # A socket behind the shared port.
    | FS_(?:REMOTE_)?(?:[0-9]+_)?XXX[0-9A-Za-z]{3,6}
    | 0x[0-9a-f]{1,16} | _Z[A-Z0-9]\w+  # An address and a function in a stack dump.
    """,
    re.VERBOSE,
)

FILE_ENDINGS = frozenset(
    """bz2 conf csv dag dat err exe gz h5 img in ini json log out pem pl py root sh sif sub submit tar tgz txt xml xz
    yaml zip""".split()  # noqa: SIM905
)
_IN_ITS_PATHS = """
    bin sbin etc usr var lib lib64 libexec share local opt run lock tmp home dev null proc sys localhost bash env python
    python3 perl sleep true false condor config spool execute scratch history dagman pegasus nodes halt metrics old kern
    stdout stderr my target gpu http https htcondor job machine update ad cn dc gn ou sn st uid
"""
# A site words the reasons for its own limits, and only these words tell which limit is meant.
_OF_A_LIMIT = """
    memory ram oom disk cpu cpus gpus cores time hours minutes kb mb gb limit exceed exceeds exceeded more above over
    too much under below less than unused request requested
"""
_PLAINLY_OWN = frozenset(
    (*FILE_ENDINGS, *_IN_ITS_PATHS.split(), *_OF_A_LIMIT.split(), *(name.lower() for name in SUBSYSTEMS))
)
_AN_IDENTIFIER = re.compile(r"\w*[0-9_]\w*|[A-Z]\w+Log")


def shape_of(word: str) -> str:
    """`slot1_3` and `Slot2_10` are one word."""
    return _DIGITS.sub("0", word.lower()).strip("_")


def is_own(word: str) -> bool:
    if shape_of(word) in _shapes():
        return True
    made = _MADE_BY_HTCONDOR.fullmatch(word)
    return made is not None and (not made["daemon"] or shape_of(made["daemon"]) in _shapes())


def is_plainly_own(word: str) -> bool:
    """Whether it is HTCondor's even where a user chooses the words, as in a path. Everyday words are not."""
    if word.isdigit():
        return len(word) <= 3
    return word.lower() in _PLAINLY_OWN or (is_own(word) and (len(word) == 1 or bool(_AN_IDENTIFIER.fullmatch(word))))


@cache
def _shapes() -> frozenset[str]:
    listed = " ".join(files(__package__).joinpath(name).read_text() for name in _LISTS)
    of_the_system = [*map(os.strerror, errno.errorcode), *errno.errorcode.values(), *(one.words for one in Errno)]
    of_the_system += [f"{one.name} {signal.strsignal(one)}" for one in signal.Signals]
    others = re.findall(r"\w+", " ".join([*of_the_system, *fixed_knobs(), *SUBSYSTEMS, *_PLAINLY_OWN]))
    return frozenset((*re.sub("#.*", "", listed).split(), *map(shape_of, others)))
