"""Every message is checked here, with no test of its own. A failure names the daemon, the kind and the example."""

import pkgutil
import random
import re
from collections import defaultdict
from importlib import import_module
from string import Formatter

import pytest

from condortui.model.logs.event import Message
from condortui.model.logs.files import file_of
from condortui.model.logs.kinds import Kind
from condortui.model.logs.log_type import Format, Prefix
from condortui.model.logs.registry import LOG_TYPES
from condortui.parse import catalogue
from condortui.parse.catalogue import FIRST_ONLY, common, leads, messages_of, regex
from condortui.views.events.events import says
from tests.helpers import as_json, engine_of
from tests.parse.reading import parse

BLANKS_THAT_NEED_NO_FIELD = {"body"}


def messages_in(log_type):
    messages = [*messages_of(log_type.daemon), *FIRST_ONLY.get(log_type.daemon, ())]
    if log_type.format is Format.DAEMON_LOG:
        messages += [*common.HEADERLESS, *common.ANYWHERE]
    # A daemon may give a common pattern its own meaning, as the shadow does with a fatal error.
    overridden = {message.pattern for message in catalogue.OWN.get(log_type.daemon, ())}
    return [m for m in dict.fromkeys(messages) if m not in common.FAULTS or m.pattern not in overridden]


def text_of(log_type, message):
    """The example as it would stand in this type of log."""
    if log_type.format is Format.JOB_EVENTS:
        code, _, words = message.example.partition(" ")
        return f"{code} (001.000.000) 2026-12-25 10:00:00 {words}\n...\n"
    if message in common.HEADERLESS:
        return f"{message.example}\n"
    prefix = {Prefix.NONE: "", Prefix.SLOT: "slot1: ", Prefix.JOB_AND_PID: "(1.0) (50): "}[log_type.prefix]
    return f"12/25/26 10:00:00 {prefix}{message.example}\n"


def events_of(log_type, text):
    return parse(text, file_of(log_type.daemon))


def blanks_with_no_field(message):
    fields = set(regex(message).groupindex)
    if fields >= {"exit", "signal"}:
        fields.add("ended")
    blanks = {blank for _, blank, _, _ in Formatter().parse(message.says) if blank is not None}
    return blanks - fields - BLANKS_THAT_NEED_NO_FIELD


def report_on(log_type, text):
    """Runs the fold, the rules and the report. Any of them raises KeyError if it reads a field that is not there."""
    engine = engine_of({f"h/{file_of(log_type.daemon)}": text})
    return as_json(engine)


def name_of(log_type, message):
    return f"{log_type.daemon}: {message.kind}: {message.example[:50]}"


def first_writer_of_each_message():
    """The common messages behave alike in most logs, so each is run once for each fold."""
    cases = {}
    for log_type in LOG_TYPES:
        for message in messages_in(log_type):
            case = pytest.param(log_type, message, id=name_of(log_type, message))
            cases.setdefault((log_type.fold, log_type.lifetime, message), case)
    return list(cases.values())


EACH_MESSAGE = pytest.mark.parametrize(("log_type", "message"), first_writer_of_each_message())


@EACH_MESSAGE
def test_a_message(log_type, message):
    text = text_of(log_type, message)
    events = events_of(log_type, text)
    assert events, "the pattern does not match the example"
    (event,) = events
    assert event.message is message, "an earlier entry matches the example"
    assert not blanks_with_no_field(message), "`says` has a blank that the pattern does not capture"
    assert says(event)
    is_a_row_of_numbers = message.example.replace(" ", "").isdigit()
    if log_type.format is not Format.LOOSE_LINES and not is_a_row_of_numbers:
        assert min(map(len, leads(message))) >= 2 or message.kind in (Kind.JOB_NOTE, Kind.CANNOT_SPAWN), (
            "it must start with plain words"
        )
    assert [host["name"] for host in report_on(log_type, text)["hosts"]] == ["h"]


@pytest.mark.parametrize("log_type", LOG_TYPES, ids=lambda log_type: log_type.daemon)
def test_all_examples_in_one_log(log_type):
    """A fold reads some fields only after certain other lines, so the examples are tried in several orders."""
    texts = [text_of(log_type, message) for message in messages_in(log_type)]
    shuffler = random.Random(0)
    for _ in range(5):
        assert len(events_of(log_type, "".join(texts))) > len(texts) / 2
        assert report_on(log_type, "".join(texts))["hosts"]
        shuffler.shuffle(texts)


def test_every_message_in_the_catalogue_is_in_some_log():
    read = {message for log_type in LOG_TYPES for message in messages_in(log_type)}
    unread = defaultdict(list)
    for module in pkgutil.iter_modules(catalogue.__path__):
        if module.name == "harmless":
            continue  # These make no events. test_harmless.py checks them.
        for value in vars(import_module(f"{catalogue.__name__}.{module.name}")).values():
            for item in value if isinstance(value, tuple) else [value]:
                if isinstance(item, Message) and item not in read:
                    unread[module.name].append(item.example)
    assert not unread, "no entry in model/logs/registry.py names this module as its catalogue"


@pytest.mark.parametrize(("wording", "missing"), [("{owner}", set()), ("{onwer}", {"onwer"}), ("{ended}", {"ended"})])
def test_a_wrong_blank_is_noticed(wording, missing):
    assert blanks_with_no_field(Message(Kind.CLAIMED, r"Owner (?P<owner>\S+)", wording, "Owner alice")) == missing


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (r"Got ads: \d+", ("Got ads: ",)),
        (r"(?:Can't open|Failed \(\d+\))", ("Can't open", "Failed (")),
        (r"Slots? gone", ("Slot",)),
        (r"(?:The )?slot", ("",)),
        (re.escape("[a] b"), ("[a] b",)),
    ],
)
def test_leads_are_the_words_that_every_match_starts_with(pattern, expected):
    assert leads(Message(Kind.OTHER, pattern, "", "")) == expected
