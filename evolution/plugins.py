"""Plug-ins add tasks, algorithms and their parts. One is loaded only when the user asks for it."""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from evolution.files import explained
from sim.errors import UserError
from sim.pluggable import Plugin, install

GROUP = "evoyard.plugins"


def installed_plugins() -> list[str]:
    """The names that `load_plugin` accepts besides files. Listing them runs none."""
    from importlib.metadata import entry_points

    return sorted(entry_points(group=GROUP).names)


def load_plugin(source: str | Path) -> list[str]:
    """Run a `.py` file, or an installed plug-in by name, and return the kinds that it adds.

    Loading one that has been edited replaces its kinds.
    """
    import_module("evolution.runs.treatment")  # the built-in kinds come first
    return install(_find(source))


def _find(source: str | Path) -> Plugin:
    from importlib.metadata import entry_points

    path = Path(source).expanduser()
    if path.suffix.lower() == ".py":
        if not path.is_file():
            raise UserError(f"{path}: there is no such plug-in file.")
        return _read(path.name, path.resolve())
    for entry in entry_points(group=GROUP, name=str(source)):
        module = sys.modules.get(entry.module)
        spec = None if module else find_spec(entry.module)
        if file := (module and module.__file__) or (spec and spec.origin):
            return _read(entry.name, Path(file), entry.module)
    installed = ", ".join(installed_plugins()) or "none"
    raise UserError(f'"{source}" is neither a .py file nor an installed plug-in (installed: {installed}).')


def _read(name: str, path: Path, module: str = "") -> Plugin:
    with explained(path):
        return Plugin(name, str(path), path.read_bytes(), module)
