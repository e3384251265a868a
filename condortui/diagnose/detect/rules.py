"""One rule for each kind of finding. Every subclass of `Rule` in a folder beside this file is one."""

from importlib import import_module
from inspect import isclass
from pkgutil import walk_packages
from typing import Any

from condortui.diagnose import detect
from condortui.diagnose.detect.sign import Rule


def _rules() -> tuple[Rule[Any], ...]:
    names = (module.name for module in walk_packages(detect.__path__, f"{detect.__name__}."))
    values = (value for name in names if name != __name__ for value in vars(import_module(name)).values())
    classes = {value for value in values if isclass(value) and issubclass(value, Rule) and hasattr(value, "kind")}
    return tuple(sorted((rule() for rule in classes), key=lambda rule: rule.kind))


RULES = _rules()
