"""Every command that advice gives about jobs. Job numbers mean something only to their own schedd."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.tell.phrases import number
from condortui.model.advice import Advice, Command, Part
from condortui.model.answer import Question
from condortui.model.condor.ce import for_ce, is_ce
from condortui.model.jobs.job import Job, is_numbered, job_order
from condortui.model.words import counted

_MOST_TARGETS = 12
_MOST_SCHEDDS = 3
_THEIR_HOST = "the access point"


class QueueCommand(Command):
    """It is already in the form that its own schedd needs."""


def change_jobs(jobs: Sequence[Job], scene: Scene, program: str, *arguments: str) -> Advice:
    """As in "run condor_release 1.0 2 on ap1". It touches no other job. The jobs are in `job_order`."""
    if not jobs or not all(is_numbered(job.id) for job in jobs):
        return Advice("run ", _on_its_host(None, scene, program, "JOB", *arguments))
    by_schedd = [list(own) for _, own in groupby(jobs, lambda job: job.schedd_id)]
    parts: list[Part] = []
    left_out = len(jobs)
    for own in by_schedd[:_MOST_SCHEDDS]:
        targets = list(_targets(own, scene).items())[:_MOST_TARGETS]
        left_out -= sum(count for _, count in targets)
        words = (target for target, _ in targets)
        parts += [", and " if parts else "run ", _on_its_host(own[0], scene, program, *words, *arguments)]
    return Advice(*parts, f" (and the same for {counted(left_out, 'more job')})" if left_out else "")


def look_at_job(job: Job | None, scene: Scene, program: str, *options: str) -> Advice:
    target = number(job) if job and is_numbered(job.id) else "JOB"
    return Advice("run ", _on_its_host(job, scene, program, *options, target))


def _on_its_host(job: Job | None, scene: Scene, program: str, *arguments: str) -> Advice:
    schedd = job.schedd if job else None
    name = ("-name", job.other_schedd.full_name) if job and job.other_schedd else ()
    command = Command(program, *name, *arguments)
    if is_ce(schedd):
        command = for_ce(command)
    return Advice(QueueCommand(command.program, *command.arguments), f" on {scene.name(schedd, _THEIR_HOST)}")


def _targets(jobs: list[Job], scene: Scene) -> dict[str, int]:
    """Job numbers, or a cluster's number in place of all its jobs; each with how many jobs it stands for."""
    by_cluster: defaultdict[int, list[Job]] = defaultdict(list)
    for job in jobs:
        by_cluster[job_order(job.id or "")[1]].append(job)
    targets: dict[str, int] = {}
    for cluster, own in by_cluster.items():
        if len(own) > 1 and _is_the_whole_cluster(own, cluster, scene):
            targets[str(cluster)] = len(own)
        else:
            targets.update(dict.fromkeys(map(number, own), 1))
    return targets


def _is_the_whole_cluster(jobs: list[Job], cluster: int, scene: Scene) -> bool:
    """Logs may not tell of every job, so only a listed queue can show it. A cluster's number also moves its factory."""
    host = scene.pool.hosts.get(jobs[0].schedd or "")
    if host is None or not all(job.listing and not job.listing.is_pasted for job in jobs):
        return False
    other = jobs[0].other_schedd
    factories = host.answers.to(Question.FACTORIES, other.name if other else "")
    if factories and any(factory.cluster == cluster for factory in factories.value or ()):
        return False
    return scene.queued_in_cluster[jobs[0].cluster] == len(jobs)
