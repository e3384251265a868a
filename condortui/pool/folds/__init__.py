"""Each log is folded by itself, in file order, so no result depends on which host delivered first."""

from condortui.model.event import CENSUS, EVENT_LOG
from condortui.pool.folds.base import Fold
from condortui.pool.folds.census import CensusFold
from condortui.pool.folds.eventlog import EventLogFold
from condortui.pool.folds.negotiator import NegotiatorFold
from condortui.pool.folds.schedd import ScheddFold
from condortui.pool.folds.shadow import ShadowFold
from condortui.pool.folds.startd import StartdFold
from condortui.pool.folds.starter import StarterFold

FOLDS: dict[str, type[Fold]] = {
    "negotiator": NegotiatorFold,
    "schedd": ScheddFold,
    "shadow": ShadowFold,
    "startd": StartdFold,
    "starter": StarterFold,
    EVENT_LOG: EventLogFold,
    CENSUS: CensusFold,
}

__all__ = ["FOLDS", "Fold"]
