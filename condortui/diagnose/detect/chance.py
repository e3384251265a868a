"""Tells a real difference between two groups of jobs from bad luck."""

from math import exp, lgamma


def chance_of_so_many(failed_here: int, ran_here: int, failed_elsewhere: int, ran_elsewhere: int) -> float:
    """Fisher's exact test, one-sided: how often at least so many failures fall here if the place does not matter."""
    failed = failed_here + failed_elsewhere
    all_ways = _log_of_ways(ran_here + ran_elsewhere, failed)
    return sum(
        exp(_log_of_ways(ran_here, here) + _log_of_ways(ran_elsewhere, failed - here) - all_ways)
        for here in range(failed_here, min(failed, ran_here) + 1)
    )


def _log_of_ways(among: int, chosen: int) -> float:
    """`math.comb` is exact, but too slow for a cluster of many thousand jobs."""
    return lgamma(among + 1) - lgamma(chosen + 1) - lgamma(among - chosen + 1)
