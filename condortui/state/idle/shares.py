"""Each user's priority and each group's quota, as the negotiator last reckoned them."""

from condortui.model.condor.vitals import FairShare
from condortui.pool.pool import Pool
from condortui.state.daemons.vitals import latest_vitals


class Shares:
    def __init__(self, pool: Pool) -> None:
        answer = latest_vitals(pool)
        shares = answer.value.shares if answer and answer.value else ()
        self.all, self.are_known = shares, bool(shares)
        self._groups = {share.name.lower(): share for share in shares if share.is_group}
        self._users: dict[str, list[FairShare]] = {}
        for share in shares:
            if not share.is_group:
                self._users.setdefault(share.user, []).append(share)

    @property
    def groups(self) -> list[FairShare]:
        """Without the one that the negotiator keeps for users who have none."""
        return [share for name, share in self._groups.items() if name != "<none>"]

    def of_group(self, name: str | None) -> FairShare | None:
        return self._groups.get((name or "").lower())

    def of_user(self, user: str | None) -> FairShare | None:
        """A user who works for several groups has an account in each. This is the one that uses the most."""
        return max(self._users.get(user or "", ()), key=lambda share: share.cores_used or 0, default=None)

    def of_submitter(self, user: str | None, group: str | None) -> FairShare | None:
        accounts = self._users.get(user or "", ())
        return next((one for one in accounts if (one.group or "").lower() == (group or "").lower()), None)
