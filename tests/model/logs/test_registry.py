"""Every log type is checked here, with no test of its own."""

import re
from collections import Counter

import pytest

from condortui.model.logs.files import daemon_of, file_of, log_of, subsystem_of
from condortui.model.logs.log_type import Format, Lifetime
from condortui.model.logs.registry import LOG_TYPES, log_type_of
from tests.helpers import engine_of

EACH_TYPE = pytest.mark.parametrize("log_type", LOG_TYPES, ids=lambda log_type: log_type.daemon)


def test_no_two_entries_share_a_name():
    names = Counter()
    for log_type in LOG_TYPES:
        names.update(log_type.files)
        names.update({log_type.daemon, subsystem_of(log_type.daemon).lower()})
    assert [name for name, count in names.items() if count > 1] == []


@EACH_TYPE
def test_an_entry_is_found_by_each_of_its_names(log_type):
    assert log_type_of(log_type.daemon) is log_type
    assert log_type.files
    for file in log_type.files:
        assert daemon_of(log_of(f"{file}.old").log) == log_type.daemon


@EACH_TYPE
def test_an_entry_is_well_formed(log_type):
    assert re.fullmatch("[a-z][a-z0-9_]*", log_type.daemon)
    assert log_type.subsystem is None or re.fullmatch("[A-Z][A-Z0-9_]*", log_type.subsystem)
    assert log_type.subsystem or log_type.lifetime is Lifetime.UNTRACKED, "a daemon needs its subsystem"
    for words in log_type.own_words:
        assert not re.match(words, ""), "these words would claim every line"


@pytest.mark.parametrize("log_type", [t for t in LOG_TYPES if t.format is Format.DAEMON_LOG], ids=lambda t: t.daemon)
def test_only_long_lived_daemons_are_shown_as_up_or_down(log_type):
    engine = engine_of({f"h/{file_of(log_type.daemon)}": "10:00:00 PERMISSION DENIED to alice@pool.test"})
    expected = {log_type.daemon: "up"} if log_type.lifetime is Lifetime.LONG_LIVED else {}
    assert engine.pool.hosts["h"].daemons() == expected


@pytest.mark.parametrize(
    ("daemon", "subsystem"),
    [
        ("schedd", "SCHEDD"),
        ("jobrouter", "JOB_ROUTER"),
        ("job_router", "JOB_ROUTER"),
        ("cred", "CREDD"),
        ("credd", "CREDD"),
        ("shared_port", "SHARED_PORT"),
        ("not_listed", "NOT_LISTED"),
    ],
)
def test_subsystems_are_htcondors_own(daemon, subsystem):
    assert subsystem_of(daemon) == subsystem
