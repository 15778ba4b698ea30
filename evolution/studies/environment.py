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
    for name in dict.fromkeys(run.treatment for run in runs):
        if not (now := set(plugin_versions(study.treatment(name)).values())):
            continue
        last = {run.id: _last_environment(study, run) for run in study.runs() if run.treatment == name}
        used = {
            run: {digest: key for key, digest in then.items() if key.startswith("plug-in ")}
            for run, then in last.items()
        }
        used = {run: digests for run, digests in used.items() if digests}
        for run in (run for run in runs if run.treatment == name):
            known = [used[run.id]] if run.id in used else list(used.values())
            if known and all(digests.keys() - now for digests in known):
                edited = known[0][min(known[0].keys() - now)]
                raise PluginEdited(
                    f'The {edited} has been edited since it ran "{name}", so one treatment would mix two versions.'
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
