from condortui.diagnose.detect.expectations.expectation import Expectation, ExpectationRule, always
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Story
from condortui.diagnose.tell.phrases import sentence
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.finding import Scope
from condortui.model.jobs.dag_files import dag_file, dagman_out
from condortui.model.words import brief, counted, length_of_time
from condortui.state.jobs.progress import Underway

_SLOWEST_KB_PER_SECOND = 1024
_MANY_CHECKPOINTS = 10
_PATIENCE = 6


def _takes_too_long(one: Underway, scene: Scene) -> bool:
    """No ad says how much has been sent. But it cannot be more than fits on the job's disk."""
    ad = one.jobs[0].listing.ad if one.jobs[0].listing else None
    most_kb = max(ad.request_disk_kb or 0, ad.disk_usage_kb or 0) if ad else 0
    return one.seconds >= _PATIENCE * scene.matchmaking.cycle + most_kb / _SLOWEST_KB_PER_SECOND


def _transfer_story(found: list[Underway], who: Who, scene: Scene) -> Story:
    one = max(found, key=lambda one: one.seconds)
    direction, run = one.progress.transfer.direction if one.progress.transfer else "", one.jobs[0].runs[-1:]
    log = scene.look_in(run[0].host, "starter", run[0].slot) if run else "its StarterLog"
    return Story(
        f"{sentence(who.jobs)} of {who.owners} {who.by_jobs('is', 'are')} stuck in file transfer",
        f"The transfer of {direction} has taken {length_of_time(one.seconds)} so far. That is longer than filling the "
        "job's disk would take at 1 MB a second.",
        f"The end of {log} names the file or plugin. Look for a server that does not answer, a hung mount or a named "
        "pipe among the job's files.",
        names_the_owners=True,
    )


def _goes_in_circles(one: Underway, scene: Scene) -> bool:
    count = one.progress.checkpoints
    return count >= _MANY_CHECKPOINTS and one.seconds / count < scene.matchmaking.cycle


def _checkpoint_story(found: list[Underway], who: Who, scene: Scene) -> Story:
    one = max(found, key=lambda one: one.progress.checkpoints)
    return Story(
        f"{sentence(who.jobs)} of {who.owners} {who.by_jobs('checkpoints', 'checkpoint')} in a loop",
        f"The program has exited with its checkpoint_exit_code {one.progress.checkpoints:,} times in "
        f"{length_of_time(one.seconds)}, and was started again each time.",
        Advice(
            f"Have {who.owners} check that it reads its checkpoint, and that transfer_checkpoint_files has every file. "
            "To stop the loop, ",
            who.run_for(who.looping, "condor_hold"),
            "; that evicts a job that is running.",
        ),
        names_the_owners=True,
    )


def _dag_story(found: list[Underway], who: Who, scene: Scene) -> Story:
    one = found[0]
    ad, dag = one.jobs[0].listing.ad if one.jobs[0].listing else None, one.progress.dag
    name, log = (brief((ad and file_of(ad)) or "", 200) for file_of in (dag_file, dagman_out))
    why, advice = None, "It may be waiting to submit a job again."
    if dag and (dag.in_pre_script or dag.in_post_script):
        which = "PRE" if dag.in_pre_script else "POST"
        count = dag.in_pre_script or dag.in_post_script
        why = counted(count, f"{which} script still runs", f"{which} scripts still run")
        advice = f"If that script hangs, {who.owners} can end its process, and DAGMan takes it as failed."
    elif dag and dag.ready:
        why = f"{counted(dag.ready, 'node is', 'nodes are')} ready, and none is submitted"
        advice = "Look for a throttle such as MAXJOBS, a halt file, or a submit that fails."
    return Story(
        f"The DAG {name or who.jobs} of {who.owners} has not moved for {length_of_time(one.seconds)}",
        "It has had no job in the queue in that time.",
        f"Read the end of {log or 'its dagman.out'} on {who.access_points}. {advice}",
        why=why,
        names_the_owners=True,
    )


class NoProgress(ExpectationRule):
    """A job gets nowhere: its transfer hangs, it checkpoints in a loop, or it is a DAG that runs no job.

    A job that only uses no CPU is no problem, since it may wait on purpose.
    """

    kind = "no-progress"
    symptom = "job makes no progress", "jobs make no progress"
    expectations = (
        Expectation(
            "transfer", lambda scene: scene.running.transferring(), _takes_too_long, _transfer_story, scope=Scope.JOB
        ),
        Expectation(
            "checkpoint-loop",
            lambda scene: scene.running.checkpointing(),
            _goes_in_circles,
            _checkpoint_story,
            patience=3,
            scope=Scope.JOB,
        ),
        Expectation(
            "dag", lambda scene: scene.running.dags_without_jobs(), always, _dag_story, _PATIENCE, scope=Scope.JOB
        ),
    )
