from collections.abc import Iterator

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.link.topics import RefusesSubmits
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.phrases import opening
from condortui.diagnose.tell.remedies import RECONFIG
from condortui.diagnose.tell.who import ACCESS_POINT, Who
from condortui.model.advice import Advice
from condortui.model.answer import Question
from condortui.model.condor.local_daemons import schedd_id
from condortui.model.logs.event import Event
from condortui.model.logs.kinds import Severity
from condortui.model.words import brief, listed
from condortui.pool.hosts.host import Host

_ENOUGH = 5
_RULES_SHOWN = 2

Submissions = Sign[None]


class SubmitsRefused(Rule[Submissions]):
    """A schedd with submit requirements has taken in none of 5 submissions or more since it last read its config.

    It logs that a submission began, and not that it was refused, so this is inferred from its queue and history.
    """

    kind = "submits-refused"
    symptom = "submission refused", "submissions refused"

    def of_pool(self, scene: Scene) -> Iterator[Submissions]:
        for host in scene.watched():
            if _requirements(host.name, scene) and (refused := _all_refused(host, scene)):
                yield Sign(
                    key=None,
                    incident=host.name,
                    evidence=[refused[0], refused[-1]],
                    severity=Severity.WARNING,
                    host=host.name,
                    count=len(refused),
                    inferred=True,
                )

    def explains(self, sign: Submissions, scene: Scene) -> Iterator[RefusesSubmits]:
        yield RefusesSubmits(sign.host)

    def story(self, signs: list[Submissions], scene: Scene) -> Story:
        host, names = Who(signs, scene).hosts(ACCESS_POINT), _requirements(signs[0].host, scene)
        knobs = tuple(f"SUBMIT_REQUIREMENT_{name}" for name in names[:_RULES_SHOWN])
        return Story(
            f"{opening(host)} takes in no jobs",
            f"The last {signs[0].count:,} submissions began, and none of them reached the queue. "
            "The schedd tells only the submitter why.",
            Advice(
                "Ask a user what condor_submit printed. A requirement that names a misspelt attribute refuses every "
                "job. If one is wrong, correct it and run ",
                RECONFIG,
                f" on {host}.",
                *(Advice(" ", where_set(knob, signs[0].host, scene)) for knob in knobs),
            ),
            why=f"the submit requirement {listed(map(brief, names))} may refuse them",
        )

    def mended(self, sign: Submissions, scene: Scene) -> bool:
        return False  # A job that gets in, or a new config, takes the sign away.


def _requirements(host: str | None, scene: Scene) -> list[str]:
    config = scene.config(host)
    return config.words("SUBMIT_REQUIREMENT_NAMES", "schedd") if config else []


def _all_refused(host: Host, scene: Scene) -> list[Event]:
    """The submissions since the schedd last read its config, if they are enough and none came to anything."""
    queue, history = host.answers.to(Question.QUEUE), host.answers.to(Question.HISTORY)
    if queue is None or history is None:
        return []
    readings = (reading.at for reading in scene.readings_of_new_config(host.name) if reading.daemon == "schedd")
    last_read, last_asked = max(readings, default=0.0), min(queue.at, history.at)
    # The history that was read goes back only so far.
    since = max(last_read, scene.now - scene.thresholds.linger_seconds)
    submits = [line for line in host.submits if since <= scene.time(line) < last_asked - 1]
    others = scene.pool.jobs.other_schedds.get(host.name, ())
    schedds = [schedd_id(host.name, name) for name in ("", *(other.name for other in others))]
    first_jobs = (f"{schedd}#{line.fields['cluster']}.0" for line in submits for schedd in schedds)
    got_in = any(job_id in scene.pool.jobs.by_id for job_id in first_jobs)
    return submits if len(submits) >= _ENOUGH and not got_in else []
