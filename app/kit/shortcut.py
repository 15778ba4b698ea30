"""Puts a shortcut to the window on the desktop."""

import shlex
import sys
from pathlib import Path
from shutil import which
from sysconfig import get_path

from platformdirs import user_desktop_path
from PySide6.QtCore import QFile

import resources
from evolution.files import explained, write_text
from sim.errors import UserError


def make_shortcut(folder: Path | None = None, system: str = sys.platform) -> Path:
    """It starts this very installation, so it must be made again if that moves."""
    folder = folder or user_desktop_path()
    if not (program := which("evoyard-window", path=get_path("scripts"))):
        raise UserError("Evoyard is not installed in this Python, so a shortcut would have nothing to start.")
    path = folder / ("Evoyard" + {"win32": ".lnk", "darwin": ".command"}.get(system, ".desktop"))
    with explained(path):
        folder.mkdir(parents=True, exist_ok=True)
        if system == "win32":
            path.unlink(missing_ok=True)
            if not (link := QFile(program)).link(str(path)):
                raise UserError(f"{path}: {link.errorString()}")
        else:
            write_text(path, f"#!/bin/sh\nexec {shlex.quote(program)}\n" if system == "darwin" else _entry(program))
            path.chmod(0o755)
    return path


def _entry(program: str) -> str:
    """In a desktop entry a command is escaped twice: as an argument, and as a value."""
    quoted = "".join(f"\\{letter}" if letter in '"`$\\' else letter for letter in program)
    values = {
        "Type": "Application",
        "Name": "Evoyard",
        "Comment": "Evolve robot controllers",
        "Exec": f'"{quoted.replace("%", "%%")}" %f',
        "Icon": str(resources.FOLDER / "icons" / "evoyard.svg"),
    }
    escaped = str.maketrans({"\\": "\\\\", "\n": "\\n"})
    return "[Desktop Entry]\n" + "".join(f"{key}={value.translate(escaped)}\n" for key, value in values.items())
