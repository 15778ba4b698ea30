"""Opens the window, or runs a command. Commands import no Qt, so those that need it are added here."""

import os
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from typing import Annotated

from typer import Argument

from evolution.commands.cli import cli, execute
from evolution.commands.options import Plugins, load_plugins
from sim.errors import UserError


@cli.command("open")
def open_window(
    file: Annotated[Path | None, Argument(metavar="FILE", help="A study, a design or a controller.")] = None,
    plugins: Plugins = None,
) -> None:
    """Open the window. The word "open" may be left out."""
    if file and not file.exists():
        raise UserError(f"{file} does not exist.")
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise UserError("There is no display to open the window on. The commands need none: see evoyard --help.")
    load_plugins(plugins)
    from app.launch import launch

    sys.exit(launch(file))


@cli.command("doctor")
def doctor() -> None:
    """Report on OpenGL, the vector width, the engines and the cache."""
    from evolution.commands.doctor import findings

    for subject, finding in (*findings(), ("OpenGL", _opengl())):
        print(f"{subject:20}{finding}")


@cli.command("shortcut")
def shortcut() -> None:
    """Put a shortcut to the window on the desktop."""
    from app.kit.shortcut import make_shortcut

    print(make_shortcut())


def _opengl() -> str:
    """Asked in another process, because Qt aborts if it has no display or lacks a system library."""
    command, folder = [sys.executable, "-m", "app.replay.world.probe"], Path(__file__).parent
    probe = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    reason = next((line for line in probe.stderr.splitlines() if line and not line.startswith((" ", "Traceback"))), "")
    return probe.stdout.strip() or f"unknown, as the window cannot open here. Commands still work. ({reason})"


def names_no_command(arguments: list[str]) -> bool:
    """Whether they give nothing but plug-ins and, perhaps, a file."""
    words = (word for before, word in pairwise(["", *arguments]) if before != "--plugin")
    first = next((word for word in words if not word.startswith("--plugin")), None)
    commands = [command.name for command in cli.registered_commands]
    return first is None or (first not in commands and (Path(first).is_file() or bool(Path(first).suffix)))


def main() -> None:
    arguments = sys.argv[1:]
    execute(["open", *arguments] if names_no_command(arguments) else arguments)


if __name__ == "__main__":
    main()
