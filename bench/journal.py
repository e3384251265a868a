"""The journal of a big pool after 90 days."""

import os
import random
import time
from pathlib import Path

from bench.terminal import console
from condortui.journal import journal as entries
from condortui.journal.journal import Journal
from condortui.journal.names import path_of
from condortui.journal.problems import note_missed
from condortui.model.answer import Excerpt
from condortui.model.condor.vitals import Vital
from condortui.model.finding import Finding
from condortui.model.identity import Identity
from condortui.model.lengths import DAY, HOUR
from condortui.model.logs.kinds import Severity
from condortui.model.past import Figure, Sample, vital_name
from condortui.model.settings import Settings
from condortui.pool.pool import Pool

PROBLEMS_A_DAY = 300
SCHEDDS = 50


def ninety_days(scratch: Path) -> str:
    """A sample every 10 s, and problems whose stories are as long as they can be."""
    os.environ["XDG_STATE_HOME"] = str(scratch / "state")
    now, path, pool = int(time.time()), path_of("localhost"), Pool(Settings())
    for day in range(now - 90 * DAY, now, DAY):
        with Journal(path).transaction(is_writing=True) as db:
            samples = (
                Sample(at, {name: random.randrange(100_000) for name in Figure}) for at in range(day, day + DAY, 10)
            )
            entries.note_samples(db, samples, is_whole=True)
            vitals = {
                vital_name("schedd", f"ap{n}.example.org", vital): 0.123 for n in range(SCHEDDS) for vital in Vital
            }
            for minute in range(day, day + DAY, 60) if day >= now - 2 * DAY else ():
                entries.note_vitals(db, Sample(minute, vitals))
            note_missed(db, map(_problem, range(day, day + DAY, DAY // PROBLEMS_A_DAY)), pool)
            entries.thin(db, day + DAY)
    times = {}
    with console("localhost", "--transport", "ssh", "-F", "none", "--exclude", "*") as terminal:
        terminal.wait_for("Problems")
        for name, key, words in (
            ("a day", "P", "the day before"),
            ("a week", "h", "the week before"),
            ("History", "Y", "Over"),
        ):
            began = time.perf_counter()
            terminal.type(key)
            terminal.wait_for(words)
            times[name] = time.perf_counter() - began
    opens = ", ".join(f"{name} in {seconds:.2f} s" for name, seconds in times.items())
    return f"{path.stat().st_size / 1e6:.0f} MB; the console shows {opens}"


def _problem(at: int) -> Finding:
    hosts = tuple(f"ep{random.randrange(5000)}.example.org" for _ in range(20))
    jobs = tuple(f"ap1.example.org#{at}.{n}" for n in range(20))
    answers = tuple(Excerpt(hosts[0], "StartLog", at, "line " * 120, is_a_line=True) for _ in range(5))
    times, words = (at, at + HOUR / 4), ("summary " * 12, "cause " * 100, "advice " * 60)
    return Finding(
        f"f{at:08x}",
        "daemon-down",
        Severity.ERROR,
        "seen",
        None,
        False,
        1,
        *times,
        *words,
        hosts,
        jobs,
        (),
        "",
        answers=answers,
        identity=Identity("daemon-down"),
    )
