"""The policy expression that HTCondor gives as its reason for removing, requeueing or releasing a job."""

import re
from typing import NamedTuple

_FIRED = re.compile(
    r"The (?P<whose>job attribute|system macro) (?P<name>\w+) expression '(?P<expression>.*)' evaluated to", re.DOTALL
)
_SUBMIT_COMMANDS = {
    "OnExitHold": "on_exit_hold",
    "PeriodicHold": "periodic_hold",
    "OnExitRemove": "on_exit_remove",
    "PeriodicRelease": "periodic_release",
    "PeriodicVacate": "periodic_vacate",
    "PeriodicRemove": "periodic_remove",
}


class Policy(NamedTuple):
    name: str  # A job attribute, or a knob of the access point.
    expression: str
    is_the_sites: bool

    @property
    def written_as(self) -> str:
        """Its name in the file that sets it."""
        return _SUBMIT_COMMANDS.get(self.name, self.name)


def policy_in(reason: str | None) -> Policy | None:
    fired = _FIRED.match(reason or "")
    if fired is None:
        return None
    return Policy(fired["name"], fired["expression"], is_the_sites=fired["whose"] == "system macro")
