"""Joins the accounts of one job into its runs. A pure function of the accounts and the clocks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import inf
from operator import attrgetter

from condortui.model.address import is_ip
from condortui.model.event import EVENT_LOG, Event, Log
from condortui.model.job import Account, Ending, Run
from condortui.model.kinds import Kind, Severity
from condortui.pool.outcome import outcome

LANES = {"schedd": 0, "shadow": 1, EVENT_LOG: 2, "startd": 3, "starter": 4}
EXECUTE_SIDE = ("startd", "starter")

_SLACK = 3.0
_LOOK_AHEAD = 8
_START = attrgetter("start")


@dataclass(slots=True)
class _Draft:
    start: float
    end: float
    host: str | None
    pid: str | None
    accounts: list[Account]


@dataclass(slots=True)
class Joiner:
    time: Callable[[Event], float]
    host_of: Callable[[Account], str | None]

    def runs(self, accounts: list[Account]) -> list[Run]:
        by_log: dict[Log, list[Account]] = {}
        parallel = False
        for account in accounts:
            by_log.setdefault(account.log, []).append(account)
            parallel |= account.parallel
        drafts: list[_Draft] = []
        for log in sorted(by_log, key=_lane):
            self._merge(drafts, by_log[log], parallel)
        drafts = _resumed(drafts) if len(drafts) > 1 else drafts
        return [self._run(draft, parallel, draft is not drafts[-1]) for draft in drafts]

    def _merge(self, drafts: list[_Draft], accounts: list[Account], parallel: bool) -> None:
        """Gives each of one log's accounts to the earliest run that fits it. Both lists are in time order."""
        time, first, count = self.time, 0, len(drafts)
        new: list[_Draft] = []
        if len(accounts) > 1:
            accounts.sort(key=lambda account: account.events[0].seq)
        for account in accounts:
            start, host = time(account.events[0]), self.host_of(account)
            while (
                first < count
                and (drafts[first].end if first + 1 == count else _over_by(drafts, first)) + _SLACK < start
            ):
                first += 1
            for index in range(first, count if count < first + _LOOK_AHEAD else first + _LOOK_AHEAD):
                draft = drafts[index]
                earliest = draft.start - _SLACK
                if (earliest <= start or earliest <= self._end(account)) and _fits(draft, account, host, parallel):
                    draft.accounts.append(account)
                    draft.host, draft.pid = draft.host or host, draft.pid or account.pid
                    first = index if parallel else index + 1
                    break
            else:
                if parallel and new and _is_another_node(new[-1], account, start):
                    new[-1].accounts.append(account)
                else:
                    new.append(_Draft(start, self._end(account), host, account.pid, [account]))
        if new:
            drafts += new
            drafts.sort(key=_START)

    def _end(self, account: Account) -> float:
        return self.time(account.end) if account.end else inf

    def _run(self, draft: _Draft, parallel: bool, superseded: bool) -> Run:
        accounts = draft.accounts
        # The submit side has the last word on how a run ended, and the startd on where it was.
        seen: dict[Kind, Event] = {}
        troubled, host, slot, ended, info = False, draft.host, None, None, Severity.INFO
        execute_side_counts = superseded or accounts[0].log.daemon in EXECUTE_SIDE
        for account in reversed(accounts):
            for event in account.events:
                seen[event.kind] = event
                if event.message.severity is not info:
                    troubled = True
            daemon = account.log.daemon
            if daemon == "startd":
                host, slot = self.host_of(account) or host, account.slot
            slot = slot or account.slot
            if account.end and (execute_side_counts or daemon not in EXECUTE_SIDE):
                ended = account.end
        end = max(self.time(ended), draft.start) if ended else None
        ending, words = (
            outcome(seen, troubled)
            if ended
            else (Ending.UNKNOWN, "no end was recorded")
            if superseded
            else (None, None)
        )
        refused = Kind.ACTIVATION_FAILED in seen or (
            Kind.SHADOW_EXITED in seen and seen[Kind.SHADOW_EXITED].fields["shadow_status"] == "108"
        )
        nodes = self._nodes(accounts) if parallel else ()
        return Run(
            host,
            slot,
            draft.start,
            end,
            ending,
            words,
            not refused,
            troubled or ending is Ending.FAILED,
            accounts,
            nodes,
        )

    def _nodes(self, accounts: list[Account]) -> tuple[tuple[str | None, str | None], ...]:
        places = {(self.host_of(a) or "", a.slot or "") for a in accounts if a.log.daemon in EXECUTE_SIDE and a.slot}
        return tuple((host or None, slot) for host, slot in sorted(places))


@lru_cache(65536)
def _lane(log: Log) -> tuple[int, str, str]:
    return LANES[log.daemon], log.host, log.file


def _over_by(drafts: list[_Draft], index: int) -> float:
    """A run with no end is over, for joining, once the next has begun."""
    end = drafts[index].end
    return drafts[index + 1].start - 2 * _SLACK if end == inf else end


def _is_another_node(draft: _Draft, account: Account, start: float) -> bool:
    return account.log.daemon == "startd" and start <= draft.end and all(a.slot != account.slot for a in draft.accounts)


def _fits(draft: _Draft, account: Account, host: str | None, parallel: bool) -> bool:
    if account.pid and draft.pid:
        return account.pid == draft.pid
    daemon = account.log.daemon
    for other in draft.accounts if daemon in EXECUTE_SIDE else ():
        theirs = other.log.daemon
        if theirs == "shadow" and other.refused:
            return False
        if theirs in EXECUTE_SIDE:
            same_slot = other.slot == account.slot or not other.slot or not account.slot
            if (other.log is account.log and same_slot) if parallel else (theirs == daemon or not same_slot):
                return False
    return parallel or host == draft.host or not host or not draft.host or is_ip(host) != is_ip(draft.host)


def _resumed(drafts: list[_Draft]) -> list[_Draft]:
    """A shadow that a restarted schedd sent to reconnect carries on the run before it."""
    kept = drafts[:1]
    for draft in drafts[1:]:
        shadows = [account for account in draft.accounts if account.log.daemon == "shadow"]
        if (shadows[0] if shadows else draft.accounts[0]).resumes:
            earlier = [_unended(account) for account in kept[-1].accounts]
            kept[-1].accounts = sorted(earlier + draft.accounts, key=lambda account: LANES[account.log.daemon])
        else:
            kept.append(draft)
    return kept


def _unended(account: Account) -> Account:
    """The first shadow's exit did not end the run."""
    if account.log.daemon not in ("schedd", "shadow") or account.end is None:
        return account
    copy = Account(account.log, account.schedd, account.number)
    copy.target, copy.slot, copy.owner = account.target, account.slot, account.owner
    copy.events = account.events[: account.events.index(account.end)] or account.events[:1]
    return copy
