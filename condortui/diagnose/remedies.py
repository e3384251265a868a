"""Advice that several rules give. It is written once, because someone with root will follow it."""

from condortui.diagnose.scene import Scene
from condortui.diagnose.who import Who
from condortui.model.advice import Advice, Command
from condortui.model.files import subsystem_of

RECONFIG = Command("condor_reconfig")
START_HTCONDOR = Command("systemctl", "start", "condor")
DMESG = Command("dmesg", "-T")

KEEP_JOBS_AWAY = Advice(
    Command("condor_off", "-peaceful", "-startd"),
    " there keeps new jobs away and lets running ones finish; ",
    Command("condor_on", "-startd"),
    " undoes that.",
)


def release(who: Who) -> Advice:
    """A last sentence for a fault that holds jobs, or nothing if none is held now."""
    if not who.any_job_is_held:
        return Advice()
    return Advice(" Then ", who.run_for_jobs("condor_release"), ".")


def restart(daemon: str) -> Advice:
    """A clause that restarts one daemon and no other. A plain condor_restart would evict every job on the host."""
    if daemon in ("startd", "starter"):
        return Advice("run ", Command("condor_restart", "-peaceful", "-startd"), ", which waits for running jobs")
    if daemon == "master":
        return Advice("run ", Command("condor_restart", "-peaceful"), ", which waits for running jobs")
    parent = "schedd" if daemon == "shadow" else daemon
    return Advice("run ", Command("condor_restart", "-daemon", subsystem_of(parent)))


def start_again(daemon: str, host: str | None, scene: Scene) -> Advice:
    """A sentence on how a daemon that died comes back, once the fault is fixed."""
    if daemon == "master" or (host in scene.pool.hosts and scene.pool.hosts[host].is_down("master")):
        return Advice("Then start HTCondor there with ", START_HTCONDOR, ".")
    return Advice("The master tries again by itself; ", turn_on(daemon), " there makes it try at once.")


def turn_on(daemon: str) -> Command:
    return Command("condor_on", "-daemon", subsystem_of(daemon))
