"""Big pools, made from the recorded `busy` one or from its shapes."""

import re
import tarfile
import time
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

RECORDINGS = Path(__file__).parent.parent / "tests/recorded"


class Piece(NamedTuple):
    """Some lines of one log."""

    host: str
    file: str
    text: str


def recorded(name: str) -> dict[tuple[str, str], bytes]:
    """The logs of a recorded pool, by host and file name."""
    with tarfile.open(RECORDINGS / f"{name}.tar.xz") as archive:
        members = [member for member in archive if "Log" in member.name and "ProcLog" not in member.name]
        return {Path(member.name).parts[1:]: archive.extractfile(member).read() for member in members}


def copies(scratch: Path, name: str, number: int) -> Path:
    """Each copy gets its own host names and addresses."""
    target = scratch / f"{name}-{number}"
    if target.exists():
        return target
    for (host, file), text in recorded(name).items():
        for copy in range(number):
            renamed = re.sub(rb"\b(cm|ap\d|ep\d)\.pool\.test", rb"\1-%d.pool.test" % copy, text)
            (target / f"{host}-{copy}").mkdir(parents=True, exist_ok=True)
            (target / f"{host}-{copy}" / file).write_bytes(renamed.replace(b"192.0.2.", b"198.18.%d." % copy))
    return target


def stamp(instant: float) -> str:
    return time.strftime("%m/%d/%y %H:%M:%S", time.localtime(instant))


class Work:
    """Steady work on a pool of any size. A job is 75 lines, 12 of them meaningful, as in `busy`."""

    LINES = 75

    def __init__(self, hosts: int, slots: int, churn: bool = False) -> None:
        """With `churn`, each job has a StarterLog of its own, and every other job runs on a new glidein."""
        self.churn = churn
        self.hosts = hosts
        self.slots = slots
        self._clusters = count(1)

    def opening(self, instant: float) -> Iterator[Piece]:
        at = stamp(instant)
        yield Piece("ap", "SchedLog", f"{at} DaemonCore: command socket at <198.18.0.1:9618?alias=ap>\n")
        for host in range(self.hosts):
            lines = (f"{at} slot{slot}: Changing state: Owner -> Claimed\n" for slot in range(1, self.slots + 1))
            yield Piece(f"ep{host}", "StartLog", "".join(lines))

    def job(self, instant: float) -> Iterator[Piece]:
        cluster = next(self._clusters)
        job = f"{cluster}.0"
        at = stamp(instant)
        host_number = cluster * 7 % self.hosts  # One job after another goes to hosts that are not neighbours.
        host = f"ep{host_number}"
        is_on_a_glidein = self.churn and cluster % 2 == 0
        if is_on_a_glidein:
            host = f"glidein{cluster}.site.test"
        slot = f"slot{cluster // self.hosts % self.slots + 1}"
        pid = cluster % 30000 + 100
        where = f"{slot}@{host} <198.19.{host_number // 250}.{host_number % 250}:9618?alias={host}>"
        noise = f"{at} (pid:{pid}) Set filetransfer runtime ads to /var/lib/condor/execute/dir_{pid}/.job.ad\n" * 21

        def lines(*messages: str) -> str:
            return "".join(f"{at} {message}\n" for message in messages)

        schedd = lines(
            f"Started shadow for job {job} on {where} for alice, (shadow pid = {pid})",
            f"Shadow pid {pid} for job {job} exited with status 100",
        )
        shadow = lines(
            f"({job}) ({pid}): Request to run on {where} was ACCEPTED",
            f"({job}) ({pid}): Job {job} terminated: exited with status 0",
        )
        startd = lines(
            f"{slot}: Got activate_claim request from shadow (198.18.0.1)",
            f"{slot}: Remote job ID is {job}",
            f"{slot}: Changing activity: Idle -> Busy",
            f"{slot}: Changing activity: Busy -> Idle",
        )
        starter = lines(
            "Communicating with shadow <198.18.0.1:9618?alias=ap>",
            f"Starting a VANILLA universe job with ID: {job}",
            f"Create_Process succeeded, pid={pid}",
            f"Process exited, pid={pid}, status=0",
        )
        yield Piece("ap", "SchedLog", noise + schedd)
        yield Piece("ap", "ShadowLog", noise + shadow)
        if not is_on_a_glidein:
            yield Piece(host, "StartLog", startd)
            yield Piece(host, f"StarterLog.{job if self.churn else slot}", noise + starter)


def by_log(pieces: Iterable[Piece]) -> list[Piece]:
    """Joins the pieces of each log into one."""
    texts: dict[tuple[str, str], list[str]] = {}
    for piece in pieces:
        texts.setdefault((piece.host, piece.file), []).append(piece.text)
    return [Piece(host, file, "".join(parts)) for (host, file), parts in texts.items()]


def append(root: Path, pieces: Iterable[Piece]) -> None:
    for piece in by_log(pieces):
        (root / piece.host).mkdir(parents=True, exist_ok=True)
        with (root / piece.host / piece.file).open("a") as log:
            log.write(piece.text)
