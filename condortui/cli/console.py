"""`condortui`, with no command."""

import os
import sys
import time
from contextlib import closing

import click
from platformdirs import user_state_path

from condortui import __version__
from condortui.cli.options import Options, with_sources
from condortui.cli.reading import complain, journal_of, silences_of
from condortui.cli.termination import ending_by
from condortui.cli.tuning import quick_answers_to_keys
from condortui.config import config_folder
from condortui.engine import Engine
from condortui.model.intake import InputError
from condortui.model.settings import MIB
from condortui.model.words import one_line
from condortui.sources.plan import start

_STDIN_FD = 0
_WAIT_FOR_THE_JOURNAL = 0.05  # Seconds. No key is answered meanwhile.
_FRAMES_PER_SECOND = "200"  # With a high limit, Textual paints a change at once. We decide how often things change.


@click.command(hidden=True)
@with_sources
@click.version_option(__version__, prog_name="condortui")
def console(options: Options) -> None:
    """Open the console."""
    plan, settings = options.resolve(keeps_arguments=True)
    has_only_paths = not (plan.demo or plan.targets or plan.stdin)
    if has_only_paths and not any(map(os.path.exists, plan.paths)):
        raise InputError(f"{one_line(str(plan.paths[0]))}: No such file or directory")
    if not sys.stdout.isatty():
        raise InputError("the console needs a terminal. Without one, use `condortui snapshot` or `condortui events`")
    if not sys.stdin.isatty():
        _read_keys_from_the_terminal()

    os.environ.setdefault("TEXTUAL_FPS", _FRAMES_PER_SECOND)  # Textual reads this when it is imported.
    from condortui.ui.app import Console
    from condortui.ui.themes import Themes

    with closing(start(plan, settings, follow=True, interactive=True)) as hub:
        began = time.time()
        engine = Engine(hub, settings, raw_cap=settings.caps.raw_text_mib * MIB, silences=silences_of(plan, settings))
        themes = Themes(config_folder() / "themes", user_state_path("condortui") / "theme", settings.theme)
        app = Console(
            engine,
            themes,
            lambda: options.window(began, engine.pool.latest, check_order=False),
            journal_of(plan, settings, _WAIT_FOR_THE_JOURNAL),
        )
        with ending_by(app.quit_soon):
            with quick_answers_to_keys():
                app.run()
            complain(app.alerts.close())
    sys.exit(app.return_code)


def _read_keys_from_the_terminal() -> None:
    """Textual reads keys from descriptor 0, where the piped log is. Move the log, and put the terminal there."""
    try:
        terminal = os.open("/dev/tty", os.O_RDONLY)
    except OSError:
        raise InputError("the console needs a terminal to read keys from") from None
    sys.stdin = os.fdopen(os.dup(_STDIN_FD))
    os.dup2(terminal, _STDIN_FD)
    os.close(terminal)
