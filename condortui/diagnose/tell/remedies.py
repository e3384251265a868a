"""Advice that several rules give. It is written once, because someone with root will follow it."""

from collections.abc import Iterable

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice, Command, Part
from condortui.model.logs.files import subsystem_of
from condortui.model.words import natural

_HOSTS_THAWED = 4

RECONFIG = Command("condor_reconfig")
START_HTCONDOR = Command("systemctl", "start", "condor")
DMESG = Command("dmesg", "-T")

WAIT_FOR_ORPHANS = " Wait until the old master's daemons have exited, because they still hold HTCondor's port."

KEEP_JOBS_AWAY = Advice(
    Command("condor_off", "-peaceful", "-startd"),
    " there keeps new jobs away and lets running ones finish. ",
    Command("condor_on", "-startd"),
    " brings the host back, but only once its last job has ended.",
)

LEAVE_IT_HELD = "There is nothing to do. It was held on purpose, so leave its release to whoever held it."


def release(who: Who) -> Advice:
    """A last sentence for a fault that holds jobs, or nothing if it holds none now."""
    return Advice(" Then ", who.run_for(who.held, "condor_release"), ".") if who.held else Advice()


def release_or_resubmit(who: Who) -> Advice:
    """Follows advice that may change the submit file. A job that is only released would fail as it did before."""
    if not who.held:
        return Advice()
    if any(job.dagman_id for job in who.held):
        # To remove a node's job fails the node.
        return Advice(
            release(who), " If you changed the submit file, remove the whole DAG and submit it again instead."
        )
    return Advice(release(who), " If you changed the submit file, remove the job and submit it again instead.")


def stop_the_loop(who: Who) -> Advice:
    """A further sentence on jobs that are run again and again, or nothing if none still is."""
    if not who.looping:
        return Advice()
    return Advice(
        " To stop the loop, ", who.run_for(who.looping, "condor_hold"), "; that evicts a job that is running."
    )


def thaw(daemon: str, hosts: Iterable[str | None], scene: Scene) -> Advice:
    """Sentences that let a suspended daemon go on. It is named by pid, because its command line differs by site."""
    sentences: list[Part] = []
    for host in sorted(set(filter(None, hosts)), key=natural)[:_HOSTS_THAWED]:
        pids = [one.pid for one in scene.pool.hosts[host].processes_of(daemon) or () if one.is_frozen]
        command = Command("kill", "-CONT", *(pids or ["PID"]))
        sentences += [" " if sentences else "", f"On {scene.name(host, 'that host')}, run ", command, "."]
    return Advice(*sentences)


def restart(daemon: str) -> Advice:
    """A clause that restarts one daemon that runs, and evicts no job. A plain condor_restart would evict them all."""
    if daemon in ("startd", "starter"):
        return Advice("run ", Command("condor_restart", "-peaceful", "-startd"), ", which waits for running jobs")
    if daemon in ("master", "shared_port"):
        return Advice("run ", Command("condor_restart", "-peaceful"), ", which waits for running jobs")
    if daemon in ("schedd", "shadow"):
        # It is the schedd's graceful stop that evicts its jobs. After a fast one, it reconnects to them.
        return Advice(
            "run ",
            Command("condor_restart", "-fast", "-schedd"),
            ", which leaves jobs running on the execute hosts but interrupts those on the access point itself",
        )
    return Advice("run ", Command("condor_restart", "-daemon", subsystem_of(daemon)))


def start_or_restart(daemon: str, host: str | None, scene: Scene) -> Advice:
    """A clause that makes a daemon start anew. A daemon that is down cannot be told to restart."""
    if is_down(daemon, host, scene) or is_down("master", host, scene):
        return Advice("run ", start_command(daemon, host, scene))
    return restart(daemon)


def start_again(daemon: str, host: str | None, scene: Scene) -> Advice:
    """A sentence on how a daemon that died comes back, once the fault is fixed."""
    if daemon == "master" or is_down("master", host, scene):
        return Advice("Then start HTCondor there with ", START_HTCONDOR, ".")
    return Advice("The master tries again by itself; ", turn_on(daemon), " there makes it try at once.")


def start_command(daemon: str, host: str | None, scene: Scene) -> Command:
    """The master starts a daemon when it is told to, even during a back-off. With no master, nobody would hear."""
    return START_HTCONDOR if daemon == "master" or is_down("master", host, scene) else turn_on(daemon)


def apply_daemon_list(host: str | None, scene: Scene) -> Command:
    """On a reconfig, the master starts the daemons that are new in DAEMON_LIST and forgets those that have gone."""
    return START_HTCONDOR if is_down("master", host, scene) else RECONFIG


def turn_on(daemon: str) -> Command:
    return Command("condor_on", "-daemon", subsystem_of(daemon))


def is_down(daemon: str, host: str | None, scene: Scene) -> bool:
    return host in scene.pool.hosts and scene.pool.hosts[host].is_down(daemon)
