"""What every rule must keep to, so that a mistake in a new one fails here and not in a user's run."""

import ast
import dataclasses
import inspect
import pkgutil
from importlib import import_module
from pathlib import Path

import pytest

import condortui
from condortui.diagnose import diagnosis
from condortui.diagnose.detect import rules
from condortui.diagnose.detect.rules import RULES
from condortui.diagnose.detect.sign import Rule
from condortui.diagnose.link import topics
from scripts.reference import topics_of
from tests.helpers import diagnose, finding

SOURCE = Path(condortui.__file__).parent
TOPICS = {
    value for value in vars(topics).values() if dataclasses.is_dataclass(value) and value.__module__ == topics.__name__
}


@pytest.mark.parametrize("index", range(len(RULES)), ids=[rule.kind for rule in RULES])
def test_whatever_a_rule_asks_about_an_earlier_rule_explains(index):
    explained = {topics.SameRun, topics.TroubleOn, topics.PoolIsShort}.union(
        *(topics_of(rule, "explains") for rule in RULES[:index])
    )
    assert topics_of(RULES[index], "asks") <= explained & TOPICS


@pytest.mark.parametrize("index", range(len(RULES)), ids=[rule.kind for rule in RULES])
def test_whatever_a_rule_explains_a_later_rule_asks_about(index):
    asked = {topics.KnownFaultOn}.union(*(topics_of(rule, "asks") for rule in RULES[index + 1 :]))
    assert topics_of(RULES[index], "explains") <= asked & TOPICS


def test_every_rule_is_in_the_list_once_with_a_docstring():
    modules = [import_module(f"{rules.__name__}.{module.name}") for module in pkgutil.iter_modules(rules.__path__)]
    written = {
        value
        for module in modules
        for value in vars(module).values()
        if inspect.isclass(value) and issubclass(value, Rule) and value is not Rule
    }
    assert written == {type(rule) for rule in RULES}
    assert len({rule.kind for rule in RULES}) == len(RULES)
    assert all(type(rule).__doc__ and len(rule.symptom) == 2 for rule in RULES)


def offences(source):
    tree = ast.parse(source)
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and "`" in str(node.value) and node not in docstrings:
            yield f"line {node.lineno} has a backtick: use a Command"


def test_no_rule_writes_a_command_as_text():
    found = {path.name: list(offences(path.read_text())) for path in (SOURCE / "diagnose").rglob("*.py")}
    assert {name: problems for name, problems in found.items() if problems} == {}
    assert len(list(offences('f("Run `ls`")'))) == 1


def multiplied_truths(source):
    """Lines that multiply by a comparison, a `not`, an `and`, an `or`, or a call of bool()."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
            for side in (node.left, node.right):
                is_not = isinstance(side, ast.UnaryOp) and isinstance(side.op, ast.Not)
                is_bool = isinstance(side, ast.Call) and getattr(side.func, "id", "") in ("bool", "any", "all")
                if is_not or is_bool or isinstance(side, ast.Compare | ast.BoolOp):
                    yield node.lineno


def test_no_truth_value_is_multiplied():
    found = {str(path): list(multiplied_truths(path.read_text())) for path in SOURCE.rglob("*.py")}
    assert {name: lines for name, lines in found.items() if lines} == {}
    assert list(multiplied_truths('"s" * (n > 1)\n[None] * (not jobs)\nx * 2')) == [1, 2]


def test_the_diagnosis_in_the_docs_works_as_it_stands(monkeypatch):
    page = (SOURCE.parent / "docs" / "architecture.md").read_text()
    example = page.partition("## Adding a diagnosis")[2].partition("```python")[2].partition("```")[0]
    names = {}
    exec(example, names)
    monkeypatch.setattr(diagnosis, "RULES", (*RULES, names["WentSilent"]()))
    told = diagnose({"cm/CollectorLog": '10:00:00 **** Removing stale ad: "< slot1@ep3.pool.test >"'})
    assert finding(told, "went-silent")["summary"] == "The collector no longer hears from ep3"
    assert not list(offences(example))
