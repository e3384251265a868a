"""Leaves of a host's config only what a report may quote."""

import re
from collections.abc import Mapping
from dataclasses import replace

from condortui.answers.config import as_printed
from condortui.answers.reading import answer_to
from condortui.model.answer import Question, Reply
from condortui.model.arguments import LEFT_OUT, without_arguments
from condortui.model.host_config import Setting

_LOCAL_NAME = re.compile(r"-local-name +[\w.-]+")  # It tells a host's second schedd from its first.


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
        as_read_by = {subsystem: self._settings(own) for subsystem, own in config.as_read_by.items()}
        config = replace(config, settings=self._settings(config.settings), as_read_by=as_read_by)
        return replace(reply, output=as_printed(config))

    def _settings(self, settings: Mapping[str, Setting]) -> dict[str, Setting]:
        return {name: self._setting(name, setting) for name, setting in settings.items()}

    def _setting(self, name: str, setting: Setting) -> Setting:
        if setting.is_withheld:
            return setting._replace(value=self._numbered(name, setting.value), raw=self._numbered(name, setting.raw))
        return setting._replace(value=without_arguments(setting.value), raw=without_arguments(setting.raw))

    def _numbered(self, knob: str, value: str) -> str:
        number = self._numbers.setdefault((knob, value), len(self._numbers) + 1)
        local_name = _LOCAL_NAME.findall(value)[:1] if knob.endswith("_ARGS") else []
        return " ".join([*local_name, f"{LEFT_OUT} {number}"])
