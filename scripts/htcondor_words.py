"""Makes the lists of HTCondor's knobs and words from its source: `python -m scripts.htcondor_words GIT_FOLDER`.

Only names and single words are taken. Run it again, with the new tag in `RELEASES`, for each new series of HTCondor.
"""

import re
import subprocess
import sys
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

from condortui.export.anonymize.vocabulary import shape_of

PACKAGE = Path(__file__).parents[1] / "condortui"
RELEASES = ("V6_8_8", "V7_8_5", "V8_8_12", "V9_0_17", "v23.9.6", "v25.8.2", "HEAD")

_CODE = re.compile(r"src/.*\.(?:C|c|cpp|h)")
_NEVER_LOGGED = re.compile(r"test|example|contrib|deprecated|/(?:gsoap|nmi|python-bindings|condor_annex)|tester|sample")
_STRING_OR_COMMENT = re.compile(r"""//.*|/\*(?s:.*?)\*/|'(?:[^'\\\n]|\\.)+'|"(?P<string>(?:[^"\\\n]|\\.)*)\"""")
_NUMBER_FORMAT = re.compile(r"%[-+ #0-9.*]*(?:hh?|ll?|z|j)?[diufg]")
_OTHER_FORMAT = re.compile(r"%[-+ #0-9.*]*l*[a-zA-Z]|\\.")
_CREDITS = re.compile(r"wisc|copyright|university|https?://\w", re.IGNORECASE)
# The source has these in its examples. At a site they are names.
_NAMES = """alain alice arieh bio biotech bird bob cern chtc felix fnal grzegorz james jansens john kazuho kosart linda
    madison malewicz mathematics mike nleroy oscar osg ospool patent rosenberg sally school shlomo tannenbaum todd toddt
    tsao wright yuval"""
# Their names are turned into text by macros.
_CONSTANTS = re.compile(r"condor_(?:commands|syscall_numbers|holdcodes|constants|event|perms)\.h|syscall_numbers")

_ASKED_FOR = re.compile(r"""\bparam\w*\s*\((?:\s*[\w.>-]+\s*,)?\s*"(?P<knob>[A-Za-z]\w+)"\s*[,)]""")
_HAS_A_DEFAULT = re.compile(r"^\[(?:\w+\.)?(\w+)\]|^[ \t]+([A-Z]\w+) *=", re.MULTILINE)  # Or a template sets it.
_IN_THE_MANUAL = re.compile(r":macro-def:`(?P<knob>\w+)[`\[]")
_ATTRIBUTE = re.compile(r":classad-attribute(?:-def)?:`(\w+)")


def files(git_folder: str, release: str) -> Iterator[tuple[str, str]]:
    git = ["git", "-C", git_folder]
    listing = subprocess.check_output([*git, "ls-tree", "-r", release, "src", "docs"], text=True)
    with subprocess.Popen([*git, "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        assert reader.stdin and reader.stdout
        for entry in listing.splitlines():
            about, path = entry.split("\t")
            if (_CODE.fullmatch(path) or path.endswith(("param_info.in", ".rst"))) and not _NEVER_LOGGED.search(path):
                reader.stdin.write(f"{about.split()[2]}\n".encode())
                reader.stdin.flush()
                if (size := reader.stdout.readline().split()[-1]).isdigit():
                    yield path, reader.stdout.read(int(size) + 1).decode("ascii", "replace")


def knobs_in(path: str, text: str) -> list[str]:
    pattern = {".in": _HAS_A_DEFAULT, ".rst": _IN_THE_MANUAL}.get(Path(path).suffix, _ASKED_FOR)
    return ["".join(knob).upper() for knob in pattern.findall(text)]


def phrases_in(path: str, text: str) -> Iterator[str]:
    if path.endswith(".rst"):
        yield from _ATTRIBUTE.findall(text)
    elif path.endswith(".in"):
        yield from (line for line in text.split("\n") if not line.startswith(("#", "description", "usage", "tags")))
    else:
        for string in filter(None, _STRING_OR_COMMENT.findall(text)):
            yield _OTHER_FORMAT.sub(" ", _NUMBER_FORMAT.sub("0", string))
        if _CONSTANTS.search(path):
            yield from re.findall(r"\b(?:[A-Z]{2,}\w+|[A-Z]\w+(?= *=))", text)
        if "dprintf" in text:  # A message may start with the name of its function or its file.
            yield Path(path).stem


def write(path: Path, words: Iterable[str]) -> None:
    path.write_text(textwrap.fill(" ".join(sorted(words)), 120, break_long_words=False) + "\n")


def main(git_folder: str) -> None:
    knobs: set[str] = set()
    words: set[str] = set()
    for release in RELEASES:
        for path, text in files(git_folder, release):
            knobs.update(knobs_in(path, text))
            phrases = (phrase for phrase in phrases_in(path, text) if not _CREDITS.search(phrase))
            words.update(shape_of(word) for phrase in phrases for word in re.findall(r"\w+", phrase, re.ASCII))
    write(PACKAGE / "model/condor/htcondor_knobs.txt", knobs)
    write(
        PACKAGE / "export/anonymize/htcondor_words.txt",
        (word for word in words - set(_NAMES.split()) if 1 < len(word) < 60),
    )


if __name__ == "__main__":
    main(sys.argv[1])
