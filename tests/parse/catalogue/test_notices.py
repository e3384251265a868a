"""Every notice is checked here, with no test of its own."""

import pkgutil
import re
from importlib import import_module
from string import Formatter

import pytest

from condortui.model.finding import Scope
from condortui.model.logs.files import file_of
from condortui.model.logs.kinds import Severity
from condortui.parse.catalogue import notices, regex
from tests.helpers import diagnose, finding
from tests.parse.reading import parse

WRITERS_OF_COMMON = ("master", "schedd")


def each_notice():
    for module in pkgutil.iter_modules(notices.__path__):
        daemons = WRITERS_OF_COMMON if module.name == "common" else (module.name,)
        for notice in import_module(f"{notices.__name__}.{module.name}").NOTICES:
            for daemon in daemons:
                yield pytest.param(daemon, notice, id=f"{daemon}: {notice.example[:50]}")


EACH_NOTICE = pytest.mark.parametrize(("daemon", "notice"), list(each_notice()))


def texts_of(notice):
    return [notice.what, notice.why, notice.meaning, *(part for part in notice.advice if isinstance(part, str))]


@EACH_NOTICE
def test_the_example_is_matched_by_its_own_entry(daemon, notice):
    (event,) = parse(f"12/25/26 10:00:00 {notice.example}\n", file_of(daemon))
    assert event.message is notice


@EACH_NOTICE
def test_the_example_gives_a_finding(daemon, notice):
    times, kind = (3, "daemon-warning") if notice.is_common else (1, "daemon-error")
    told = diagnose({f"h/{file_of(daemon)}": f"10:00:00 {notice.example}\n" * times})
    assert finding(told, kind)["hosts"] == ["h"]


@EACH_NOTICE
def test_the_example_fills_every_blank(daemon, notice):
    fields = regex(notice).match(notice.example).groupdict()
    filled = {"host", "daemon"} | {name for name, value in fields.items() if value}
    texts = [*texts_of(notice), *notice.knobs]
    blanks = {name for text in texts for _, name, _, _ in Formatter().parse(text) if name is not None}
    assert blanks <= filled


def test_each_has_a_slug_of_its_own():
    slugs = [notice.slug for notice in {case.values[1] for case in each_notice()}]
    assert sorted(slugs) == sorted(set(slugs))
    assert all(re.fullmatch(r"[a-z]+(-[a-z]+)+", slug) for slug in slugs)


@EACH_NOTICE
def test_the_wording(daemon, notice):
    assert "{host}" in notice.what + notice.why
    assert ": " not in notice.what
    assert all(knob in " ".join(texts_of(notice)) + str(notice.advice) for knob in notice.knobs)
    assert notice.advice
    assert not any("`" in text for text in texts_of(notice))
    if notice.scope is Scope.JOB:
        assert notice.severity is not Severity.ERROR
