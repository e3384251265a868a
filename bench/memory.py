"""A day of steady work, through the engine as the console drives it."""

from pathlib import Path

from bench.inputs import Work
from condortui.engine import Engine
from condortui.model.intake import Chunk
from condortui.model.settings import MIB, Settings
from condortui.sources.hub import Hub

JOBS_AN_HOUR = 7200


def day(_: Path) -> str:
    settings, work, began = Settings(), Work(hosts=50, slots=8), 1798156800
    engine = Engine(Hub("", "saved"), settings, settings.caps.raw_text_mib * MIB)
    sizes = []
    for second in range(0, 24 * 3600, 300):
        texts: dict[tuple[str, str], str] = {}
        jobs = (work.job(began + second + n * 3600 / JOBS_AN_HOUR) for n in range(JOBS_AN_HOUR // 12))
        for host, file, text in (piece for job in jobs for piece in job) if second else work.opening(began):
            texts[host, file] = texts.get((host, file), "") + text
        for (host, file), text in texts.items():
            engine.accept(Chunk(host, file, text, began + second))
        while engine.advance(1) or not engine.is_settled:
            pass
        if (second + 300) % (4 * 3600) == 0:
            sizes.append(f"{int(Path('/proc/self/statm').read_text().split()[1]) / 256:.0f}")
    return f"{JOBS_AN_HOUR * 24:,} jobs; MB resident every 4 hours: {', '.join(sizes)}"
