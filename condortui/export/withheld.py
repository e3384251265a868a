"""Leaves of a host's config only what a report may quote."""

import re
from collections.abc import Mapping
from dataclasses import replace

from condortui.answers.config import as_printed
from condortui.answers.reading import answer_to
from condortui.model.answer import Question, Reply
from condortui.model.condor.host_config import Setting
from condortui.model.jobs.arguments import LEFT_OUT, without_arguments

# Of a daemon's own arguments and environment, these tell a host's second schedd from its first.
_TELLS_DAEMONS_APART = re.compile(
    r"""(?<![^\s"';])(?:-(?:local-)?name +[\w.@-]+|(?i:_condor_(?:LOG|(?:SCHEDD|STARTD)_(?:LOG|NAME)))=[^\s"';]+)"""
)


class Withholder:
    """Each value that is left out gets a number, so that it still shows which hosts agree, and what has changed."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, str], int] = {}

    def __call__(self, reply: Reply) -> Reply:
        if reply.question is not Question.CONFIG or not reply.output:
            return reply
        config = answer_to(reply).value
        if config is None or config.fault:
            return replace(reply, output=LEFT_OUT)
        daemons = {daemon.upper() for daemon in config.words("DAEMON_LIST")}

        def quotable(settings: Mapping[str, Setting]) -> dict[str, Setting]:
            return {
                knob: one._replace(value=self._text(one, one.value, daemons), raw=self._text(one, one.raw, daemons))
                for knob, one in settings.items()
            }

        as_read_by = {subsystem: quotable(own) for subsystem, own in config.as_read_by.items()}
        as_run_by = {subsystem: quotable(own) for subsystem, own in config.as_run_by.items()}
        config = replace(config, settings=quotable(config.settings), as_read_by=as_read_by, as_run_by=as_run_by)
        return replace(reply, output=as_printed(config))

    def _text(self, setting: Setting, text: str, daemons: set[str]) -> str:
        if not setting.is_withheld:
            return without_arguments(text)
        knob = setting.knob.upper()
        number = self._numbers.setdefault((knob, text), len(self._numbers) + 1)
        is_a_daemons = knob.removesuffix("_ARGS").removesuffix("_ENVIRONMENT") in daemons
        return " ".join([*(_TELLS_DAEMONS_APART.findall(text) if is_a_daemons else ()), f"{LEFT_OUT} {number}"])
