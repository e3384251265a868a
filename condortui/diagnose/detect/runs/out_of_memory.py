from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from math import ceil, inf

from condortui.diagnose.detect.job_scene import JobScene
from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.detect.troubles import troubles
from condortui.diagnose.link.topics import JobStopped, Killed
from condortui.diagnose.tell.phrases import number, opening, sentence
from condortui.diagnose.tell.remedies import DMESG, release, restart
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice
from condortui.model.condor.codes import Signal
from condortui.model.finding import Scope
from condortui.model.identity import Identity
from condortui.model.jobs.job import Job
from condortui.model.logs.event import UNDATED, Event
from condortui.model.logs.kinds import Kind
from condortui.state.daemons.deaths import kernel_daemon
from condortui.state.jobs.real_use import used_little_memory

# To the kernel a job is condor_exec.exe, or a task in its slot's cgroup.
_JOB_PROCESSES = ("exec", "slot")
_MEMORY_STEP_MB = 128  # By default a startd rounds each request up to a multiple of this.


class Victim(StrEnum):
    JOB_OVER_ITS_LIMIT = "job-over-its-limit"
    JOB_ON_A_FULL_HOST = "job-on-a-full-host"
    UNNAMED_JOB = "unnamed-job"
    DAEMON = "daemon"


@dataclass(frozen=True, slots=True)
class Kill:
    victim: Victim
    daemon: str = ""


MemoryKill = Sign[Kill]


class OutOfMemory(Rule[MemoryKill]):
    """A job was killed or held over memory, by HTCondor or a policy that says so; or the kernel killed a daemon."""

    kind = "out-of-memory"
    symptom = "kill for memory", "kills for memory"
    needs = (Kind.OUT_OF_MEMORY,)

    def identity(self, key: Kill) -> Identity:
        return Identity(self.kind, key.victim, (key.daemon,))

    def of_job(self, job: Job, scene: JobScene) -> Iterator[MemoryKill]:
        for found in troubles(job, Kind.OUT_OF_MEMORY, scene):
            if found.grounds()["inferred"] and used_little_memory(job):
                continue  # A policy's own words say so, and the policy is wrong.
            host_was_full = any(map(_says_the_host_was_full, found.lines))
            whose = job.schedd, job.owner or number(job).partition(".")[0]
            own_lines = [line.body for line in found.lines if line.kind is Kind.OUT_OF_MEMORY]
            yield Sign(
                key=Kill(Victim.JOB_ON_A_FULL_HOST if host_was_full else Victim.JOB_OVER_ITS_LIMIT),
                incident=found.execute_host if host_was_full else whose,
                host=found.execute_host,
                detail=own_lines[0] if own_lines else found.words,
                before=2,
                after=2,
                **found.grounds(),
            )

    def of_pool(self, scene: Scene) -> Iterator[MemoryKill]:
        for burst in scene.faults.of(Kind.KERNEL_KILL):
            host, process = burst.last.log.host, kernel_daemon(burst.last)
            # A line with no time of day can be tied to a death by its pid alone.
            reach = inf if burst.last.basis == UNDATED else 30
            yield Sign(
                key=Kill(Victim.UNNAMED_JOB) if process in _JOB_PROCESSES else Kill(Victim.DAEMON, process),
                incident=host,
                evidence=burst.evidence,
                host=host,
                count=burst.count,
                detail=burst.last.text,
                before=reach,
                after=reach,
            )

    def explains(self, sign: MemoryKill, scene: Scene) -> Iterator[JobStopped | Killed]:
        if sign.job:
            yield JobStopped(sign.job.id)
        if sign.key.victim is Victim.DAEMON:
            yield from (Killed(sign.host, sign.key.daemon, event.pid, Signal.KILL) for event in sign.evidence)

    def scope(self, signs: list[MemoryKill]) -> Scope:
        return Scope.JOB if signs[0].key.victim is Victim.JOB_OVER_ITS_LIMIT else Scope.POOL

    def story(self, signs: list[MemoryKill], scene: Scene) -> Story:
        who, kill = Who(signs, scene), signs[0].key
        host = who.hosts(scene.role(kill.daemon or "startd"))
        find_the_hog = Advice(f"On {host}, ", DMESG, " lists what held the memory.")
        reserve = Advice(" Set RESERVED_MEMORY there to keep some back from jobs. Then ", restart("startd"), ".")
        match kill.victim:
            case Victim.JOB_OVER_ITS_LIMIT:
                return Story(
                    f"{sentence(who.jobs)} ran out of memory{who.on_hosts}",
                    who.quote("HTCondor says"),
                    _raise_the_request(who),
                )
            case Victim.JOB_ON_A_FULL_HOST:
                return Story(
                    f"{opening(host)} ran out of memory, and evicted {who.jobs}",
                    who.quote("The job was within its request. The starter says"),
                    Advice(find_the_hog, reserve),
                    knobs=("RESERVED_MEMORY",),
                )
            case Victim.UNNAMED_JOB:
                return Story(
                    f"The kernel on {host} killed a job for memory",
                    who.quote("The job went over its memory limit, or the host ran out. The kernel says"),
                    f"{who.log('startd')} says which job had the slot then. Compare its use with its request_memory.",
                )
            case Victim.DAEMON:
                gives_memory_to_jobs = scene.has_log(signs[-1].host, "startd")
                return Story(
                    f"The kernel on {host} killed condor_{kill.daemon} for memory",
                    f"{opening(host)} ran out of memory, and the kernel chose to kill the {kill.daemon}.",
                    Advice(find_the_hog, reserve if gives_memory_to_jobs else ""),
                    knobs=("RESERVED_MEMORY",) if gives_memory_to_jobs else (),
                )

    def verdict(self, signs: list[MemoryKill], scene: Scene) -> str | None:
        return "it ran out of memory" if signs[0].key.victim is Victim.JOB_OVER_ITS_LIMIT else None

    def mended(self, sign: MemoryKill, scene: Scene) -> bool:
        return scene.stayed_up(sign.host, sign.key.daemon, sign.last) or super().mended(sign, scene)


def _says_the_host_was_full(event: Event) -> bool:
    return event.kind is Kind.OUT_OF_MEMORY and "system is out of memory" in event.body


def _raise_the_request(who: Who) -> Advice:
    if not who.held:
        return Advice("Raise request_memory in the submit file.")
    listings = [job.listing for job in who.held if job.listing]
    requested = max((listing.ad.request_memory_mb or 0 for listing in listings), default=0)
    if not requested:
        # HTCondor would take the word itself for an attribute, and the job would never match again.
        edit = who.run_for(who.held, "condor_qedit", "RequestMemory", "MEGABYTES")
        return Advice("Raise request_memory: ", edit, ", with a number in place of MEGABYTES.", release(who))
    larger = 2 * ceil(requested / _MEMORY_STEP_MB) * _MEMORY_STEP_MB
    edit = who.run_for(who.held, "condor_qedit", "RequestMemory", str(larger))
    return Advice(f"Raise request_memory from {requested} MB. To try {larger} MB, ", edit, ".", release(who))
