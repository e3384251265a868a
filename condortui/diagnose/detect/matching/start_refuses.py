from collections.abc import Iterator

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.misfit_words import misfit_clause, what_to_change
from condortui.diagnose.tell.phrases import opening
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.identity import Identity
from condortui.model.logs.kinds import Severity
from condortui.state.idle.misfits import Refusal, name_of, refusal_by
from condortui.state.idle.reasons import FitsNoSlot
from condortui.state.idle.waits import Wait

IdleHost = Sign[Refusal]


class StartRefuses(Rule[IdleHost]):
    """A host sits idle while jobs that suit it wait, because its START is false or misspells a job attribute.

    A START that only keeps a host for some jobs is no problem. If no other slot suits the jobs, it is `no-match`.
    """

    kind = "start-refuses"
    symptom = "host refuses jobs", "hosts refuse jobs"

    def of_pool(self, scene: Scene) -> Iterator[IdleHost]:
        told_by_no_match = {wait.why.misfit for wait in scene.waits if isinstance(wait.why, FitsNoSlot)}
        for wait in scene.waits:
            if not isinstance(wait.why, FitsNoSlot) and wait.group.has_waited_long:
                yield from (sign for sign in _idle_hosts(wait, scene) if sign.key not in told_by_no_match)

    def identity(self, key: Refusal) -> Identity:
        return Identity(self.kind, *name_of(key))

    def story(self, signs: list[IdleHost], scene: Scene) -> Story:
        who, refusal = Who(signs, scene), signs[0].key
        sits = who.by_hosts("sits", "sit")
        return Story(
            f"{opening(who.hosts())} {sits} idle",
            f"Its slots meet the requirements of {who.jobs}, which {who.by_jobs('waits', 'wait')} for other hosts.",
            Advice(what_to_change(refusal, who), " ", where_set("START", signs[0].host, scene, "startd")),
            why=misfit_clause(refusal, who.hosts(), scene, "jobs"),
        )

    def mended(self, sign: IdleHost, scene: Scene) -> bool:
        return False  # Once START takes the jobs, or none waits, there is no such sign.


def _idle_hosts(wait: Wait, scene: Scene) -> Iterator[IdleHost]:
    group = wait.group
    if not (group.answer and group.analysis):
        return
    for host, slot in wait.refusers.items():
        if slot.state != "Unclaimed":
            continue
        refusal, said = refusal_by(slot, group.analysis), f"meets the job's requirements, and its START is {slot.start}"
        if refusal.looks_unintended and not scene.is_transient(host):
            yield Sign(
                key=refusal,
                evidence=(),
                answers=[group.answer.excerpt(f"{slot.machine} {said}")],
                severity=Severity.WARNING,
                host=host,
                like_jobs=group.jobs,
                first=group.listing.since,
                last=scene.now,
                is_current=True,
            )
