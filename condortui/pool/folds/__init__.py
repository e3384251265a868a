"""Each log is folded by itself, in file order, so no result depends on which host delivered first."""

from typing import assert_never

from condortui.model.logs.log_type import FoldName
from condortui.model.logs.registry import LOG_TYPES
from condortui.pool.folds.base import Fold
from condortui.pool.folds.census import CensusFold
from condortui.pool.folds.dagman import DagmanFold
from condortui.pool.folds.eventlog import EventLogFold
from condortui.pool.folds.negotiator import NegotiatorFold
from condortui.pool.folds.schedd import ScheddFold
from condortui.pool.folds.shadow import ShadowFold
from condortui.pool.folds.startd import StartdFold
from condortui.pool.folds.starter import StarterFold


def _fold_class(name: FoldName) -> type[Fold]:
    """This is a `match` and not a dict so that mypy reports a name that has no class."""
    match name:
        case FoldName.PLAIN:
            return Fold
        case FoldName.NEGOTIATOR:
            return NegotiatorFold
        case FoldName.SCHEDD:
            return ScheddFold
        case FoldName.SHADOW:
            return ShadowFold
        case FoldName.STARTD:
            return StartdFold
        case FoldName.STARTER:
            return StarterFold
        case FoldName.EVENT_LOG:
            return EventLogFold
        case FoldName.DAGMAN:
            return DagmanFold
        case FoldName.CENSUS:
            return CensusFold
        case _:
            assert_never(name)


FOLDS: dict[str, type[Fold]] = {
    log_type.daemon: _fold_class(log_type.fold) for log_type in LOG_TYPES if log_type.fold is not FoldName.PLAIN
}
"""The fold of each daemon that needs more than the plain `Fold`."""

__all__ = ["FOLDS", "Fold"]
