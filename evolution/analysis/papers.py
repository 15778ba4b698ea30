"""What a task's paper adds to the analysis. It is in `evolution.papers`, in a package with the task's name."""

from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

from sim.task import Task

PACKAGE = "evolution.papers"


def paper_module(task: Task, name: str) -> ModuleType | None:
    """`name` is "claims" or "exhibits"."""
    known = [each.name for each in iter_modules(import_module(PACKAGE).__path__) if each.ispkg]
    return import_module(f"{PACKAGE}.{task.kind}.{name}") if task.kind in known else None
