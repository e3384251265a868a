"""Notices in SchedLog."""

from condortui.model.advice import Command
from condortui.model.finding import Scope
from condortui.model.kinds import Severity
from condortui.model.notice import Effect, Notice

NOTICES: tuple[Notice, ...] = (
    Notice(
        pattern=r"NewProc\(\): MAX_JOBS_PER_OWNER exceeded(?: for (?P<owner>[^\s,]+))?",
        example="NewProc(): MAX_JOBS_PER_OWNER exceeded for alice, submit failed.  Current total is 100000.  Limit is 100000.",
        summary="{host} refused a submission: MAX_JOBS_PER_OWNER is reached",
        meaning="The user already has as many jobs in the queue as one user may.",
        advice=(
            "The user can wait, remove jobs, or submit with max_materialize. To allow more, raise MAX_JOBS_PER_OWNER. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
        scope=Scope.JOB,
        effect=Effect.REFUSES_SUBMITS,
    ),
    Notice(
        pattern=r"NewProc\(\): MAX_JOBS_PER_SUBMISSION exceeded",
        example="NewProc(): MAX_JOBS_PER_SUBMISSION exceeded, submit failed.  Current total is 20000.  Limit is 20000.",
        summary="{host} refused a submission larger than MAX_JOBS_PER_SUBMISSION",
        meaning="None of its jobs were queued.",
        advice=(
            "The user can split it, or submit with max_materialize. To allow more, raise MAX_JOBS_PER_SUBMISSION. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
        scope=Scope.JOB,
        effect=Effect.REFUSES_SUBMITS,
    ),
    Notice(
        pattern=r"(?:NewCluster|NewProc)\(\): MAX_JOBS_SUBMITTED exceeded",
        example="NewCluster(): MAX_JOBS_SUBMITTED exceeded, submit failed. Current total is 5000. Limit is 5000",
        summary="the queue on {host} is full: MAX_JOBS_SUBMITTED is reached",
        meaning="No user can submit until jobs leave.",
        advice=(
            "See who fills the queue with ",
            Command("condor_q", "-allusers"),
            ". Raise MAX_JOBS_SUBMITTED if {host} has the memory. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
        severity=Severity.ERROR,
        effect=Effect.REFUSES_SUBMITS,
    ),
    Notice(
        pattern=r"(?:Reached MAX_JOBS_RUNNING: no more can run|Preempting \d+ jobs due to MAX_JOBS_RUNNING change)",
        example="Reached MAX_JOBS_RUNNING: no more can run",
        summary="{host} runs as many jobs as MAX_JOBS_RUNNING allows",
        meaning="Further jobs wait, even if slots are free.",
        advice=(
            "If the limit is not meant, and {host} has memory for more shadows, raise MAX_JOBS_RUNNING. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
        effect=Effect.STARTS_NO_JOBS,
    ),
    Notice(
        pattern=r"Swap space (?:exhausted|estimate reached)! No more jobs",
        example="Swap space exhausted! No more jobs can be run!",
        summary="the schedd on {host} starts no more jobs: too little swap",
        meaning="Free swap is below what RESERVED_SWAP asks for.",
        advice=(
            "Add swap, or set RESERVED_SWAP = 0 to turn the check off. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
        severity=Severity.ERROR,
        effect=Effect.STARTS_NO_JOBS,
    ),
    Notice(
        pattern=r"NewCluster\(\): rejecting attempt by disabled user (?P<owner>\S+)",
        example="NewCluster(): rejecting attempt by disabled user alice@pool.test to submit a job. over quota",
        summary="{host} refused a submission from {owner}, who is disabled",
        meaning="An admin has disabled this user on the schedd.",
        advice=(
            "Run ",
            Command("condor_qusers"),
            " on {host} to see the user's record. Enable the user only if the reason no longer holds.",
        ),
        scope=Scope.JOB,
        effect=Effect.REFUSES_SUBMITS,
    ),
    Notice(
        pattern=r"User (?P<owner>\S+) has (?:no OS user|OS user \S+ which is not a valid OS account)",
        example="User alice@pool.test has OS user alice, which is not a valid OS account, aborting transaction",
        summary="{owner} cannot submit on {host}: no such account",
        meaning="The user authenticated, but has no account for jobs to run under.",
        advice=(
            "If the user should have an account, check the name service on {host} with getent passwd. Otherwise check the map file that gave this name.",
        ),
    ),
    Notice(
        pattern=r"JOB_TRANSFORM_(?P<name>\w+) (?:not defined|definition is empty|macro appears to be in ClassAd format|macro stream malformed)",
        example="JOB_TRANSFORM_Accounting macro stream malformed, ignoring. (err=-1) unknown keyword",
        summary="the schedd on {host} ignores the job transform {name}",
        meaning="New jobs enter the queue without its changes.",
        advice=(
            "Correct JOB_TRANSFORM_{name}, or take the name out of JOB_TRANSFORM_NAMES. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
        until_reconfig=True,
    ),
    Notice(
        pattern=r"job_transforms: ERROR applying transform (?P<name>\S+)",
        example="job_transforms: ERROR applying transform Accounting (err=-3,rval=-1,msg=bad expression)",
        summary="the job transform {name} on {host} fails",
        meaning="The submission that it was applied to is refused.",
        advice=(
            "Correct JOB_TRANSFORM_{name}; condor_transform_ads can try it on a job ad. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
        severity=Severity.ERROR,
    ),
    Notice(
        pattern=r"(?:Unable to parse submit requirement |Submit requirement )(?P<name>\w+)(?: not defined)?, ignoring",
        example="Unable to parse submit requirement MinMemory, ignoring.",
        summary="the schedd on {host} ignores the submit requirement {name}",
        meaning="Jobs that it should refuse are accepted.",
        advice=(
            "Correct SUBMIT_REQUIREMENT_{name}, or take the name out of SUBMIT_REQUIREMENT_NAMES. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
        until_reconfig=True,
    ),
    Notice(
        pattern=r"(?P<knob>START_VANILLA_UNIVERSE|CURB_MATCHMAKING) (?:expression '.{0,1500}?' does not parse|is set to an invalid expression)",
        example="START_VANILLA_UNIVERSE expression 'Owner ==' does not parse, defaulting to TRUE",
        summary="the schedd on {host} ignores {knob}: it does not parse",
        meaning="Jobs start without that limit.",
        advice=("Correct {knob}. Then run ", Command("condor_reconfig"), " on {host}."),
        until_reconfig=True,
    ),
    Notice(
        pattern=r"FLOCK_COLLECTOR_HOSTS and FLOCK_NEGOTIATOR_HOSTS lists are not the same size",
        example="FLOCK_COLLECTOR_HOSTS and FLOCK_NEGOTIATOR_HOSTS lists are not the same size.Flocking disabled.",
        summary="flocking is off on {host}: its two host lists differ in length",
        meaning="Jobs cannot run in other pools.",
        advice=(
            "List the same pools, in the same order, in FLOCK_COLLECTOR_HOSTS and FLOCK_NEGOTIATOR_HOSTS, or set only FLOCK_TO. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
        until_reconfig=True,
    ),
    Notice(
        pattern=r"Unknown negotiator \(?(?P<peer>\S+?)\)?\.\s+Aborting negotiation",
        example="Unknown negotiator 192.0.2.99.  Aborting negotiation.",
        summary="the schedd on {host} turned away a negotiator that it does not know",
        meaning="The address {peer} is not that of its own negotiator, nor of a pool that it flocks to.",
        advice=(
            "If that is your central manager, check that its name resolves to this address on {host}. Otherwise nothing needs doing.",
        ),
    ),
    Notice(
        pattern=r"TransferQueueManager: forcibly dequeueing\s+ancient",
        example="TransferQueueManager: forcibly dequeueing  ancient (7300s old) entry for <192.0.2.11:40112> uploading job 4.0, because it is older than MAX_TRANSFER_QUEUE_AGE=7200s.",
        summary="the schedd on {host} ended a file transfer that took too long",
        meaning="It held its place for longer than MAX_TRANSFER_QUEUE_AGE while others waited.",
        advice=(
            "Check the disk and the network of {host}. If transfers this long are usual, raise MAX_TRANSFER_QUEUE_AGE. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
    ),
    Notice(
        pattern=r"Failed to create (?:parent )?spool directory (?=.{0,1500}?(?:Permission denied|Read-only|No such file|Too many links|Not a directory))",
        example="Failed to create spool directory for job 4.0: mkdir(/var/lib/condor/spool/4/0/cluster4.proc0.subproc0): Permission denied (errno 13)",
        summary="the schedd on {host} cannot make folders in its spool",
        meaning="Jobs that spool files or save checkpoints fail.",
        advice=(
            "Check that the folder that ",
            Command("condor_config_val", "SPOOL"),
            " names exists, is mounted for writing, and belongs to the condor user.",
        ),
        severity=Severity.ERROR,
    ),
    Notice(
        pattern=r"(?:failed to load job factory |failed to parse submit digest for factory )(?P<cluster>\d+)",
        example="failed to load job factory 12 submit digest /var/lib/condor/spool/12/condor_submit.12.digest : No such file or directory",
        summary="the schedd on {host} cannot load the job factory of cluster {cluster}",
        meaning="The rest of that cluster's jobs will not be created.",
        advice=(
            "Run ",
            Command("condor_q", "-allusers", "-factory"),
            " to see how far it got. The owner should submit the remaining jobs again.",
        ),
        scope=Scope.JOB,
    ),
    Notice(
        pattern=r"Skipping job (?P<id>\d+\.\d+) because it requests more nodes \((?P<wanted>\d+)\) than exist in the pool \((?P<nodes>\d+)\)",
        example="Skipping job 4.0 because it requests more nodes (8) than exist in the pool (4)",
        summary="parallel job {id} on {host} asks for more nodes than exist",
        meaning="It asks for {wanted}, and the dedicated scheduler has {nodes}.",
        advice=("Lower the job's machine_count, or set DedicatedScheduler on more execute hosts.",),
        scope=Scope.JOB,
    ),
    Notice(
        pattern=r"The gridmanager had a problem writing its log",
        example="The gridmanager had a problem writing its log. Check the permissions of the file specified by GRIDMANAGER_LOG; it needs to be writable by Condor.",
        summary="the gridmanager on {host} cannot write its log",
        meaning="It exits, so grid universe jobs make no progress.",
        advice=(
            "Check that the condor user can write the file that GRIDMANAGER_LOG names, and that its disk has space.",
        ),
        severity=Severity.ERROR,
    ),
    Notice(
        pattern=r"spawnJobHandlerRaw: CreateProcess\(",
        example="spawnJobHandlerRaw: CreateProcess(shadow, /usr/sbin/condor_shadow) failed",
        summary="the schedd on {host} cannot start a shadow or local starter",
        meaning="Matched jobs do not start.",
        advice=(
            "The line before this one in SchedLog says why. Check that the program that it names exists and can be run.",
        ),
        severity=Severity.ERROR,
        effect=Effect.STARTS_NO_JOBS,
    ),
    Notice(
        pattern=r"ReliSock::get_x509_delegation_finish\(\): delegation failed to complete: Failed to open proxy file",
        example="ReliSock::get_x509_delegation_finish(): delegation failed to complete: Failed to open proxy file",
        summary="the schedd on {host} could not store a job's refreshed proxy",
        meaning="It could not open the proxy file in the job's spool folder. The job keeps its old proxy, which will expire.",
        advice=(
            "Check the owner of that folder; the next line in SchedLog names it. Early 25.0 releases fail here by themselves: upgrade, or set DELEGATE_JOB_GSI_CREDENTIALS = False on the client, which then copies the whole proxy.",
        ),
    ),
    Notice(
        pattern=r"Failed to read job proxy: ",
        example="Failed to read job proxy: unable to read proxy file",
        summary="the schedd on {host} cannot read a job's proxy",
        meaning="The file that x509userproxy names is missing, unreadable or not a proxy.",
        advice=("The job's owner should make a new proxy at that path.",),
        scope=Scope.JOB,
    ),
)
