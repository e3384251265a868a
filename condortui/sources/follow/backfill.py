"""Decides how much history to read when a host is first seen."""

from collections.abc import Mapping
from math import inf

from condortui.model.logs.registry import LOG_TYPES
from condortui.model.settings import MIB, Caps

# A host has a few daemon logs, and may have hundreds of StarterLogs. The daemon logs matter more.
_SHORT_HISTORY = tuple(file for log_type in LOG_TYPES if log_type.short_history for file in log_type.files)
_SHORT_HISTORY_WEIGHT = 1
_MAIN_LOG_WEIGHT = 30


def backfill_bytes(caps: Caps) -> float:
    """The budget for one host. A setting of 0 means no limit."""
    return caps.backfill_mib * MIB if caps.backfill_mib else inf


def allowances(sizes: Mapping[str, int], budget: float) -> dict[str, int]:
    """Shares the budget among the logs. What a small log does not need goes to the others."""
    weights = {log: _SHORT_HISTORY_WEIGHT if log.startswith(_SHORT_HISTORY) else _MAIN_LOG_WEIGHT for log in sizes}
    weight_left = sum(weights.values())
    shares = {}
    for log in sorted(sizes, key=lambda log: sizes[log] / weights[log]):
        fair_share = budget * weights[log] / weight_left
        shares[log] = int(min(sizes[log], fair_share))
        budget -= shares[log]
        weight_left -= weights[log]
    return shares
