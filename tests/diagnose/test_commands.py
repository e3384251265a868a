"""Advice is followed by someone with root, so it may contain only commands that a live test has tried."""

import ast
from pathlib import Path

import pytest

import condortui
from tests.live import test_commands as live
from tests.live.commands import CANNOT_BE_TRIED, TRIED, form_of

SOURCE = Path(condortui.__file__).parent
ABOUT_JOBS = {"run_for": 1, "run_for_one_job": 0, "change_jobs": 2, "look_at_job": 2}  # Where the program's name is.
PASS_A_PROGRAM_ON = {"ce.py", "job_commands.py", "who.py"}


def options_in(node):
    return [one.value for one in ast.walk(node) if isinstance(one, ast.Constant) and str(one.value).startswith("-")]


def forms_in(source):
    """None stands for a command whose program is not written out."""
    tree = ast.parse(source)
    assigned = {ast.unparse(node.targets[0]): node.value for node in ast.walk(tree) if isinstance(node, ast.Assign)}
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        name = ast.unparse(call.func).rpartition(".")[2]
        if name != "Command" and name not in ABOUT_JOBS:
            continue
        program, *arguments = call.args[ABOUT_JOBS.get(name, 0) :]
        variants = [[], ["-name"]] if name in ABOUT_JOBS else [[]]
        for argument in arguments:
            if isinstance(argument, ast.Constant):
                variants = [[*words, argument.value] for words in variants]
            elif isinstance(argument, ast.Starred):
                optional = options_in(assigned.get(ast.unparse(argument.value), argument))
                variants += [[*words, *optional] for words in variants]
        for choice in (program.body, program.orelse) if isinstance(program, ast.IfExp) else (program,):
            yield from (
                form_of(choice.value, *words) if isinstance(choice, ast.Constant) else None for words in variants
            )


@pytest.fixture(scope="module")
def advised():
    sources = {path: path.read_text() for path in SOURCE.rglob("*.py")}
    names = ("Command(", *ABOUT_JOBS)
    return {path: set(forms_in(text)) for path, text in sources.items() if any(name in text for name in names)}


def test_a_live_test_tries_every_form_of_command(advised):
    assert live.pytestmark.name == "pool"
    assert set().union(*advised.values()) - {None} == TRIED | set(CANNOT_BE_TRIED)


def test_every_program_is_written_out(advised):
    assert {path.name for path, forms in advised.items() if None in forms} <= PASS_A_PROGRAM_ON


def test_a_new_option_is_a_new_form():
    source = 'more = ("-x", 1) if y else ()\nCommand("a", *more, "-v", knob)\nwho.run_for(jobs, "b", "N")\nCommand(c)'
    assert set(forms_in(source)) == {"a -v", "a -x -v", "b", "b -name", None}
