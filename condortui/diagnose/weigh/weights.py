"""The harm, scope, severity and rank of each finding. Where no schedd has listed its queue, the lines decide."""

from collections.abc import Generator
from typing import NamedTuple

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Vagueness
from condortui.diagnose.link.groups import Group
from condortui.diagnose.weigh.harm import Losses, losses_of
from condortui.diagnose.weigh.passing import is_passing
from condortui.diagnose.weigh.scope import scope_of
from condortui.diagnose.weigh.standing import active_groups, stands
from condortui.model.finding import UNKNOWN_HARM, Finding, Harm, Scope
from condortui.model.logs.kinds import Severity

_MUCH = 0.1  # Of the pool's cores.
_MANY_JOBS = 10


class Weight(NamedTuple):
    is_active: bool
    scope: Scope
    severity: Severity
    harm: Harm = UNKNOWN_HARM


Weights = dict[Group, Weight]


def weights_of(root: Group, scene: Scene, scope: Scope | None = None) -> Generator[None, None, Weights]:
    """For the root and all beneath it. Give the scope where a knob has shown whose fault it is."""
    active, tree = (yield from active_groups(root, scene)), [root, *root.descendants()]
    excused = {one for group in tree if group.is_planned for one in group.descendants()}
    weights = {
        group: Weight(
            group in active, group.rule.scope(group.signs), Severity.INFO if group in excused else group.severity
        )
        for group in tree
    }
    if not scene.can_measure:
        return weights | {root: weights[root]._replace(scope=scope or weights[root].scope)}

    losses: dict[Group, Losses] = {}
    passes = True
    for group in reversed(tree):
        signs = [sign for sign in group.signs if stands(sign, group.rule, scene)] if group in active else []
        yield
        losses[group] = yield from losses_of(signs, group.rule, scene)
        for child in group.children:
            losses[group].add(losses[child])
        passes = passes and (group in excused or is_passing(group, signs if root in active else group.signs, scene))
        yield
    scope = scope or scope_of(root, scene)
    severity = Severity.INFO if passes else _severity(weights[root], scope, losses[root], scene)
    weights = {
        group: weight._replace(harm=losses[group].harm(scene), severity=_at_most(weight.severity, severity))
        for group, weight in weights.items()
    }
    return weights | {root: weights[root]._replace(scope=scope, severity=severity)}


def _severity(by_its_lines: Weight, scope: Scope, losses: Losses, scene: Scene) -> Severity:
    logged, harm = by_its_lines.severity, losses.harm(scene)
    if scope is Scope.JOB:
        return _at_most(logged, Severity.WARNING)
    if logged is Severity.INFO or not by_its_lines.is_active:
        return logged
    costs_much = bool(harm.cores) and (harm.cores or 0) >= _MUCH * scene.census.total_cores
    if logged is Severity.ERROR:
        stops_work = costs_much or losses.has_unknown_cores or bool(harm.jobs)
    else:
        stops_work = bool(harm.jobs) and (costs_much or len(losses.jobs) >= _MANY_JOBS)
    return Severity.ERROR if stops_work or losses.stops_a_service else Severity.WARNING


def _at_most(severity: Severity, limit: Severity) -> Severity:
    return max(severity, limit, key=lambda one: one.rank)


def rank(group: Group, root: Finding) -> tuple[bool, bool, int, bool, bool, int, int, int, str]:
    """What is wrong now comes first. Then the more severe, the admin's before a user's, and what does more harm.

    What may be the symptom of anything else, such as "no slot matches" with no reason, comes after every other problem.
    """
    needs_action = root.active and root.severity is not Severity.INFO
    vagueness = group.rule.vagueness(group.signs)
    return (
        not needs_action,
        vagueness is Vagueness.BARE_SYMPTOM,
        root.severity.rank,
        vagueness is Vagueness.UNFAMILIAR,
        root.scope is Scope.JOB,
        -((root.harm.cores or 0) + (root.harm.jobs or 0)),
        -len(root.jobs),
        -root.count,
        root.id,
    )
