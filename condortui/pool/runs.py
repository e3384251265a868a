"""Joins the accounts of one job into its runs. A pure function of the accounts and the clocks."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from condortui.model.address import is_ip
from condortui.model.event import EVENT_LOG, Event, Log
from condortui.model.job import Account, Ending, Run
from condortui.model.kinds import Kind, Severity
from condortui.pool.outcome import outcome

LANES = {"schedd": 0, "shadow": 1, EVENT_LOG: 2, "startd": 3, "starter": 4}
EXECUTE_SIDE = ("startd", "starter")
_SLACK = 3.0
_INFO = Severity.INFO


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
        for account in accounts:
            by_log.setdefault(account.log, []).append(account)
        parallel = any(account.parallel for account in accounts)
        drafts: list[_Draft] = []
        for log in sorted(by_log, key=_lane):
            self._merge(drafts, by_log[log], parallel)
        drafts = _resumed(drafts) if len(drafts) > 1 else drafts
        return [self._run(draft, parallel, draft is not drafts[-1]) for draft in drafts]

    def _merge(self, drafts: list[_Draft], accounts: list[Account], parallel: bool) -> None:
        """Gives each of one log's accounts to the earliest run that fits it. Both lists are in time order."""
        time, first = self.time, 0
        new: list[_Draft] = []
        if len(accounts) > 1:
            accounts.sort(key=lambda account: account.events[0].seq)
        for account in accounts:
            start, end = time(account.events[0]), time(account.end) if account.end else inf
            host = self.host_of(account)
            while first < len(drafts) and _over_by(drafts, first) + _SLACK < start:
                first += 1
            for index in range(first, min(first + 8, len(drafts))):
                draft = drafts[index]
                if draft.start - _SLACK <= end and _fits(draft, account, host, parallel):
                    draft.accounts.append(account)
                    draft.host, draft.pid = draft.host or host, draft.pid or account.pid
                    if draft.end == inf and len(draft.accounts) > 1 and draft.accounts[0].log.daemon in EXECUTE_SIDE:
                        draft.end = end
                    first = index if parallel else index + 1
                    break
            else:
                if (
                    parallel
                    and new
                    and account.log.daemon == "startd"
                    and start <= new[-1].end
                    and account.slot not in (other.slot for other in new[-1].accounts)
                ):
                    new[-1].accounts.append(account)
                else:
                    new.append(_Draft(start, end, host, account.pid, [account]))
        if new:
            drafts += new
            drafts.sort(key=lambda draft: draft.start)

    def _run(self, draft: _Draft, parallel: bool, superseded: bool) -> Run:
        accounts = draft.accounts
        seen: dict[Kind, Event] = {}
        troubled, host, slot = False, draft.host, None
        for account in reversed(accounts):
            for event in account.events:
                seen[event.kind] = event
                troubled = troubled or event.message.severity is not _INFO
            if account.log.daemon == "startd":
                host, slot = self.host_of(account) or host, account.slot
            slot = slot or account.slot
        submit_side = accounts[0].log.daemon not in EXECUTE_SIDE
        end = None
        for account in accounts:
            if account.end and (superseded or not submit_side or account.log.daemon not in EXECUTE_SIDE):
                end = self.time(account.end)
                break
        ending, words = None, None
        if end is not None:
            ending, words = outcome(seen, troubled)
        elif superseded:
            ending, words = Ending.UNKNOWN, "no end was recorded"
        exited = seen.get(Kind.SHADOW_EXITED)
        refused = Kind.ACTIVATION_FAILED in seen or (exited is not None and exited.fields["shadow_status"] == "108")
        nodes = self._nodes(accounts) if parallel else ()
        end = end if end is None else max(end, draft.start)
        troubled = troubled or ending is Ending.FAILED
        return Run(host, slot, draft.start, end, ending, words, not refused, troubled, accounts, nodes)

    def _nodes(self, accounts: list[Account]) -> tuple[tuple[str | None, str | None], ...]:
        places = {(self.host_of(a) or "", a.slot or "") for a in accounts if a.log.daemon in EXECUTE_SIDE and a.slot}
        return tuple((host or None, slot) for host, slot in sorted(places))


def _lane(log: Log) -> tuple[int, str, str]:
    return LANES[log.daemon], log.host, log.file


def _over_by(drafts: list[_Draft], index: int) -> float:
    """A run with no end is over, for joining, once the next has begun."""
    end = drafts[index].end
    return drafts[index + 1].start - 2 * _SLACK if end == inf and index + 1 < len(drafts) else end


def _fits(draft: _Draft, account: Account, host: str | None, parallel: bool) -> bool:
    if account.pid and draft.pid:
        return account.pid == draft.pid
    if account.log.daemon in EXECUTE_SIDE:
        for other in draft.accounts:
            if other.log.daemon == "shadow" and any(e.kind is Kind.ACTIVATION_FAILED for e in other.events[:3]):
                return False
            same_slot = other.slot == account.slot or not other.slot or not account.slot
            if other.log.daemon == account.log.daemon and (not parallel or (other.log is account.log and same_slot)):
                return False
            if other.log.daemon == "startd" and not same_slot and not parallel:
                return False
    return parallel or not host or not draft.host or host == draft.host or is_ip(host) != is_ip(draft.host)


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
