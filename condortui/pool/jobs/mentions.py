"""Which host an account means.

Each log calls a job's schedd something of its own: a name, an IP, or nothing. That is the account's "mention" of the
schedd, and accounts are filed by job number and mention.
"""

from collections import defaultdict
from collections.abc import Mapping

from condortui.model.condor.ce import is_ce
from condortui.model.jobs.job import Account
from condortui.model.logs.address import is_ip
from condortui.pool.hosts.host import Host
from condortui.pool.jobs.runs import EXECUTE_SIDE
from condortui.pool.ledger import Ledger

Schedds = dict[str | None, str | None]
"""From each mention of a schedd to the schedd's name in the job's id."""

_Filed = dict[str | None, list[Account]]
"""The accounts of one job number, by their mention of the schedd."""


class Mentions:
    def __init__(self, ledger: Ledger, hosts: Mapping[str, Host]) -> None:
        self._ledger, self._hosts = ledger, hosts

    def host_of(self, account: Account) -> str | None:
        """Where the account says that the job ran."""
        if account.log.daemon in EXECUTE_SIDE:
            return account.log.host if self._hosts[account.log.host].report.named else None
        return self.resolve(account.target)

    def schedds_for(self, number: str) -> Schedds:
        """Two schedds may use one number, and one schedd may go by several names."""
        filed = {mention: accounts for mention, accounts in self._ledger.accounts.get(number, {}).items() if accounts}
        names = {mention: self.resolve(mention) for mention in filed}
        known = {name for name in names.values() if name}
        watched = {name for name in known if name in self._hosts}
        unwatched = known - watched
        if len(watched) == 1 and len(unwatched) == 1:
            (host,), (other,) = watched, unwatched
            if self._is_same(host, other, filed, names):
                best = host if self._hosts[host].report.named or is_ip(other) else other
                return dict.fromkeys(names, self.shown(best))
        if None in names:
            names[None] = known.pop() if len(known) == 1 else self._nearest(filed, names)
        return {mention: self.shown(name) for mention, name in names.items()}

    def _is_same(self, host: str, other: str, filed: _Filed, names: Schedds) -> bool:
        """Whether a schedd that the directory cannot place is this watched host after all."""
        if is_ce(host):  # A job that other hosts log is in the queue beside the CE's.
            return all(account.log.host == host for accounts in filed.values() for account in accounts)
        if not self._hosts[host].report.named or not self._ledger.directory.names_of(host):
            return True  # Nothing is known of the host's own names that could say otherwise.
        if not is_ip(other):
            return False
        ran_on: defaultdict[str | None, set[str | None]] = defaultdict(set)
        for mention, accounts in filed.items():
            ran_on[names[mention]].update(self.host_of(account) for account in accounts if account.is_run)
        return any(place is not None for place in ran_on[host] & ran_on[other])

    def _nearest(self, filed: _Filed, names: Schedds) -> str | None:
        """For an account that lost its first lines: the schedd whose job of this number was on the same host."""
        places = {self.host_of(account) for account in filed[None]} - {None}
        schedds = {
            names[mention]
            for mention, accounts in filed.items()
            if mention and any(self.host_of(account) in places for account in accounts)
        }
        return schedds.pop() if len(schedds) == 1 else None

    def resolve(self, name: str | None) -> str | None:
        return self._ledger.directory.resolve(name) if name else name

    def shown(self, name: str | None) -> str | None:
        """The name of a file or folder that stands in for a host is left out of a job's id."""
        if name and name in self._hosts and not self._hosts[name].report.named:
            return None
        return name
