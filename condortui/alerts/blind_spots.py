"""What we cannot see, as findings. To a reader who only hears of changes, silence would mean that all is well."""

from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

from condortui.model.advice import Advice, Command
from condortui.model.answer import Excerpt
from condortui.model.finding import Finding
from condortui.model.intake import ARRIVING
from condortui.model.logs.kinds import Severity
from condortui.pool.hosts.host import Host, HostStatus
from condortui.pool.pool import Pool
from condortui.views.freshness import stopped_hosts
from condortui.views.hosts import away_hosts, shown_hosts
from condortui.views.labels import PoolLabels
from condortui.views.unchecked import failed_checks

NOT_SEEN = "host-not-seen"
NOT_CHECKED = "host-not-checked"
BLIND_KINDS = (NOT_SEEN, NOT_CHECKED)


class BlindSpot(NamedTuple):
    finding: Finding
    may_pass: bool  # The host is still being read, or one slow answer may be all that is wrong.


def blind_spots(pool: Pool, now: float, over_ssh: bool, since: float) -> Iterator[BlindSpot]:
    """The same cases that make `snapshot --check` say UNKNOWN."""
    away, labels = away_hosts(pool), PoolLabels(pool)
    stopped = stopped_hosts(pool, since, now)
    for host in shown_hosts(pool):
        # Without its collector a big pool is one blind spot, not thousands. A host that it drops is a finding.
        if host.name in away or not host.is_followed:
            continue
        if host.status is not HostStatus.OK or host.name in stopped:
            name = labels.host(host.name)
            why = host.report.error or stopped.get(host.name) or f"it is still {host.report.link}"
            cause = f"Until {name} is read, new problems there may be missed, and its open ones are not resolved."
            finding = _finding(NOT_SEEN, host, f"Cannot see {name}: {why}", cause, why, now, over_ssh)
            yield BlindSpot(finding, may_pass=host.report.link in ARRIVING)
        elif failures := _failures(host):
            name = labels.host(host.name)
            cause = f"The logs of {name} are read, but a problem that only its answers show would be missed."
            finding = _finding(NOT_CHECKED, host, f"{name}: {failures[0]}", cause, "; ".join(failures), now, over_ssh)
            yield BlindSpot(finding, may_pass=True)


def _failures(host: Host) -> list[str]:
    failures = [failure.words for failure in failed_checks(host)]
    if host.report.incomplete:
        failures.append("could not list the pool's hosts")
    return failures


def _finding(kind: str, host: Host, summary: str, cause: str, why: str, now: float, over_ssh: bool) -> Finding:
    advice = Advice("Check that its logs are there, and that this user can read them.")
    if over_ssh:
        advice = Advice("Run ", Command("condortui", "doctor", host.name), " to see which step fails.")
    return Finding(
        id=f"f{crc32(ascii((kind, host.name)).encode()):08x}",
        kind=kind,
        severity=Severity.WARNING,
        confidence="seen",
        caused_by=None,
        active=True,
        count=1,
        first_seen=host.report.seen,
        last_seen=now,
        summary=summary,
        cause=cause,
        advice=advice,
        hosts=(host.name,),
        jobs=(),
        evidence=(),
        tally=summary,
        answers=(Excerpt(host.name, "condortui", now, why),),
    )
