"""What can cause what. Nothing else decides it: the order in which the rules run follows from this table.

A row says that a finding of any of its `causes` can explain one of any of its `effects`, where the two are tied by the
row's topic: the cause's rule `explains` it, and the effect's rule `asks` about it, at about the same time. An effect
asks about its most telling topic first. If two causes fit, the one that began last wins, and then the less deep one.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from condortui.diagnose.link import topics

ANY = "*"
"""Every kind that would make no cycle."""


class Causes(NamedTuple):
    via: type
    causes: str  # Kinds, with spaces between them.
    effects: str


IN_ONE_RUN = """
    daemon-error disk-full fd-exhaustion name-resolution out-of-memory daemon-crash permission-denied starter-crash
    exec-failed preemption lease-expired transfer-failed shadow-exception job-disconnected claim-failed
    duplicate-execution host-fails-jobs policy-loop job-held policy-removed black-hole restart-loop batch-fails
    dag-failed unfamiliar-error
"""
"""From the deepest cause to the outcome. Of those that strike one run, each hangs beneath the one before it."""

_DAEMON_ENDS = "daemon-stopped daemon-error fd-exhaustion daemon-hung daemon-crash"
_HOST_FAILS = f"disk-full {_DAEMON_ENDS} host-rebooted daemon-down"
_JOB_WAITS = "job-not-started no-match job-waiting"
_JOB_CANNOT_START = "claim-failed policy-loop grid-resource-down restart-loop"
_RUN_IS_HELD = "out-of-memory exec-failed transfer-failed"

# fmt: off
CAUSES = (
    # Daemons
    Causes(topics.Misconfigured, "config-error",
         "daemon-stopped daemon-crash daemon-down collector-unreachable no-negotiator exec-failed config-not-applied"),
    Causes(topics.Starved, "daemon-error slots-missing disk-full fd-exhaustion", "daemon-crash daemon-down"),
    Causes(topics.CannotLog, "disk-full fd-exhaustion", "daemon-crash"),
    Causes(topics.Killed, "out-of-memory daemon-hung", "daemon-crash starter-crash shadow-exception"),
    Causes(topics.SameLine, "disk-full fd-exhaustion name-resolution", "daemon-crash exec-failed transfer-failed"),
    Causes(topics.DaemonDown, f"{_DAEMON_ENDS} host-rebooted daemon-down",
         "collector-unreachable no-negotiator connect-failed host-missing daemon-struggles command-failed"),
    Causes(topics.Misconfigured, "config-error", "command-failed"),
    Causes(topics.HostDown, "daemon-stopped", "daemon-error"),
    Causes(topics.HostDown, f"disk-full {_DAEMON_ENDS}", "host-rebooted"),
    Causes(topics.HostDown, _HOST_FAILS,
         "authentication-failed lease-expired transfer-failed shadow-exception job-disconnected connect-failed"),
    Causes(topics.HostDown, _HOST_FAILS, "host-missing daemon-struggles config-not-applied"),
    Causes(topics.HostDown, f"{_HOST_FAILS} host-missing", f"claim-failed {_JOB_WAITS}"),

    # The network
    Causes(topics.Refused, "permission-denied", "authentication-failed collector-unreachable claim-failed"),
    Causes(topics.Refused, "permission-denied", "lease-expired transfer-failed shadow-exception job-disconnected"),
    Causes(topics.Refuses, "permission-denied", "claim-failed match-timeout"),
    Causes(topics.Unauthenticated, "authentication-failed", "collector-unreachable transfer-failed claim-failed"),
    Causes(topics.ShutOut, "daemon-error permission-denied authentication-failed",
         "collector-unreachable host-missing job-not-started"),
    Causes(topics.Isolated, "daemon-error fd-exhaustion name-resolution",
         "authentication-failed collector-unreachable connect-failed host-missing claim-failed"),
    Causes(topics.Unreachable, "collector-unreachable", "no-negotiator daemon-struggles"),
    Causes(topics.Unreachable, "collector-unreachable", "host-missing"),
    Causes(topics.Unreachable, "host-missing", "job-disconnected"),
    Causes(topics.Unreachable, "collector-unreachable host-missing job-disconnected", "connect-failed claim-failed"),
    Causes(topics.NoRoute, "connect-failed", "claim-failed match-timeout"),
    Causes(topics.CannotUpdate, "collector-unreachable", "host-missing job-not-started"),

    # Jobs that do not start
    Causes(topics.ClaimsFail, "claim-failed", "match-timeout job-not-started"),
    Causes(topics.JobWaits, _JOB_CANNOT_START, "job-not-started"),
    Causes(topics.JobWaits, f"{_JOB_CANNOT_START} job-not-started", "no-match unfamiliar-error"),
    Causes(topics.NoMatchmaking, "daemon-crash collector-unreachable no-negotiator", _JOB_WAITS),
    Causes(topics.StartsNoJobs, "daemon-error", "daemon-struggles"),
    Causes(topics.StartsNoJobs, "daemon-error daemon-struggles permission-denied", _JOB_WAITS),
    Causes(topics.TakesNoJobs, "start-refuses", "no-match claim-failed"),
    Causes(topics.TooFewSlots, "daemon-error slots-missing", "config-not-applied"),
    Causes(topics.TooFewSlots, "daemon-error slots-missing resources-lost", _JOB_WAITS),
    Causes(topics.LacksResource, "resources-lost cores-unusable", "no-match"),
    Causes(topics.AttributesMissing, "daemon-error", "start-refuses no-match"),
    Causes(topics.PoolIsShort, f"slots-missing {_HOST_FAILS} collector-unreachable host-missing", "no-match"),
    Causes(topics.RefusesSubmits, "daemon-error submits-refused", "dag-failed"),

    # Runs that fail
    Causes(topics.StarterDied, "starter-crash", "shadow-exception job-disconnected"),
    Causes(topics.JobStopped, _RUN_IS_HELD, "policy-loop"),
    Causes(topics.JobStopped, "out-of-memory job-held", "policy-removed"),
    Causes(topics.JobStopped, f"{_RUN_IS_HELD} policy-loop", "job-held"),
    Causes(topics.JobStopped, f"{_RUN_IS_HELD} policy-loop job-held", "dag-failed unfamiliar-error"),

    # Whatever else is wrong on the host
    Causes(topics.TroubleOn, "name-resolution daemon-error permission-denied authentication-failed", "job-not-routed"),
    Causes(topics.TroubleOn, ANY, "unfamiliar-error daemon-warning job-not-started"),
    Causes(topics.KnownFaultOn, "daemon-error", ANY),
)
# fmt: on


class CausalTable:
    """The table, spelt out for these kinds. It raises ValueError if it has a cycle."""

    def __init__(self, kinds: Collection[str]) -> None:
        self.in_one_run = IN_ONE_RUN.split()
        self._causes: defaultdict[tuple[str, type], list[str]] = defaultdict(list)
        self._effects: defaultdict[str, set[str]] = defaultdict(set)
        for cause, effect in pairwise(self.in_one_run):
            self._effects[cause].add(effect)
        for link in sorted(CAUSES, key=lambda link: ANY in link):
            self._add(link, sorted(kinds))
        self.order = self._causes_first(kinds)
        for causes in self._causes.values():
            causes[:] = [kind for kind in self.order if kind in causes]

    def causes_of(self, effect: str, via: type) -> list[str]:
        return self._causes.get((effect, via), [])

    def _add(self, link: Causes, kinds: list[str]) -> None:
        for effect in kinds if link.effects == ANY else link.effects.split():
            later = set(self._from(effect))
            for cause in kinds if link.causes == ANY else link.causes.split():
                if cause not in later:
                    self._causes[effect, link.via].append(cause)
                    self._effects[cause].add(effect)
                elif ANY not in link:
                    raise ValueError(f"{cause} cannot cause {effect}, because it can follow from it")

    def _from(self, kind: str) -> Iterator[str]:
        """The kind itself, and all that can follow from it."""
        seen, waiting = {kind}, [kind]
        while waiting:
            yield (one := waiting.pop())
            waiting += self._effects[one] - seen
            seen |= self._effects[one]

    def _causes_first(self, kinds: Collection[str]) -> list[str]:
        """More can follow from a cause than from any of its effects."""
        return sorted(kinds, key=lambda kind: (-len(set(self._from(kind))), kind))
