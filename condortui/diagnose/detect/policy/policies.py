"""Words about a policy expression: whose it is, and where to change it."""

import re
from collections.abc import Sequence

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.phrases import quoted
from condortui.diagnose.tell.remedies import RECONFIG
from condortui.diagnose.tell.who import ACCESS_POINT, Who
from condortui.model.advice import Advice
from condortui.model.condor.expressions import references_in
from condortui.model.finding import Scope
from condortui.model.jobs.job import Job
from condortui.model.jobs.policy import Policy
from condortui.model.words import listed
from condortui.pool.faults import shape

_LONGEST_EXPRESSION = 300
_MOST_VALUES = 4
_OWNER_AT_WORK = re.compile(r"KeyboardIdle|ConsoleIdle|LoadAvg|CpuIsBusy|CpuBusyTime", re.IGNORECASE)
_BESIDE_A_POLICY = ("_REASON", "_SUBCODE", "_NAMES")
_TEXT = re.compile(r'"(?P<text>[^"]{6,})"')


def makes_way_for_the_owner(knob: str, host: str | None, scene: Scene) -> bool | None:
    """Whether a startd's policy goes by the keyboard or the load. None if the config is not known."""
    config = scene.config(host)
    return _OWNER_AT_WORK.search(config.value(knob, "startd")) is not None if config else None


def site_policies(family: str, schedd: str | None, scene: Scene) -> list[Policy]:
    """Those that are set, such as SYSTEM_PERIODIC_HOLD and SYSTEM_PERIODIC_HOLD_Memory."""
    config = scene.config(schedd)
    return [
        Policy(setting.knob, setting.value, is_the_sites=True)
        for setting in (config.set_in_files() if config else ())
        if setting.knob.upper().startswith(family) and not setting.knob.upper().endswith(_BESIDE_A_POLICY)
    ]


def site_policy_that_says(reason: str, family: str, schedd: str | None, scene: Scene) -> Policy | None:
    """A site may put its own words in place of the reason that names the policy."""
    config = scene.config(schedd)
    for policy in site_policies(family, schedd, scene):
        knobs = (f"{policy.name}_REASON", f"{family}_REASON{policy.name[len(family) :]}")
        texts = (found["text"] for knob in knobs for found in _TEXT.finditer(config.value(knob) if config else ""))
        if any(text.strip() in reason for text in texts):
            return policy
    return None


def scope_of(policy: Policy) -> Scope:
    return Scope.POOL if policy.is_the_sites else Scope.JOB


def named(policy: Policy, who: Who) -> str:
    """As in "SYSTEM_PERIODIC_REMOVE on ap1", or "its own periodic_remove"."""
    if policy.is_the_sites:
        return f"{policy.name} on {who.access_points}"
    return f"{who.by_jobs('its', 'their')} own {policy.written_as}"


def knobs_of(policy: Policy) -> tuple[str, ...]:
    return (policy.name,) if policy.is_the_sites else ()


def subject_of(policy: Policy) -> tuple[str, str]:
    """For an identity. A limit that differs from job to job, or that someone adjusts, makes no other policy."""
    return policy.name, shape(policy.expression)


def expression_of(policies: Sequence[Policy]) -> str:
    """They have one subject. The latest is quoted."""
    policy = policies[-1]
    whose = "site's" if policy.is_the_sites else "job's"
    example = ", for example" if any(other != policy for other in policies) else ""
    return f"The {whose} {policy.name} expression is{example}: {quoted(policy.expression, _LONGEST_EXPRESSION)}"


def values_in(policy: Policy, job: Job | None, scene: Scene) -> str:
    """A sentence with what the expression went by. Each size has its unit, because they are often mixed up."""
    if job is None or job.id is None or job.listing is None:
        return ""
    ad = job.listing.ad
    known = {
        "exitcode": (ad.exit_code, ""),
        "exitsignal": (ad.exit_signal, ""),
        "numjobstarts": (ad.starts, ""),
        "memoryusage": (ad.memory_usage_mb, " (in MB)"),
        "requestmemory": (ad.request_memory_mb, " (in MB)"),
        "residentsetsize": (ad.resident_set_kb, " (in KB)"),
        "diskusage": (ad.disk_usage_kb, " (in KB)"),
        "requestdisk": (ad.request_disk_kb, " (in KB)"),
    }
    named = ((name, *known.get(name.lower(), (None, ""))) for _, name in references_in(policy.expression))
    values = [f"{name} is {value}{unit}" for name, value, unit in named if value is not None]
    return f"For job {scene.pool.names.job(job.id)}, {listed(values, _MOST_VALUES)}." if values else ""


def how_to_change(policy: Policy, schedd: str | None, scene: Scene) -> Advice:
    if not policy.is_the_sites:
        return Advice(f"If that is not meant, change {policy.written_as} in the submit file, and submit again.")
    return Advice(
        f"If that is not meant, change {policy.name} on {scene.name(schedd, ACCESS_POINT)} and run ",
        RECONFIG,
        " there. ",
        where_set(policy.name, schedd, scene, "schedd"),
    )
