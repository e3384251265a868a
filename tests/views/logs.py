"""Small pools for the tests of views, exports and the console."""

from dataclasses import replace

from condortui.model.advice import Advice, Command
from condortui.model.intake import Chunk, HostReport, Link
from tests.helpers import NOW, dated, engine_of
from tests.samples import AP, DENIAL, EP, activated, banner, logged, shadowed

COMMAND = Command("condor_config_val", "-subsystem", "STARTD", "-v", "a <b> & c", "DENY_DAEMON")
BAD_FILE_NAME = "/home/eve/`rm -rf important`.dat"


def changes(first, last):
    """One line a second from 10:00:00, each about a slot of its own."""
    return "".join(
        f"10:{n // 60:02}:{n % 60:02} slot{n + 1}: Changing state: Owner -> Unclaimed\n" for n in range(first, last)
    )


def say(engine, text, host="ep1", file="StartLog"):
    engine.accept(Chunk(host, file, dated(text), NOW))
    engine.settle()


def with_finding(**fields):
    """A pool with one finding, which has these fields."""
    engine = engine_of({"ep1/StartLog": f"10:00:00 {DENIAL}x"})
    (finding,) = engine.pool.findings
    engine.pool.findings = [replace(finding, **fields)]
    return engine


def advice_about_a_bad_file():
    return Advice(f"Look at {BAD_FILE_NAME}. Then run ", COMMAND, " on the host.")


def with_long_names():
    """Two hosts share the short name ep2. The others are alone with theirs."""
    hosts = ("ep1.pool.test", "ep2.east.test", "ep2.west.test")
    logs = {f"{host}/StartLog": changes(0, 1) for host in hosts}
    logs["ep1.pool.test/StartLog"] += activated("1.0", "10:00:05") + f"10:00:09 {DENIAL}x"
    logs["ap1.pool.test/SchedLog"] = banner("schedd", AP) + shadowed("1.0", "10:00:04")
    return engine_of(logs)


def pasted_mail():
    """Lines of a master and a startd, from a host whose name is not known."""
    started = banner("startd", "<192.0.2.21:9618>") + changes(0, 1)
    stopped = "10:05:00 **** condor_master (condor_MASTER) pid 7 EXITING WITH STATUS 0"
    engine = engine_of({"mail.txt/StartLog": started, "mail.txt/MasterLog": stopped})
    engine.accept(HostReport("mail.txt", Link.SAVED, named=False, partial=("StartLog",)))
    engine.settle()
    return engine


def with_exit(status):
    """A pool whose one job ran to its end."""
    log = (
        logged(0, "10:00:00", f"Job submitted from host: {AP}")
        + logged(1, "10:00:01", f"Job executing on host: {EP}")
        + logged(5, "10:00:09", f"Job terminated.\n\t(1) Normal termination (return value {status})")
    )
    return engine_of({"ap1/EventLog": log})
