"""The table of causes and the rules must agree, or a link that one of them declares would never be made."""

from typing import get_args, get_type_hints

import pytest

from condortui.diagnose.detect.rules import RULES
from condortui.diagnose.detect.sign import Rule
from condortui.diagnose.link import causes, topics
from condortui.diagnose.link.causes import ANY, CAUSES, IN_ONE_RUN, CausalTable, Causes

KINDS = {rule.kind for rule in RULES}
TABLE = CausalTable(KINDS)
each_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.kind)


def topics_of(rule, method):
    """Those that the method's return type names. mypy holds the method to them."""
    if getattr(type(rule), method) is getattr(Rule, method):
        return set()
    (item,) = get_args(get_type_hints(getattr(rule, method))["return"])
    return set(get_args(item) or [item])


def test_the_table_names_only_kinds_that_exist():
    named = " ".join([IN_ONE_RUN, *(f"{link.causes} {link.effects}" for link in CAUSES)])
    assert set(named.split()) - {ANY} <= KINDS


@each_rule
def test_whatever_a_rule_asks_about_has_a_row_with_it_among_the_effects(rule):
    asked = topics_of(rule, "asks")
    assert topics.SameRun not in asked or rule.kind in TABLE.in_one_run
    assert [topic for topic in asked - {topics.SameRun} if not TABLE.causes_of(rule.kind, topic)] == []


@each_rule
def test_whatever_a_rule_explains_has_a_row_with_it_among_the_causes(rule):
    assert topics_of(rule, "explains") <= {link.via for link in CAUSES if rule.kind in link.causes.split()}


def test_every_cause_comes_before_its_effects():
    place = TABLE.order.index
    for link in CAUSES:
        for effect in KINDS:
            assert all(place(cause) < place(effect) for cause in TABLE.causes_of(effect, link.via))
    assert sorted(TABLE.in_one_run, key=place) == TABLE.in_one_run


def test_a_cycle_is_refused(monkeypatch):
    monkeypatch.setattr(causes, "CAUSES", (*CAUSES, Causes(topics.HostDown, "no-match", "config-error")))
    with pytest.raises(ValueError, match="no-match cannot cause config-error"):
        CausalTable(KINDS)
