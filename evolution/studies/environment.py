"""What a run's exact history depends on, beside its settings and seed."""

import platform
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study
from sim.errors import UserError
from sim.task import Task

LIBRARIES = ("evoyard", "numpy", "numba", "llvmlite", "neat-python", "cmaes", "gymnasium", "box2d")


def environment(task: Task) -> dict[str, str]:
    return {"physics": physics(task), **machine()}


def physics(task: Task) -> str:
    return f"{task.kind} {task.engine} {task.physics_version}"


@cache
def machine() -> dict[str, str]:
    from llvmlite.binding import get_host_cpu_name

    cpu = f"{platform.machine()} {get_host_cpu_name()}"
    return {"cpu": cpu, "python": platform.python_version(), **{name: _version(name) for name in LIBRARIES}}


def _version(library: str) -> str:
    try:
        return version(library)
    except PackageNotFoundError:
        return "not installed"


def check_can_continue(study: Study, run: RunInfo) -> None:
    """Refuse a run whose next generation would not follow from its last."""
    if not run.generations:
        return
    check_same_physics(study, run)
    if not study.has_checkpoint(run):
        raise UserError(f'{study.path}: "{run.name}" has no checkpoint, as in a compact copy, so it cannot go on.')


def check_same_physics(study: Study, run: RunInfo) -> None:
    now = physics(study.task(run.treatment))
    for recorded in study.environments(run).values():
        if recorded.get("physics") != now:
            raise UserError(
                f'{study.path}: "{run.name}" ran on the physics "{recorded.get("physics")}", but this Evoyard has '
                f'"{now}", so it cannot go on. Its results still open. To resume it, use Evoyard '
                f"{recorded.get('evoyard')}."
            )


def changes_since(study: Study, runs: list[RunInfo]) -> list[str]:
    """How this machine differs from those that last ran `runs`, as in "numba 0.62.0 is now 0.63.1"."""
    last = (list(study.environments(run).values())[-1:] for run in runs if run.generations)
    found = (
        f"{name} {then[name]} is now {now}"
        for environments in last
        for then in environments
        for name, now in machine().items()
        if then.get(name, now) != now
    )
    return list(dict.fromkeys(found))
