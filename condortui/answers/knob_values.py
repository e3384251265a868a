"""Works out which knobs are drawn at random, and which have a value that no report may quote."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from condortui.model.condor.host_config import Setting
from condortui.model.condor.knob_names import is_defined, spellings
from condortui.model.jobs.arguments import ARGUMENTS_NAME, without_arguments

Settings = dict[str, Setting]
"""By knob, in upper case."""

_MACRO = re.compile(r"\$\((?P<knob>[\w.]+)(?::(?P<default>[^()]*))?\)")
_FIRST_ARGUMENT = re.compile(r"\$(?!ENV|RANDOM)\w*\((?P<knob>[\w.]+)")  # Of $(KNOB), $INT(KNOB) and their kin.
_LIST_OF_KNOBS = re.compile(r"\w+_(?:ATTRS|EXPRS)")  # As in STARTD_ATTRS.
_WORD = re.compile(r"[\w.]+")
_RANDOM_INTEGER = re.compile(r"\$RANDOM_INTEGER\([^,()]*, *(?P<most>[^,()]*?) *(?:,[^()]*)?\)", re.IGNORECASE)
_RANDOM_CHOICE = re.compile(r"\$RANDOM_CHOICE\( *(?P<choices>[^()]*?) *\)", re.IGNORECASE)
_DEEPEST = 10  # Macros within macros.
_LONGEST_VALUE = 10_000


def settled(of_a_tool: Settings, of_daemons: dict[str, Settings]) -> tuple[Settings, dict[str, Settings]]:
    """The same config always gives the same settings. A daemon keeps only those that it reads otherwise."""
    quotable = _quotable([*of_a_tool.values(), *chain.from_iterable(own.values() for own in of_daemons.values())])

    def marked(settings: Settings) -> Settings:
        return {
            name: setting._replace(is_withheld=bool(setting.value) and name not in quotable)
            for name, setting in _undrawn(settings).items()
        }

    usual = marked(of_a_tool)
    unusual = {
        subsystem: {
            name: setting
            for name, setting in sorted(marked(of_a_tool | own).items())
            if name in own and setting != usual.get(name) and f"{subsystem}.{name}" not in usual
        }
        for subsystem, own in of_daemons.items()
    }
    return usual, {subsystem: own for subsystem, own in unusual.items() if own}


def as_run(running: Settings, on_disk: Settings) -> Settings:
    """What a daemon still has for a knob may be quoted if what the files have for it may."""

    def is_withheld(name: str, setting: Setting) -> bool:
        if name in on_disk and on_disk[name].value:
            return on_disk[name].is_withheld
        return name not in _quotable([setting._replace(file="its former file")])

    return {
        name: setting._replace(is_withheld=bool(setting.value) and is_withheld(name, setting))
        for name, setting in sorted(running.items())
    }


def _quotable(settings: list[Setting]) -> set[str]:
    """The knobs that HTCondor defines, and those that they refer to. Never arguments or an environment."""
    lists = (one.value.upper() for one in settings if spellings(one.knob)[-1] == "DAEMON_LIST")
    daemons = set(_WORD.findall(" ".join(lists)))
    settings = [one for one in settings if not ARGUMENTS_NAME.fullmatch(spellings(one.knob)[-1])]
    by_spelling = defaultdict(list)
    for setting in settings:
        for name in spellings(setting.knob):
            by_spelling[name].append(setting)
    quotable = set()
    waiting = [one for one in settings if not one.file or one.has_a_default or is_defined(one.knob, one.value, daemons)]
    while waiting:
        setting = waiting.pop()
        quotable.add(setting.knob.upper())
        waiting += [one for name in _referred_to(setting) for one in by_spelling.pop(name.upper(), ())]
    return quotable


def _referred_to(setting: Setting) -> Iterator[str]:
    yield from _FIRST_ARGUMENT.findall(without_arguments(setting.raw))
    if _LIST_OF_KNOBS.fullmatch(spellings(setting.knob)[-1]):
        yield from _WORD.findall(setting.value)


def _undrawn(settings: Settings) -> Settings:
    """The tool has drawn its own $RANDOM_INTEGER or $RANDOM_CHOICE, which says nothing of what a daemon drew."""
    random = {name for name, setting in settings.items() if "$RANDOM_" in setting.raw.upper()}
    for _ in range(_DEEPEST if random else 0):
        random |= {name for name, one in settings.items() if random & set(_FIRST_ARGUMENT.findall(one.raw.upper()))}
    return settings | {name: settings[name]._replace(value=_most(name, settings), is_random=True) for name in random}


def _most(name: str, settings: Settings) -> str:
    """With the largest number for each $RANDOM_INTEGER, and the whole list for each $RANDOM_CHOICE."""

    def expanded(macro: re.Match[str]) -> str:
        setting = settings.get(macro["knob"].upper())
        return setting.raw if setting else macro["default"] or macro.group()

    value = settings[name].raw
    for _ in range(_DEEPEST):
        value = _MACRO.sub(expanded, value)[:_LONGEST_VALUE]
    return _RANDOM_CHOICE.sub(r"\g<choices>", _RANDOM_INTEGER.sub(r"\g<most>", value))
