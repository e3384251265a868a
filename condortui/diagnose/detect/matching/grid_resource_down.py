from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import JobWaits
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice, Command
from condortui.model.jobs.job import Job
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.words import brief

_LONGEST_RESOURCE = 200


@dataclass(kw_only=True, slots=True, eq=False)
class GridOutage(Sign[str]):
    """The key is the job's grid_resource."""

    is_over: bool


class GridResourceDown(Rule[GridOutage]):
    """The gridmanager cannot reach the remote service, such as an HTCondor-CE, that a grid universe job is sent to."""

    kind = "grid-resource-down"
    symptom = "job waits for a grid resource", "jobs wait for a grid resource"

    def of_job(self, job: Job, scene: JobScene) -> Iterator[GridOutage]:
        downs = job.events(Kind.GRID_RESOURCE_DOWN)
        down = max(downs, key=lambda event: (scene.time(event), event.seq), default=None)
        listing = job.listing if job.listing and job.listing.ad.grid_down_since else None
        if listing:
            resource, is_over = listing.ad.grid_resource, False
            # The listing knows the skew of its host's clock only through its own two times.
            at = (listing.ad.grid_down_since or 0.0) + listing.since - listing.ad.since
        elif down:
            resource, at = down.fields.get("resource"), scene.time(down)
            ups = job.events(Kind.GRID_RESOURCE_UP)
            is_over = any((scene.time(up), up.seq) > (at, down.seq) for up in ups)
        else:
            return
        yield GridOutage(
            key=" ".join((resource or "").split()),
            incident=job.schedd,
            evidence=[down] if down else [],
            answers=[listing.excerpt] if listing else [],
            severity=Severity.WARNING,
            host=job.schedd,
            job=job,
            first=at,
            last=at,
            after=0 if is_over else inf,
            is_current=True,
            is_over=is_over,
        )

    def explains(self, sign: GridOutage, scene: Scene) -> Iterator[JobWaits]:
        if sign.job:
            yield JobWaits(sign.job.id)

    def story(self, signs: list[GridOutage], scene: Scene) -> Story:
        who, resource = Who(signs, scene), brief(signs[0].key, _LONGEST_RESOURCE)
        match signs[0].key.split():
            case ["condor", schedd, collector] if not schedd.startswith("-") and not collector.startswith("-"):
                ping = Command("condor_ping", "-pool", collector, "-name", schedd, "-type", "SCHEDD", "WRITE")
                name = schedd
                test = Advice("As the job's owner, run ", ping, f" on {who.access_points}. ")
            case _:
                name = resource or "of a job"
                test = Advice(f"Check that it is up, and that {who.access_points} can reach it. ")
        return Story(
            f"The grid resource {name} is down for {who.jobs}",
            f"The gridmanager on {who.access_points} could not talk to {resource or 'it'}. It keeps trying. "
            "The service may be down, or the network or the job's credential may be at fault.",
            Advice(test, "The owner's GridmanagerLog there has the error."),
        )

    def verdict(self, signs: list[GridOutage], scene: Scene) -> str:
        resource = brief(signs[0].key, _LONGEST_RESOURCE)
        return f"its grid resource is down: {resource}" if resource else "its grid resource is down"

    def mended(self, sign: GridOutage, scene: Scene) -> bool:
        return sign.is_over or sign.job is None or sign.job.is_finished
