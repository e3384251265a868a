"""Joins the accounts of one job into its runs. A pure function of the accounts and the clocks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import inf
from operator import attrgetter

from condortui.model.condor.slot_name import may_be_one_slot, startd_of, without_startd
from condortui.model.jobs.job import Account, Ending, Run
from condortui.model.logs.address import is_ip
from condortui.model.logs.event import Event, Log
from condortui.model.logs.kinds import Kind, Severity, Trait
from condortui.model.logs.log_type import FoldName, Role
from condortui.model.logs.registry import LOG_TYPES
from condortui.model.moments import ONE_MOMENT, ONE_RUN
from condortui.pool.jobs.outcome import Seen, exit_of, outcome, was_refused

_RUN_FOLDS = (FoldName.SCHEDD, FoldName.SHADOW, FoldName.EVENT_LOG, FoldName.STARTD, FoldName.STARTER)
LANES = {log_type.daemon: _RUN_FOLDS.index(log_type.fold) for log_type in LOG_TYPES if log_type.fold in _RUN_FOLDS}
"""The order of a run's accounts: the submit side first."""

EXECUTE_SIDE = tuple(log_type.daemon for log_type in LOG_TYPES if log_type.role is Role.EXECUTE_HOST)

_LOOK_AHEAD = 8  # How many runs an account is tried against.
_START, _RESUMES = attrgetter("start"), attrgetter("resumes")
_ASIDES = Kind.having(Trait.ASIDE)
_INFO = Severity.INFO  # Every event is compared with this, and an enum's members are slow to look up.


@dataclass(slots=True)
class _Draft:
    """A run that is still collecting its accounts."""

    start: float
    end: float  # Infinity if its first account has no end.
    host: str | None
    pid: str | None
    accounts: list[Account]
    first_end: Event | None  # The line that gives `end`.


@dataclass(slots=True)
class Joiner:
    time: Callable[[Event], float]
    host_of: Callable[[Account], str | None]
    clock_may_have_jumped: Callable[[float, Event], bool]  # Between an instant and a line.

    def runs(self, accounts: list[Account]) -> list[Run]:
        by_log: dict[Log, list[Account]] = {}
        parallel = False
        for account in accounts:
            by_log.setdefault(account.log, []).append(account)
            if account.parallel:
                parallel = True
        drafts: list[_Draft] = []
        for log in sorted(by_log, key=_lane):
            self._merge(drafts, by_log[log], parallel)
        if len(drafts) > 1 and any(map(_RESUMES, accounts)):
            drafts = _resumed(drafts)
        return [self._run(draft, parallel, superseded=draft is not drafts[-1]) for draft in drafts]

    def _merge(self, drafts: list[_Draft], accounts: list[Account], parallel: bool) -> None:
        """Gives each of one log's accounts to the earliest run that fits it, or else makes it a new run."""
        if len(accounts) > 1:
            accounts.sort(key=lambda account: account.events[0].seq)
        if not (drafts or parallel):
            drafts += sorted(map(self._draft, accounts), key=_START)
            return
        new: list[_Draft] = []
        count = len(drafts)
        first = 0  # Both lists are in time order, so no later account can belong to a draft before this one.
        for account in accounts:
            start, host = self.time(account.events[0]), self.host_of(account)
            while first < count and _over_by(drafts, first) + ONE_RUN < start:
                first += 1
            for index, draft in enumerate(drafts[first : first + _LOOK_AHEAD], first):
                earliest = draft.start - ONE_RUN
                overlaps = earliest <= start or earliest <= self._end(account)
                if overlaps and _fits(draft, account, host, parallel):
                    draft.accounts.append(account)
                    draft.host = draft.host or host
                    draft.pid = draft.pid or account.pid
                    # One log has one account of a run, except that a parallel run has one for each node.
                    first = index if parallel else index + 1
                    break
            else:
                if parallel and new and _is_another_node(new[-1], account, start):
                    new[-1].accounts.append(account)
                else:
                    new.append(self._draft(account))
        if new:
            drafts += new
            drafts.sort(key=_START)

    def _draft(self, account: Account) -> _Draft:
        start = self.time(account.events[0])
        end = start if account.end is account.events[0] else self._end(account)
        return _Draft(start, end, self.host_of(account), account.pid, [account], account.end)

    def _end(self, account: Account) -> float:
        return self.time(account.end) if account.end else inf

    def _run(self, draft: _Draft, parallel: bool, superseded: bool) -> Run:
        """`superseded` says that a later run has begun, so this one is over whatever its logs say."""
        accounts = draft.accounts
        # A job runs until the submit side says otherwise, unless that side's logs were not read.
        execute_side_ends_it = superseded or accounts[0].log.daemon in EXECUTE_SIDE
        seen: Seen = {}
        troubled = False
        host, slot = draft.host, None
        last_line: Event | None = None
        # The submit side is read last, so it decides how the run ended. The startd decides where it was.
        for account in reversed(accounts):
            for event in account.events:
                seen[event.kind] = event
                if event.message.severity is not _INFO and event.kind not in _ASIDES:
                    troubled = True
            daemon = account.log.daemon
            if daemon == "startd":
                host = self.host_of(account) or host
                slot = account.slot
            slot = slot or account.slot
            if account.end and (execute_side_ends_it or daemon not in EXECUTE_SIDE):
                last_line = account.end

        end, ending, words = None, None, None
        if last_line:
            end = max(draft.start, draft.end if last_line is draft.first_end else self.time(last_line))
            ending, words = outcome(seen, troubled)
        elif superseded:
            ending, words = Ending.UNKNOWN, "no end was recorded"
        began = not was_refused(seen)
        troubled = troubled or ending is Ending.FAILED
        nodes = self._nodes(accounts) if parallel else ()
        kinds = _shared(tuple(seen))
        is_unsure = last_line is not None and self.clock_may_have_jumped(draft.start, last_line)
        exited = exit_of(seen, ending)
        return Run(
            host, slot, draft.start, end, ending, words, began, troubled, accounts, nodes, kinds, is_unsure, exited
        )

    def _nodes(self, accounts: list[Account]) -> tuple[tuple[str | None, str | None], ...]:
        places = {
            (self.host_of(account) or "", account.slot)
            for account in accounts
            if account.log.daemon in EXECUTE_SIDE and account.slot
        }
        # A starter leaves out its startd's name, so it gives the same slot under a shorter one.
        shortened = {(host, without_startd(slot)) for host, slot in places if startd_of(slot)}
        of_startds = {(self.host_of(one) or "", one.slot) for one in accounts if one.log.daemon == "startd"}
        return tuple((host or None, slot) for host, slot in sorted(places - (shortened - of_startds)))


