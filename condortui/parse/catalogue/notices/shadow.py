"""Notices in ShadowLog."""

from condortui.model.advice import Command
from condortui.model.finding import Scope
from condortui.model.logs.kinds import Severity
from condortui.model.logs.notice import Effect, Notice

NOTICES: tuple[Notice, ...] = (
    Notice(
        slug="job-cleanup-gave-up",
        pattern=r"Maximum number of job cleanup retry attempts",
        example="Maximum number of job cleanup retry attempts (SHADOW_MAX_JOB_CLEANUP_RETRIES=5) reached; Forcing job requeue!",
        what="a finished job on {host} will run again",
        why="its result was not saved",
        knobs=("SHADOW_MAX_JOB_CLEANUP_RETRIES",),
        meaning="The shadow could not tell the schedd that the job had ended, and gave up.",
        advice=(
            "Read SchedLog for that time: the schedd was down or too busy. Raise SHADOW_MAX_JOB_CLEANUP_RETRIES to outlast such pauses.",
        ),
        severity=Severity.ERROR,
        effect=Effect.RUN_FAILS,
    ),
    Notice(
        slug="directory-access-denied",
        pattern=r"Access DENIED to file (?P<path>.{1,1500}?) due to .{0,40}?LIMIT_DIRECTORY_ACCESS",
        example="Access DENIED to file /data/in.dat due to LIMIT_DIRECTORY_ACCESS",
        what="a job on {host} may not use a file outside LIMIT_DIRECTORY_ACCESS",
        knobs=("LIMIT_DIRECTORY_ACCESS",),
        meaning="The shadow refused access to {path}.",
        advice=("The job's owner should keep its files under a folder that LIMIT_DIRECTORY_ACCESS lists.",),
        effect=Effect.RUN_FAILS,
        scope=Scope.JOB,
    ),
    Notice(
        slug="no-oauth-token",
        pattern=r"(?:ERROR: CONDOR_getcreds doesn't have SEC_CREDENTIAL_DIRECTORY_OAUTH|CONDOR_getcreds: ERROR reading contents of)",
        example="CONDOR_getcreds: ERROR reading contents of /var/lib/condor/oauth_credentials/alice/scitokens.use",
        what="{host} has no OAuth token to send with a job",
        knobs=("SEC_CREDENTIAL_DIRECTORY_OAUTH",),
        meaning="A job that needs the token cannot start.",
        advice=(
            "Check that SEC_CREDENTIAL_DIRECTORY_OAUTH is set on {host} and that the OAuth credmon is running. If only one user's token is missing, that user should store it again.",
        ),
        severity=Severity.ERROR,
        effect=Effect.RUN_FAILS,
    ),
    Notice(
        slug="shadow-hook-fails",
        pattern=r"Prepare job hook has failed",
        example="Prepare job hook has failed.  Will shutdown job.",
        what="the shadow's prepare hook on {host} fails",
        knobs=("HOOK_SHADOW_PREPARE_JOB",),
        meaning="The job does not start.",
        advice=(
            "The lines before this one in ShadowLog give the hook's status. Find the program with ",
            Command("condor_config_val", "-dump", "HOOK_SHADOW_PREPARE_JOB"),
            " and correct it.",
        ),
        severity=Severity.ERROR,
        effect=Effect.RUN_FAILS,
    ),
    Notice(
        slug="checkpoint-lost",
        pattern=r"Checkpoint number \d+ (?:failed, deleting it|was invalid, rolling back)",
        example="Checkpoint number 3 was invalid, rolling back.",
        what="a job on {host} lost a checkpoint",
        meaning="If it restarts, it goes back to an earlier one.",
        advice=("Check that the job's checkpoint_destination can be written and read, and has space.",),
        scope=Scope.JOB,
    ),
)
