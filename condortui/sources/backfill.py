"""How much history to read on first sight of a host."""

from collections.abc import Mapping

from condortui.model.registry import LOG_TYPES

_SHORT_HISTORY = tuple(file for log_type in LOG_TYPES if log_type.short_history for file in log_type.files)
_MAIN_LOG_WEIGHT = 30  # A host has a few daemon logs, and may have hundreds of StarterLogs.


def allowances(sizes: Mapping[str, int], budget: float) -> dict[str, int]:
    """Shares the budget among the logs. What a small log does not need goes to the others."""
    weights = {log: 1 if log.startswith(_SHORT_HISTORY) else _MAIN_LOG_WEIGHT for log in sizes}
    remaining, shares = sum(weights.values()), {}
    for log in sorted(sizes, key=lambda log: sizes[log] / weights[log]):
        shares[log] = int(min(sizes[log], budget * weights[log] / remaining))
        budget -= shares[log]
        remaining -= weights[log]
    return shares
