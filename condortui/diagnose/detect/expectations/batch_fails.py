from collections.abc import Iterator

from condortui.diagnose.detect.expectations.expectation import Breach, Expectation, ExpectationRule
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Standing, Story
from condortui.diagnose.link.topics import SameRun
from condortui.diagnose.tell.phrases import quoted, sentences
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice, Command
from condortui.model.finding import Scope
from condortui.model.words import brief, counted
from condortui.state.jobs.failures import Failures, failing_batches

_LONGEST_PATH = 300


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
    same program again with success.
    """

    kind = "batch-fails"
    symptom = "batch fails", "batches fail"
    standing = Standing.ONLY_AS_ROOT
    expectations = (
        Expectation(
            "exit", lambda scene: failing_batches(scene.pool, scene.troubled), _mostly_fails, _story, scope=Scope.JOB
        ),
    )

    def asks(self, sign: Breach, scene: Scene) -> Iterator[SameRun]:
        return (SameRun.of(run) for job in sign.measured.jobs[-1:] for run in job.runs[-1:] if run.accounts)

    def verdict(self, signs: list[Breach], scene: Scene) -> str:
        return "most of its batch fails"
