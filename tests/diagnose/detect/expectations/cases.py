"""For each expectation, answers that break it and answers that only just do not."""

from tests import replies as said
from tests.dags import dagman_ad
from tests.replies import COMPLETED, IDLE, RUNNING, epoch, job_ad, slot_ad, waiting_beside

TIME = "10:00:00"
HEALTH = 'NODE_IS_HEALTHY =?= true && TARGET.Owner =?= "bob"'


def ep1(**more):
    return slot_ad("ep1", TIME, Cpus=2, Memory=2048, EnteredCurrentActivity=epoch("09:00:00")) | more


def unhealthy(is_healthy):
    row = {"Name": "slot1@ep1", "Machine": "ep1", "slot NODE_IS_HEALTHY": is_healthy, "needs NODE_IS_HEALTHY": ""}
    row |= {"start NODE_IS_HEALTHY =?= true": not is_healthy, 'start TARGET.Owner =?= "bob"': True}
    return [*waiting_beside(ep1(FalseStart=HEALTH)), said.false_start("cm", TIME, HEALTH, row)]


def drained(ended, **more):
    return waiting_beside(ep1(State="Drained", DrainReason="new disk", EnteredCurrentActivity=epoch(ended), **more))


def in_owner_state(policy):
    return [*waiting_beside(ep1(State="Owner")), said.config("ep1", TIME, IS_OWNER=policy)]


def split(memory, cores=8):
    whole = ep1(SlotType="Partitionable", Cpus=cores - 1, Memory=0, TotalSlotCpus=cores, TotalSlotMemory=memory)
    child = ep1(Name="slot1_1@ep1", SlotType="Dynamic", State="Claimed", Activity="Busy", Cpus=1, Memory=memory)
    big_job = job_ad("7.0", RUNNING, "09:00:00", Owner="carol")
    slots = whole, child | {"GlobalJobId": "ap2#7.0#1", "RemoteOwner": "carol@pool"}
    return [*waiting_beside(*slots, RequestMemory=512), said.queue("ap2", TIME, big_job)]


def with_disk(kilobytes):
    roomy = [slot_ad(host, TIME, Cpus=1, Memory=2048, Disk=10**7) for host in ("ep8", "ep9")]
    return waiting_beside(ep1(Disk=kilobytes), *roomy, RequestDisk=50_000)


def daemon(my_type, host, **figures):
    ad = said.daemon_ad(my_type, host, TIME, DaemonStartTime=epoch("08:00:00"), **figures)
    return [*said.central_manager(TIME), said.vitals("cm", TIME, ad)]


def schedd_answers_after(seconds):
    answer = said.factories("ap1", TIME)
    slow = said.answer_to(said.replace(answer.reply, seconds=seconds))
    return [said.processes("ap1", TIME, "master", "schedd"), said.config("ap1", TIME, "MASTER SCHEDD"), slow]


def limited_to(limit):
    ad = said.daemon_ad("Scheduler", "ap1", TIME, MaxJobsRunning=limit)
    running = job_ad("2.0", RUNNING, "09:59:00")
    return [*said.beside_an_unused_slot(running)["answers"], said.vitals("cm", TIME, ad)]


def exits(*statuses, owners=1):
    ads = [job_ad(f"1.{n}", COMPLETED, f"09:5{n}:00", ExitCode=status) for n, status in enumerate(statuses)]
    return [said.history("ap1", TIME, *(ad | {"Owner": ("alice", "bob")[n % owners]} for n, ad in enumerate(ads)))]


def running_since(start, ad=None, **progress):
    ad = ad or job_ad("1.0", RUNNING, start, RequestDisk=1024)
    report = said.progress("ap1", TIME, "1.0", JobCurrentStartDate=epoch(start), NumShadowStarts=1, **progress)
    return [said.queue("ap1", TIME, ad), report]


def dag_in_a_script(*nodes):
    dagman = dagman_ad() | {"JobStatus": RUNNING, "EnteredCurrentStatus": epoch("09:00:00")}
    _, report = running_since("09:00:00", DAG_NodesQueued=0, DAG_NodesPrerun=1)
    return [said.queue("ap1", TIME, dagman, *nodes), report]


def configured(changed="07:00:00", **knobs):
    return [said.processes("ep1", TIME, "master", "startd"), said.config("ep1", TIME, changed=changed, **knobs)]


def edited_at(time):
    processes, config = configured(time, MAXJOBRETIREMENTTIME=7200)
    return [processes, said.with_running_config(config, "STARTD", MAXJOBRETIREMENTTIME=60)]


