"""A day of steady work, through the engine as the console drives it."""

from pathlib import Path

from bench.inputs import Work, by_log
from bench.measure import resident_megabytes
from condortui.engine import Engine
from condortui.model.intake import Chunk
from condortui.model.settings import MIB, Settings
from condortui.sources.hub import Hub

JOBS_AN_HOUR = 7200
HOUR = 3600
STEP = 300  # The engine is given this many seconds of logs at a time.
MIDNIGHT = 1798156800


def day(_: Path) -> str:
    settings = Settings()
    work = Work(hosts=50, slots=8, churn=True)
    engine = Engine(Hub("", "saved"), settings, settings.caps.raw_text_mib * MIB)
    sizes = []
    for second in range(0, 24 * HOUR, STEP):
        now = MIDNIGHT + second
        if second == 0:
            pieces = work.opening(now)
        else:
            starts = [now + n * HOUR / JOBS_AN_HOUR for n in range(JOBS_AN_HOUR * STEP // HOUR)]
            pieces = (piece for start in starts for piece in work.job(start))
        for piece in by_log(pieces):
            engine.accept(Chunk(piece.host, piece.file, piece.text, now))
        while engine.advance(1) or not engine.is_settled:
            pass
        if (second + STEP) % (4 * HOUR) == 0:
            sizes.append(f"{resident_megabytes():.0f}")
    return f"{JOBS_AN_HOUR * 24:,} jobs; MB resident every 4 hours: {', '.join(sizes)}"
