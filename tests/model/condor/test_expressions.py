import pytest

from condortui.model.condor.expressions import Comparison, Reference, clauses_of, comparison_in, references_in


@pytest.mark.parametrize(
    ("expression", "clauses"),
    [
        ("((A) && (B > 1)) && (C)", ["A", "B > 1", "C"]),
        ("(A || B) && C", ["A || B", "C"]),
        ("A && B || C", ["A && B || C"]),
        ("A && B ? C : D", ["A && B ? C : D"]),
        ("A =?= true && B", ["A =?= true", "B"]),
        ('Name == "a && (b" && f(X && Y)', ['Name == "a && (b"', "f(X && Y)"]),
        ("(A) + (B)", ["(A) + (B)"]),
        ("", []),
    ],
)
def test_clauses(expression, clauses):
    assert clauses_of(expression) == clauses


def test_an_expression_may_be_nested_to_any_depth():
    deep, other = clauses_of("(" * 1500 + "A" + ")" * 1500 + " && B")
    assert (deep.strip("()"), other) == ("A", "B")


def test_references_leave_out_texts_functions_and_keywords():
    expression = 'regexp("Foo", target.Name) && MY.Cpus > Wanted && X isnt undefined && 1e3 > 2'
    assert references_in(expression) == [
        Reference("TARGET", "Name"),
        Reference("MY", "Cpus"),
        Reference("", "Wanted"),
        Reference("", "X"),
    ]


def test_a_comparison_is_the_whole_clause():
    assert comparison_in('TARGET.OpSys == "LINUX"') == Comparison("OpSys", "LINUX")
    assert comparison_in('OpSys == "LINUX" || Any') is None
