"""What every rule must keep to, so that a mistake in a new one fails here and not in a user's run."""

import ast
from pathlib import Path

import condortui
from condortui.diagnose import diagnosis
from condortui.diagnose.detect.rules import RULES
from tests.helpers import diagnose, finding

SOURCE = Path(condortui.__file__).parent


def test_every_rule_has_its_own_kind_and_a_docstring():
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
    page = (SOURCE.parent / "docs/development/rules.md").read_text()
    example = page.partition("## Adding a diagnosis")[2].partition("```python")[2].partition("```")[0]
    names = {}
    exec(example, names)
    monkeypatch.setattr(diagnosis, "RULES", (*RULES, names["WentSilent"]()))
    told = diagnose({"cm/CollectorLog": '10:00:00 **** Removing stale ad: "< slot1@ep3.pool.test >"'})
    assert finding(told, "went-silent")["summary"] == "The collector no longer hears from ep3"
    assert not list(offences(example))
