"""What `evoyard doctor` finds out without Qt."""

import os
import platform
import sqlite3
from collections.abc import Iterator
from importlib.util import find_spec

from rich.filesize import decimal

from evolution.plugins import installed_plugins
from evolution.studies.environment import machine
from sim.errors import UserError
from sim.kernel_cache import cache_root
from sim.lanes.numbers import VECTOR_BITS, WIDTH
from sim.task import Task
from sim.workers import core_count


def findings() -> Iterator[tuple[str, str]]:
    versions = dict(machine())
    yield "Evoyard", versions.pop("evoyard")
    yield "System", f"{platform.platform()}, Python {versions.pop('python')}, SQLite {sqlite3.sqlite_version}"
    yield "CPU", f"{versions.pop('cpu')}, {core_count()} cores"
    yield "Vector width", f"{VECTOR_BITS} bits, {WIDTH} worlds at once"
    yield "Libraries", ", ".join(f"{name} {version}" for name, version in versions.items())
    for kind, member in Task.members().items():
        task = member.model_validate(kind)
        yield f"{kind} on {task.engine}", "ready" if task.compiled() else "compiles when it is first used"
        if task.reference_engine != task.engine:
            yield f"{kind} on {task.reference_engine}", _engine(task.replace(engine=task.reference_engine))
    yield "Kernel cache", _cache()
    yield "Dask", "installed" if find_spec("distributed") else 'not installed; the "cluster" extra adds it'
    yield "Plug-ins", ", ".join(installed_plugins()) or "none installed"


def _engine(task: Task) -> str:
    try:
        task.require_engine()
    except UserError as error:
        return f"missing. {error}"
    return "installed"


def _cache() -> str:
    root = cache_root()
    if not os.access(next(folder for folder in (root, *root.absolute().parents) if folder.exists()), os.W_OK):
        return f"{root} is read-only, so only what is ready can run. Set EVOYARD_CACHE to a folder of your own."
    return f"{root}, {decimal(sum(file.stat().st_size for file in root.rglob('*') if file.is_file()))}; safe to delete"
