"""Lists the names that a release offers. Run it at a release, and add its output to fixtures/released-names.txt."""

import ast
import importlib
import inspect
from pathlib import Path

import condortui

ROOT = Path(condortui.__file__).parent


def parameters(function):
    return [
        p for p in inspect.signature(function).parameters.values() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    ]


def _defined(body):
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name, node
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            for target in getattr(node, "targets", None) or [node.target]:
                yield from ((name.id, None) for name in ast.walk(target) if isinstance(name, ast.Name))


def _lines(path, owner, body):
    for name, node in _defined(body):
        if name.startswith("_") or not hasattr(owner, name):
            continue
        value = getattr(owner, name)
        takes = ""
        if node and (
            inspect.isfunction(value) or "__init__" in getattr(value, "__dict__", {}) or hasattr(value, "_fields")
        ):
            takes = " " + " ".join(parameter.name for parameter in parameters(value))
        yield f"{path}{name}{takes}".rstrip()
        if isinstance(node, ast.ClassDef):
            yield from _lines(f"{path}{name}.", value, node.body)


if __name__ == "__main__":
    for file in sorted(ROOT.rglob("*.py")):
        module = ".".join(file.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__")
        if not module.endswith("__main__"):
            for line in _lines(f"{module}:", importlib.import_module(module), ast.parse(file.read_text()).body):
                print(line)
