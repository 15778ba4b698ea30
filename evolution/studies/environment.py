"""What a run's exact history depends on, beside its settings and seed."""

import platform
from collections.abc import Sequence
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from evolution.runs.treatment import Treatment
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study
from sim.errors import UserError
from sim.pluggable import pluggable_parts, require_plugins
from sim.task import Task

LIBRARIES = ("evoyard", "numpy", "numba", "llvmlite", "neat-python", "cmaes", "gymnasium", "box2d")


class PluginEdited(UserError):
    """The user may choose to go on with the new code."""

    def __init__(self, problem: str) -> None:
        super().__init__(f"{problem} Put it back, branch the runs, or go on with resume --edited-plugins.")
        self.problem = problem


def environment(treatment: Treatment) -> dict[str, str]:
    task = treatment.task
    return {"physics": physics(task), **machine(), "kernels": task.revision, **plugin_versions(treatment)}


def plugin_versions(treatment: Treatment) -> dict[str, str]:
    return {f"plug-in {part.plugin}": part.plugin_digest for part in pluggable_parts(treatment) if part.plugin_digest}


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
    require_plugins(study.treatment(run.treatment))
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


def check_same_plugins(study: Study, runs: Sequence[RunInfo]) -> None:
    """Refuse code other than that which a run last met or, if it has not begun, than its fellow replicates did."""
    names = {run.treatment for run in runs}
    if not (now := {name: code for name in names if (code := set(plugin_versions(study.treatment(name)).values()))}):
        return
    used: dict[str, dict[int, dict[str, str]]] = {name: {} for name in now}  # plug-ins by digest, for each run
    for run in (run for run in study.runs() if run.treatment in now and run.generations):
        if then := {digest: key for key, digest in _last_environment(study, run).items() if key.startswith("plug-in ")}:
            used[run.treatment][run.id] = then
    for run in (run for run in runs if used.get(run.treatment)):
        fellows, loaded = used[run.treatment], now[run.treatment]
        known = [fellows[run.id]] if run.id in fellows else fellows.values()
        if all(then.keys() - loaded for then in known):
            edited = next(name for then in known for digest, name in then.items() if digest not in loaded)
            raise PluginEdited(
                f'The {edited} has been edited since it ran "{run.treatment}", which would mix two versions.'
            )


def changes_since(study: Study, runs: list[RunInfo]) -> list[str]:
    """What may round differently from when `runs` last ran, as in "numba 0.62.0 is now 0.63.1"."""
    found = (
        f"{name} {then[name]} is now {now}"
        for run in runs
        if run.generations and (then := _last_environment(study, run))
        for name, now in (machine() | {"kernels": study.task(run.treatment).revision}).items()
        if then.get(name, now) != now
    )
    return list(dict.fromkeys(found))


def _last_environment(study: Study, run: RunInfo) -> dict[str, str]:
    return {name: str(value) for name, value in next(reversed(study.environments(run).values()), {}).items()}
