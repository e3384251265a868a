from collections.abc import Iterator

from condortui.diagnose.detect.expectations.expectation import Breach, Expectation, ExpectationRule
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Standing, Story
from condortui.diagnose.link.topics import SameRun
from condortui.diagnose.tell.phrases import quoted, sentences
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice, Command
from condortui.model.finding import Scope
from condortui.model.logs.kinds import Severity
from condortui.model.words import brief, counted
from condortui.state.jobs.failures import Failures, SharedFailure, failed_lately, failing_batches, shared_failures

_LONGEST_PATH = 300


def _shared(scene: Scene) -> Iterator[SharedFailure]:
    return shared_failures(scene.pool, failed_lately(scene.pool, scene.failed))


def _is_most_of_the_work(one: SharedFailure, scene: Scene) -> bool:
    return one.failed > one.ended / 2 and not one.has_recovered


def _shared_story(found: list[SharedFailure], who: Who, scene: Scene) -> Story:
    one = found[0]
    path = brief(one.error_file or "", _LONGEST_PATH)
    said = f"{path} ends with: {quoted(one.last_lines, 250)}" if one.last_lines else one.exit.meaning
    return Story(
        f"{one.failed:,} of the last {one.ended:,} jobs failed alike, for {who.owners}",
        sentences("Several users' programs end the same way, so it is probably no mistake of theirs.", said),
        f"On {who.hosts()}, look at what every job needs: USER_JOB_WRAPPER, its environment, shared software and "
        "mounts." + (f" {path} on {who.access_points} may say more." if path and not one.last_lines else ""),
        why=one.exit.words,
        knobs=("USER_JOB_WRAPPER", "STARTER_JOB_ENVIRONMENT"),
    )


def _of_one_batch(scene: Scene) -> Iterator[Failures]:
    told = {job.id for one in _shared(scene) if one.failed > one.ended / 2 for job in one.jobs}
    return failing_batches(scene.pool, [job for job in failed_lately(scene.pool, scene.failed) if job.id not in told])


def _mostly_fails(one: Failures, scene: Scene) -> bool:
    return len(one.jobs) > one.tried / 2 and not one.is_down_to_hosts and not one.has_recovered


def _story(found: list[Failures], who: Who, scene: Scene) -> Story:
    one = found[-1]
    owner = brief(one.batch.owner or "its owner", 40)
    tally = scene.pool.jobs.tallies.by_batch.get(one.batch)
    to_come = f"{counted(tally.idle, 'more job')} of it may fail in the same way." if tally and tally.idle else ""
    share = f"All {one.tried:,}" if len(one.jobs) == one.tried else f"{len(one.jobs):,} of {one.tried:,}"
    said, advice = (
        "",
        Advice(f"Its jobs keep no error file. Have {owner} set error in the submit file, and run one again."),
    )
    if one.error_file and one.last_lines:
        said = f"{brief(one.error_file, _LONGEST_PATH)} ends with: {quoted(one.last_lines, 250)}"
        advice = Advice(f"Tell {owner}, who has to correct that and submit the jobs again.")
    elif one.error_file and len(one.error_file) <= _LONGEST_PATH:
        # The owner chose that path, so the file is read with the owner's rights.
        tail = Command("runuser", "-u", one.batch.owner or "OWNER", "--", "tail", one.error_file)
        advice = Advice(f"A job's error file may say why. On {who.access_points}, run ", tail, f". Then tell {owner}.")
    return Story(
        f"{share} jobs of {one.batch.words} failed",
        sentences("The program itself ended that way, and HTCondor did its part.", said or one.exit.meaning, to_come),
        advice,
        why=one.exit.words,
        names_the_owners=True,
    )


class BatchFails(ExpectationRule):
    """In the last hour at least 3 of a batch's jobs exited with an error, and most of those that were tried.

    It gives a job's error file, and quotes its last lines if this login may read it. It ends when the owner runs the
    same program again with success. If most of all jobs fail alike, for several users, it is the admin's.
    """

    kind = "batch-fails"
    symptom = "batch fails", "batches fail"
    standing = Standing.ONLY_AS_ROOT
    expectations = (
        Expectation("exit", _of_one_batch, _mostly_fails, _story, scope=Scope.JOB),
        Expectation("shared-exit", _shared, _is_most_of_the_work, _shared_story, severity=lambda _: Severity.ERROR),
    )

    def asks(self, sign: Breach, scene: Scene) -> Iterator[SameRun]:
        return (SameRun.of(run) for job in sign.measured.jobs[-1:] for run in job.runs[-1:] if run.accounts)

    def is_unexplained(self, signs: list[Breach]) -> bool:
        return isinstance(signs[0].measured, SharedFailure)

    def verdict(self, signs: list[Breach], scene: Scene) -> str:
        return "most jobs fail that way" if self.is_unexplained(signs) else "most of its batch fails"