def started_with(cores):
    return [*configured("09:00:00", NUM_CPUS=16), *said.central_manager(TIME, ep1(TotalCpus=cores))]


CASES = {
    ("start-refuses", "closed"): (unhealthy(False), unhealthy(True)),
    ("start-refuses", "refused"): (
        said.refused_while_others_are_full("TARGET.RequestMemroy < 5")["answers"],
        said.refused_while_others_are_full("TARGET.RequestMemory < 5")["answers"],
    ),
    ("cores-unusable", "drained"): (drained("09:29:00"), drained("09:31:00")),
    ("cores-unusable", "owner"): (in_owner_state("true"), in_owner_state("KeyboardIdle < 900")),
    ("cores-unusable", "wedged"): (
        waiting_beside(ep1(State="Preempting", Activity="Killing")),
        waiting_beside(ep1(State="Preempting", Activity="Vacating", EnteredCurrentActivity=epoch("09:50:00"))),
    ),
    ("cores-unusable", "little-memory"): (split(2048), split(2560)),
    ("cores-unusable", "no-disk"): (with_disk(2_000), with_disk(60_000)),
    ("cores-unusable", "stranded-by-a-batch"): (split(8192), split(8192, cores=4)),
    ("daemon-struggles", "slow"): (schedd_answers_after(6), schedd_answers_after(4)),
    ("daemon-struggles", "busy"): (
        daemon("Scheduler", "ap1", RecentDaemonCoreDutyCycle=0.96),
        daemon("Scheduler", "ap1", RecentDaemonCoreDutyCycle=0.94),
    ),
    ("daemon-struggles", "long-cycle"): (
        daemon("Negotiator", "cm", LastNegotiationCycleDuration0=300),
        daemon("Negotiator", "cm", LastNegotiationCycleDuration0=290),
    ),
    ("daemon-struggles", "out-of-time"): (
        daemon("Negotiator", "cm", SubmittersOutOfTime=1),
        daemon("Negotiator", "cm", SubmittersOutOfTime=0),
    ),
    ("daemon-struggles", "transfer-queue"): (
        daemon("Scheduler", "ap1", TransferWaitTime=300, TransfersWaiting=7, Transfers=100),
        daemon("Scheduler", "ap1", TransferWaitTime=290, TransfersWaiting=7, Transfers=100),
    ),
    ("daemon-struggles", "lost-updates"): (
        daemon("Collector", "cm", RecentUpdatesLostRatio=0.2),
        daemon("Collector", "cm", RecentUpdatesLostRatio=0.1),
    ),
    ("daemon-struggles", "max-jobs-running"): (limited_to(1), limited_to(2)),
    ("batch-fails", "exit"): (exits(0, 0, 127, 127, 127), exits(0, 0, 0, 127, 127, 127)),
    ("batch-fails", "shared-exit"): (exits(127, 127, 0, 127, 127, owners=2), exits(127, 1, 0, 127, 2, owners=2)),
    ("no-progress", "transfer"): (
        running_since("09:53:00", TransferringInput=True),
        running_since("09:53:00", TransferringInput=True, TransferQueued=True),
    ),
    ("no-progress", "checkpoint-loop"): (
        running_since("09:50:00", CheckpointNumber=10),
        running_since("09:48:00", CheckpointNumber=10),
    ),
    ("no-progress", "dag"): (dag_in_a_script(), dag_in_a_script(job_ad("2.0", IDLE, "09:10:00", DAGManJobId=1))),
    ("config-not-applied", "needs-reconfig"): (edited_at("09:53:00"), edited_at("09:55:00")),
    ("config-not-applied", "needs-restart"): (started_with(8), started_with(16)),
    ("config-doubtful", "claimtobe"): (
        configured(SEC_DEFAULT_AUTHENTICATION_METHODS="FS, CLAIMTOBE"),
        configured(SEC_READ_AUTHENTICATION_METHODS="FS, CLAIMTOBE"),
    ),
    ("config-doubtful", "no-authentication"): (
        configured(SEC_WRITE_AUTHENTICATION="NEVER", ALLOW_WRITE="*"),
        configured(SEC_WRITE_AUTHENTICATION="NEVER", ALLOW_WRITE="*.example.org"),
    ),
    ("config-doubtful", "misspelt"): (
        configured(MAX_JOBS_RUNING=5),
        configured(MAX_JOBS_RUNING=5, X="$(MAX_JOBS_RUNING)"),
    ),
}
