"""The command line. Slow imports wait until the command that needs them runs."""

import logging
import sys
from typing import Any

import click
from click.shell_completion import CompletionItem

from condortui import __version__
from condortui.cli.console import console
from condortui.cli.doctor import doctor
from condortui.cli.events import events
from condortui.cli.exits import ExitStatus
from condortui.cli.history import history
from condortui.cli.output import give_up_on, is_write_error, remark, tell_of_write_error
from condortui.cli.silence import silence
from condortui.cli.snapshot import snapshot
from condortui.cli.termination import tidy_termination
from condortui.cli.tuning import skip_collection_at_exit
from condortui.cli.watch import watch
from condortui.model.intake import InputError

_OWN_OPTIONS = ("--help", "-h", "--version")

_log = logging.getLogger(__name__)


class _Commands(click.Group):
    """A group that runs the console when no command is named."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_own_option = bool(args) and args[0] in _OWN_OPTIONS
        is_completing_a_command = ctx.resilient_parsing and not args
        if not (is_own_option or is_completing_a_command):
            args = self._with_command_first(args)
        return super().parse_args(ctx, args)

    def _with_command_first(self, args: list[str]) -> list[str]:
        """Options may come before the command, as in `condortui -F config snapshot`."""
        takes_a_value = {
            name
            for option in console.params
            if isinstance(option, click.Option) and not option.is_flag
            for name in option.opts
        }
        index = 0
        while index < len(args) and args[index].startswith("-") and args[index] not in ("-", "--"):
            index += 2 if args[index] in takes_a_value else 1
        if index < len(args) and args[index] in self.commands:
            return [args[index], *args[:index], *args[index + 1 :]]
        return ["console", *args]

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        return [
            *super().shell_complete(ctx, incomplete),
            *console.shell_complete(console.make_context("", []), incomplete),
        ]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_commands(ctx, formatter)
        console.format_options(ctx, formatter)

    def invoke(self, ctx: click.Context) -> Any:
        skip_collection_at_exit()
        try:
            with tidy_termination():
                return super().invoke(ctx)
        except InputError as error:
            remark(str(error))
            ctx.exit(ExitStatus.BAD_INPUT)
        except BrokenPipeError:
            give_up_on(sys.stdout)  # The reader has gone, as with `| head`.
            ctx.exit(ExitStatus.OK)
        except OSError as error:
            if not is_write_error(error):
                _log.exception("crashed")
                raise
            tell_of_write_error(error)
            ctx.exit(ExitStatus.BAD_INPUT)
        except KeyboardInterrupt:
            ctx.exit(ExitStatus.INTERRUPTED)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except Exception:
            _log.exception("crashed")
            raise


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]}, subcommand_metavar="[COMMAND] [SOURCE]..."
)
@click.version_option(__version__, prog_name="condortui")
def main() -> None:
    """Watch an HTCondor pool's logs, and see why jobs do not run. With no command, the console opens.

    \b
    SOURCE is any of:
      ep2  admin@ep2  ep2:/scratch/log  'ep[01-40]'   hosts, over SSH
      a folder                                        one host's logs, or a subfolder for each host
      a file, an archive, a bundle, or -              a log, or a pasted excerpt

    To try it without a pool, run: condortui --demo
    """


for command in (console, snapshot, watch, history, events, silence, doctor):
    main.add_command(command)
