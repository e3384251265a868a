"""`condortui`, with no command."""

import gc
import os
import sys
import time
from contextlib import closing

import click
from platformdirs import user_state_path

from condortui.cli.options import Options, with_sources
from condortui.config import config_folder
from condortui.engine import Engine
from condortui.model.intake import InputError
from condortui.model.settings import MIB
from condortui.model.words import one_line
from condortui.sources.plan import start


@click.command(hidden=True)
@with_sources
def console(options: Options) -> None:
    """Open the console."""
    plan, settings = options.resolve()
    if not (plan.demo or plan.targets or plan.stdin or any(map(os.path.exists, plan.paths))):
        raise InputError(f"{one_line(str(plan.paths[0]))}: No such file or directory")
    if not sys.stdout.isatty():
        raise InputError("the console needs a terminal; `condortui snapshot` and `condortui events` do not")
    if not sys.stdin.isatty():
        _read_keys_from_the_terminal()

    os.environ.setdefault("TEXTUAL_FPS", "200")  # It paces only its answer to a change; we choose when to repaint.
    from condortui.ui.app import Console
    from condortui.ui.themes import Themes

    with closing(start(plan, settings, follow=True, interactive=True)) as hub:
        began = time.time()
        engine = Engine(hub, settings, raw_cap=settings.caps.raw_text_mib * MIB)
        themes = Themes(config_folder() / "themes", user_state_path("condortui") / "theme", settings.theme)
        app = Console(engine, themes, lambda: options.window(began, engine.pool.latest, check_order=False))
        gc.set_threshold(1500, 1, 1 << 30)  # Full collections would stall the screen; the app picks its moments.
        sys.setswitchinterval(0.001)  # A key should not wait 5 ms for each busy reader.
        app.run()
        gc.freeze()  # Nothing needs freeing on the way out.
    sys.exit(app.return_code)


def _read_keys_from_the_terminal() -> None:
    """The log comes down the pipe, so the keys must come from elsewhere."""
    try:
        terminal = os.open("/dev/tty", os.O_RDONLY)
    except OSError:
        raise InputError("the console needs a terminal for its keys") from None
    sys.stdin = os.fdopen(os.dup(0))
    os.dup2(terminal, 0)
    os.close(terminal)
