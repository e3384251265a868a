"""Words about a policy expression: whose it is, and where to change it."""

from condortui.diagnose.knobs import where_set
from condortui.diagnose.phrases import quoted
from condortui.diagnose.remedies import RECONFIG
from condortui.diagnose.scene import Scene
from condortui.diagnose.who import ACCESS_POINT, Who
from condortui.model.advice import Advice
from condortui.model.finding import Scope
from condortui.model.policy import Policy

_LONGEST_EXPRESSION = 300


def scope_of(policy: Policy) -> Scope:
    return Scope.POOL if policy.is_the_sites else Scope.JOB


def named(policy: Policy, who: Who) -> str:
    """As in "SYSTEM_PERIODIC_REMOVE on ap1", or "its own periodic_remove"."""
    if policy.is_the_sites:
        return f"{policy.name} on {who.access_points}"
    return f"{who.by_jobs('its', 'their')} own {policy.written_as}"


def expression_of(policy: Policy) -> str:
    whose = "site's" if policy.is_the_sites else "job's"
    return f"The {whose} {policy.name} expression is: {quoted(policy.expression, _LONGEST_EXPRESSION)}"


def how_to_change(policy: Policy, schedd: str | None, scene: Scene) -> Advice:
    if not policy.is_the_sites:
        return Advice(f"If that is not meant, change {policy.written_as} in the submit file, and submit again.")
    return Advice(
        f"If that is not meant, change {policy.name} on {scene.name(schedd, ACCESS_POINT)} and run ",
        RECONFIG,
        " there. ",
        where_set(policy.name, schedd, scene, "schedd"),
    )
