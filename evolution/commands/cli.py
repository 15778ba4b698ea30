"""Gathers the commands, and gives them all the same manners."""

import errno
import io
import os
import signal
import sys
from collections.abc import Sequence

from typer import Typer

from evolution.commands import evaluating, files, reporting, running
from evolution.commands.display import say
from evolution.commands.options import Plugins, load_plugins
from sim.errors import UserError

BAD_INPUT = 2

cli = Typer(
    help="Evolve robot controllers. With no command, or with just a FILE, it opens the window.",
    add_completion=False,
    rich_markup_mode=None,  # plain help is twice as quick to appear
    pretty_exceptions_enable=False,
    result_callback=lambda *_, **__: sys.stdout.flush(),  # while Typer still looks out for a closed pipe
    context_settings={"help_option_names": ["-h", "--help"], "terminal_width": 110},
)
for command in (
    files.presets,
    files.settings,
    running.estimate,
    running.run,
    running.resume,
    running.branch,
    files.status,
    files.merge,
    files.copy,
    files.export,
    reporting.report,
    reporting.tests,
    evaluating.evaluate,
    evaluating.convert,
):
    cli.command(command.__name__)(command)


@cli.callback()
def before_any_command(plugins: Plugins = None) -> None:
    load_plugins(plugins)


def execute(arguments: Sequence[str]) -> None:
    """Run a command, and exit. Typer itself is quiet about Ctrl-C and a closed pipe."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that scratch files are removed
    try:
        cli(arguments, prog_name="evoyard")
    except UserError as error:
        say(str(error))
        sys.exit(BAD_INPUT)
    except OSError as error:  # such as a full disk behind standard output
        if sys.platform == "win32" and (error.errno, error.filename) == (errno.EINVAL, None):  # its closed pipe
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the last flush would complain
        else:
            say(str(error))
        sys.exit(1)
    except Exception as error:
        from sim.pluggable import blamed

        if (found := blamed(error)) is error:
            raise
        say(str(found))
        sys.exit(1)
