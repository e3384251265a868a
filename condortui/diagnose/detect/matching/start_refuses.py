from collections.abc import Iterator

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.misfit_words import reason, what_to_change
from condortui.diagnose.tell.phrases import opening
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.identity import Identity
from condortui.model.logs.kinds import Severity
from condortui.state.idle.idle_groups import IdleGroup
from condortui.state.idle.misfits import Refusal, name_of, refusal_by, refusing
from condortui.state.idle.waits import has_waited_long, wants_only_a_slot

IdleHost = Sign[Refusal]


class StartRefuses(Rule[IdleHost]):
    """A host sits idle while jobs that suit it wait, because its START is false or misspells a job attribute.

    A START that only keeps a host for some jobs is no problem. If no other slot suits the jobs, it is `no-match`.
    """

    kind = "start-refuses"
    symptom = "host refuses jobs", "hosts refuse jobs"

    def of_pool(self, scene: Scene) -> Iterator[IdleHost]:
        told_by_no_match = {group.misfit for group in scene.idle}
        for group in scene.idle:
            if not group.misfit and wants_only_a_slot(group, scene) and has_waited_long(group, scene):
                yield from (sign for sign in _idle_hosts(group, scene) if sign.key not in told_by_no_match)

    def identity(self, key: Refusal) -> Identity:
        return Identity(self.kind, *name_of(key))

    def story(self, signs: list[IdleHost], scene: Scene) -> Story:
        who, refusal = Who(signs, scene), signs[0].key
        sits = who.by_hosts("sits", "sit")
        return Story(
            f"{opening(who.hosts())} {sits} idle",
            f"Its slots meet the requirements of {who.jobs}, which {who.by_jobs('waits', 'wait')} for other hosts.",
            Advice(what_to_change(refusal, who), " ", where_set("START", signs[0].host, scene, "startd")),
            why=reason(refusal, who.hosts(), scene, "jobs"),
            knobs=("START",),
        )

    def mended(self, sign: IdleHost, scene: Scene) -> bool:
        return False  # Once START takes the jobs, or none waits, there is no such sign.


def _idle_hosts(group: IdleGroup, scene: Scene) -> Iterator[IdleHost]:
    if not (group.answer and group.analysis):
        return
    idle = {slot.machine: slot for slot in refusing(group.analysis) if slot.state == "Unclaimed"}
    for machine, slot in idle.items():
        host, refusal = scene.resolve(machine), refusal_by(slot, group.analysis)
        if refusal.looks_unintended and not scene.is_transient(host):
            yield Sign(
                key=refusal,
                evidence=(),
                answers=[
                    group.answer.excerpt(f"{machine} meets the job's requirements, and its START is {slot.start}")
                ],
                severity=Severity.WARNING,
                host=host,
                like_jobs=group.jobs,
                first=group.listing.since,
                last=scene.now,
                is_current=True,
            )
