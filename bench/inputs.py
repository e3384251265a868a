"""Big pools, made from the recorded `busy` one or from its shapes."""

import re
import tarfile
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

RECORDINGS = Path(__file__).parent.parent / "tests/recorded"


def recorded(name: str) -> dict[tuple[str, str], bytes]:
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

    def __init__(self, hosts: int, slots: int) -> None:
        self.hosts, self.slots, self._jobs = hosts, slots, count(1)

    def opening(self, instant: float) -> Iterator[tuple[str, str, str]]:
        at = stamp(instant)
        yield "ap", "SchedLog", f"{at} DaemonCore: command socket at <198.18.0.1:9618?alias=ap>\n"
        for host in range(self.hosts):
            lines = (f"{at} slot{slot}: Changing state: Owner -> Claimed\n" for slot in range(1, self.slots + 1))
            yield f"ep{host}", "StartLog", "".join(lines)

    def job(self, instant: float) -> Iterator[tuple[str, str, str]]:
        n, at = next(self._jobs), stamp(instant)
        host, slot, pid = f"ep{n * 7 % self.hosts}", f"slot{n // self.hosts % self.slots + 1}", n % 30000 + 100
        where = f"{slot}@{host} <198.19.{n * 7 % self.hosts // 250}.{n * 7 % self.hosts % 250}:9618?alias={host}>"
        noise = f"{at} (pid:{pid}) Set filetransfer runtime ads to /var/lib/condor/execute/dir_{pid}/.job.ad\n" * 21

        def lines(*messages: str) -> str:
            return "".join(f"{at} {message}\n" for message in messages)

        yield "ap", "SchedLog", noise + lines(
            f"Started shadow for job {n}.0 on {where} for alice, (shadow pid = {pid})",
            f"Shadow pid {pid} for job {n}.0 exited with status 100",
        )  # fmt: skip
        yield "ap", "ShadowLog", noise + lines(
            f"({n}.0) ({pid}): Request to run on {where} was ACCEPTED",
            f"({n}.0) ({pid}): Job {n}.0 terminated: exited with status 0",
        )  # fmt: skip
        yield host, "StartLog", lines(
            f"{slot}: Got activate_claim request from shadow (198.18.0.1)", f"{slot}: Remote job ID is {n}.0",
            f"{slot}: Changing activity: Idle -> Busy", f"{slot}: Changing activity: Busy -> Idle",
        )  # fmt: skip
        yield host, f"StarterLog.{slot}", noise + lines(
            "Communicating with shadow <198.18.0.1:9618?alias=ap>", f"Starting a VANILLA universe job with ID: {n}.0",
            f"Create_Process succeeded, pid={pid}", f"Process exited, pid={pid}, status=0",
        )  # fmt: skip


def append(root: Path, pieces: Iterator[tuple[str, str, str]]) -> None:
    texts: dict[tuple[str, str], list[str]] = {}
    for host, file, text in pieces:
        texts.setdefault((host, file), []).append(text)
    for (host, file), parts in texts.items():
        (root / host).mkdir(parents=True, exist_ok=True)
        with (root / host / file).open("a") as log:
            log.writelines(parts)