@lru_cache(65536)
def _lane(log: Log) -> tuple[int, str, str]:
    return LANES[log.daemon], log.host, log.file


@lru_cache(4096)
def _shared(kinds: tuple[Kind, ...]) -> frozenset[Kind]:
    """Most runs have the same kinds of event as many others, and a set of their own would double their size."""
    return frozenset(kinds)


def _over_by(drafts: list[_Draft], index: int) -> float:
    """When a run stops taking accounts. One with no end stops just before the next run begins."""
    end = drafts[index].end
    if end == inf and index + 1 < len(drafts):
        return drafts[index + 1].start - 2 * ONE_RUN
    return end


def _is_another_node(draft: _Draft, account: Account, start: float) -> bool:
    if account.log.daemon != "startd" or start > draft.end:
        return False
    return all(other.slot != account.slot for other in draft.accounts)


def _fits(draft: _Draft, account: Account, host: str | None, parallel: bool) -> bool:
    """Whether an account that overlaps a run in time can be of that run."""
    if account.pid and draft.pid:
        return account.pid == draft.pid
    if account.log.daemon in EXECUTE_SIDE:
        for other in draft.accounts:
            if _rules_out(other, account, parallel):
                return False
    return parallel or _may_be_one_host(host, draft.host)


def _rules_out(other: Account, account: Account, parallel: bool) -> bool:
    """Whether a run that has `other` cannot also have `account`, which is from the execute side."""
    if other.log.daemon == "shadow":
        return other.refused  # A run that the slot refused never reached the execute side.
    if other.log.daemon not in EXECUTE_SIDE:
        return False
    may_share_a_slot = not other.slot or not account.slot or may_be_one_slot(other.slot, account.slot)
    if parallel:
        # A parallel run has many slots, but each log tells of each slot once.
        return other.log is account.log and may_share_a_slot
    # Any other run has one startd and one starter, on one slot.
    return other.log.daemon == account.log.daemon or not may_share_a_slot


def _may_be_one_host(one: str | None, other: str | None) -> bool:
    """Two names or two IPs can be compared. A name and an IP cannot."""
    if one == other or not one or not other:
        return True
    return is_ip(one) != is_ip(other)


def _resumed(drafts: list[_Draft]) -> list[_Draft]:
    """A restarted schedd starts a new shadow to reconnect to a run. This joins that shadow's draft to the run."""
    kept = drafts[:1]
    for draft in drafts[1:]:
        shadow = next((account for account in draft.accounts if account.log.daemon == "shadow"), None)
        # The shadow knows best, unless its first lines have rotated away.
        if shadow and not shadow.resumes and shadow.events[0].stamp - draft.accounts[0].events[0].stamp > ONE_MOMENT:
            shadow = None
        if (shadow or draft.accounts[0]).resumes:
            earlier = [_unended(account) for account in kept[-1].accounts]
            kept[-1].accounts = sorted(earlier + draft.accounts, key=lambda account: LANES[account.log.daemon])
        else:
            kept.append(draft)
    return kept


def _unended(account: Account) -> Account:
    """A copy of the account without the first shadow's exit, because that did not end the run."""
    if account.log.daemon not in ("schedd", "shadow") or account.end is None:
        return account
    copy = Account(account.log, account.schedd, account.number)
    copy.target, copy.slot, copy.owner = account.target, account.slot, account.owner
    before_the_end = account.events[: account.events.index(account.end)]
    copy.events = before_the_end or account.events[:1]  # An account is never empty.
    return copy
