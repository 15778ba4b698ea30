"""Gets a task's kernels ready. Compiling holds the GIL for many seconds, so another process does it."""

from pathlib import Path

import numpy as np
from filelock import FileLock

from sim.cache import kernel_folder
from sim.controllers.networks import Linear
from sim.task import FAST, Task
from sim.workers import Workers


def is_compiled(task: Task) -> bool:
    return _marker(task).exists()


def prepare(task: Task, workers: Workers | None) -> None:
    task.require_engine()
    if not is_compiled(task):
        with Workers(1, workers.watch if workers else None) as compiler:
            compiler.gather([compiler.processes.submit(_compile, task)], lambda: 0.0)
    _load(task)


def _marker(task: Task) -> Path:
    return kernel_folder(type(task).__module__.split(".")[1]) / "compiled"


def _compile(task: Task) -> None:
    marker = _marker(task)
    marker.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(marker.with_suffix(".lock")):  # whoever comes second waits, and finds the work done
        _load(task)
        marker.touch()


def _load(task: Task) -> None:
    network = Linear()
    genome = np.zeros(network.genes(len(task.sensors), len(task.actuators)), np.float32)
    task.replace(engine=FAST).evaluate(network, [genome], [task.showcase()])
    task.simulator().load_other_kernels()
