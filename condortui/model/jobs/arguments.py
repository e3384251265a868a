"""Leaves the arguments and environments of jobs out of text. No mask could find every secret among them.

HTCondor writes them after words of its own. All that follows those words goes, as far as HTCondor's next words or the
end of the line. Where it writes a whole command, the program stays.
"""

import re
from operator import itemgetter
from typing import NamedTuple

LEFT_OUT = "[left out]"

_NAME = (
    r"(?:\w{0,60}(?:Args|Arguments|Env|Environment)|(?:\w{1,60}_)?(?i:args|arguments|env|environment))\d?"
    r"(?<!(?i:home_env))(?<!(?i:job_env))(?<!(?i:starter_environment))"  # These knobs are switches.
)
ARGUMENTS_NAME = re.compile(_NAME)
"""An attribute, knob or submit command that holds them, such as Args, PreArguments or STARTER_JOB_ENVIRONMENT."""

_IN_A_NAME = ("rgs", "rguments", "RGS", "RGUMENTS", "Env", "env", "ENV")
_PROGRAM = r" ?(?:\\ |[^ ])++ "
_REST = r"(?P<arguments>.+)"


class _Place(NamedTuple):
    words: tuple[str, ...]  # A search for these is many times faster than the pattern, which needs one of them.
    pattern: re.Pattern[str]


def _after(*words: str, then: str = _REST) -> _Place:
    return _Place(words, re.compile(f"(?:{'|'.join(map(re.escape, words))}){then}"))


# fmt: off
_PLACES = (
    _after("with arguments ", then=r"(?P<arguments>.+(?=: (?:\(errno=-?\d+: |invalid interpreter \())|.+)"),
    _after("Create_Process(", then=r"[^,)]*,(?P<arguments>.+(?=, \.\.\.\) failed)|.+(?=\) failed)|.+)"),
    _after("About to exec ", then=rf"(?:\w+ script: )?{_PROGRAM}{_REST}"),
    _after("Using wrapper ", then=rf".{{1,500}}? to exec {_PROGRAM}{_REST}"),
    _after(
        "Running: ", "Runnning: ", "execing: ", "Attempting to run: ", "Failed to run '", "Docker invocation '",
        "from singularity test of ", " cmd is ", "executing with singularity: ", "Create_Process: Arg: ",
        "Submitting: ", "submitting: ", "Executing: ", "executing: ", "submit command was: ", "Submit command was: ",
        "PRE Script: ", "POST Script: ", "HOLD Script: ",
        then=rf"(?!\S*condor_rm ){_PROGRAM}{_REST}",
    ),
    _after("spawned pid ", then=rf"\d+: {_PROGRAM}{_REST}"),
    _after("The full value for ", "The full value of ", then=rf"\w+: {_REST}"),
    _after("argv[", then=rf"[1-9]\d*\] ==? {_REST}"),
    _after("Adding ", then=r"[\w.+]+='(?P<arguments>.+(?=' to \S+ *$)|.+)"),  # A variable of a DAG's node.
    _after(
        "quote starting here: ", "double-quote: ", "trailing characters: ", "arguments you specified were: ",
        "environment you specified was: ", "Cannot represent ", "after environment variable ", "with V1 syntax: ",
        "copying Env from job ", "and environment: ", "New env: ", "Daemon Args: ",
        "Setting VAR ", "Parsing line ", "Line was: ", "already has PRE script ", "already has POST script ",
    ),
    _Place(  # In an ad, as text, XML or JSON, or in a submit file.
        _IN_A_NAME,
        re.compile(
            rf"""(?<![\w/-]){_NAME}(?:"><s>|" ?: ?(?=")| ?=(?![=?!]) ?+)"""
            r"""(?P<arguments>(?<=<s>)[^<]+|"(?:[^"\\]|\\.)*+"(?= *(?:$|[;,\])]))|.+)"""
        ),
    ),
    _Place(  # In a transform, whose statements the config has on one line.
        _IN_A_NAME,
        re.compile(
            rf"\b(?:(?:EVAL)?SET|DEFAULT|(?:eval)?set(?= [AE])) +{_NAME} "
            r"(?P<arguments>.+?)(?= (?:(?:EVAL)?(?:SET|MACRO)|DEFAULT|COPY|RENAME|DELETE|REQUIREMENTS) |$)"
        ),
    ),
)
# fmt: on
# A mail may have wrapped an event's reason. The search ends with the event, or at the next line of a daemon's log.
_ON_SEVERAL_LINES = re.compile(
    r"with\s++arguments\s(?:.|\n(?![ \t]*+(?:\.\.\.|\d{3} \(|\d+[/-]\d+[/ -]))){1,4000}?"
    r":\s+(?=\(errno=-?\d+:\s|invalid\s+interpreter)"
)
TELLING_WORDS = tuple(dict.fromkeys(words for place in _PLACES for words in place.words))
"""A line that has none of these holds no arguments."""


def without_arguments(text: str) -> str:
    return "\n".join(map(line_without_arguments, with_arguments_on_one_line(text).split("\n")))


def with_arguments_on_one_line(text: str) -> str:
    if "arguments" not in text:
        return text
    return _ON_SEVERAL_LINES.sub(lambda found: " ".join(found.group().split()) + " ", text)


def line_without_arguments(line: str) -> str:
    found = [(line.find(words), place) for place in _PLACES for words in place.words if words in line]
    for place in dict.fromkeys(place for _, place in sorted(found, key=itemgetter(0))):
        line = place.pattern.sub(_left_out, line)
    return line


def _left_out(found: re.Match[str]) -> str:
    arguments = found["arguments"]
    if not arguments.strip('" ') or arguments.lstrip('\\"').startswith(LEFT_OUT):
        return found.group()
    quote = '"' if arguments.startswith('"') else ""
    return f"{found.string[found.start() : found.start('arguments')]}{quote}{LEFT_OUT}{quote}"
