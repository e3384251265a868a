"""The command line. It is only wiring, and imports what a command needs when that command runs."""

import os
import sys
from typing import Any

import click
from click.shell_completion import CompletionItem

from condortui import __version__
from condortui.cli.console import console
from condortui.cli.doctor import doctor
from condortui.cli.events import events
from condortui.cli.snapshot import snapshot
from condortui.model.intake import InputError


class _Commands(click.Group):
    """With no command, the console."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        own = args[:1] in (["--help"], ["-h"], ["--version"]) or (ctx.resilient_parsing and not args)
        if not own:
            at = self._command_at(args)
            args = ["console", *args] if at is None else [args[at], *args[:at], *args[at + 1 :]]
        return super().parse_args(ctx, args)

    def _command_at(self, args: list[str]) -> int | None:
        """Options may come before the command, as in `condortui -F config snapshot`."""
        valued = {name for option in console.params if not getattr(option, "is_flag", True) for name in option.opts}
        at = 0
        while at < len(args) and args[at].startswith("-") and args[at] not in ("-", "--"):
            at += 1 + (args[at] in valued)
        return at if at < len(args) and args[at] in self.commands else None

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        return [
            *super().shell_complete(ctx, incomplete),
            *console.shell_complete(console.make_context("", []), incomplete),
        ]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_commands(ctx, formatter)
        console.format_options(ctx, formatter)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"condortui: {error}", err=True)
            ctx.exit(2)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python complains again at exit.
            ctx.exit(0)
        except KeyboardInterrupt:
            ctx.exit(130)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]}, subcommand_metavar="[COMMAND] [SOURCE]..."
)
@click.version_option(__version__, prog_name="condortui")
def main() -> None:
    """Watch an HTCondor pool's logs, and see why jobs do not run. With no command, opens the console.

    \b
    SOURCE is any of:
      ep2  admin@ep2  ep2:/scratch/log  'ep[01-40]'   hosts, over SSH
      a folder                                        one host's logs, or a subfolder for each host
      a file, an archive, a bundle, or -              a log, or a pasted excerpt

    Try it with no pool: condortui --demo
    """


for command in (console, snapshot, events, doctor):
    main.add_command(command)
