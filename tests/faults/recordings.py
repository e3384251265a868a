"""Finds the faults in `sets/`, and the bundles that were recorded of them."""

import pkgutil
from importlib import import_module
from inspect import isgeneratorfunction
from pathlib import Path
from typing import NamedTuple

from tests.faults import sets
from tests.live import trial

BUNDLES = Path(__file__).with_name("bundles")


class Recording(NamedTuple):
    fault: trial.Fault
    version: str  # Of HTCondor.
    broken: Path
    repaired: Path | None


def recordings() -> dict[str, Recording]:
    found = {}
    for entry in pkgutil.iter_modules(sets.__path__):
        module = import_module(f"{sets.__name__}.{entry.name}")
        for name, fault in trial.faults_in(module).items():
            repaired = BUNDLES / f"{name}.repaired.tar.gz" if isgeneratorfunction(fault.cause) else None
            found[name] = Recording(fault, module.VERSION, BUNDLES / f"{name}.tar.gz", repaired)
    return found
