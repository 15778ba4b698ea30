"""Gets a task's kernels ready. `python -m sim.engines.compiled.warmup TASK` compiles them.

That always happens in a process of its own. Compiling holds the GIL for many seconds, and the code that the compiling
process keeps rounds differently from the copy that it saves, so only the saved copy may score an episode.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen, TimeoutExpired

import numpy as np
from filelock import FileLock

from sim.lanes.cache import SIM, cache_root, kernel_folder
from sim.networks.shapes import Linear
from sim.task import FAST, Task
from sim.workers import WATCH_INTERVAL, Workers

COMPILER = "EVOYARD_COMPILER"  # set in the process that compiles


def is_compiled(task: Task) -> bool:
    return _marker(task).exists()


def prepare(task: Task, workers: Workers | None) -> None:
    task.require_engine()
    compile_elsewhere(task, workers)
    _load(task)


def compile_elsewhere(task: Task, workers: Workers | None = None) -> None:
    if is_compiled(task) or COMPILER in os.environ:
        return
    command = [sys.executable, "-m", __name__, task.kind]
    environment = os.environ | {COMPILER: "1", "EVOYARD_CACHE": str(cache_root())}
    with Popen(command, cwd=SIM.parent, env=environment, stderr=PIPE, text=True, start_new_session=True) as compiler:
        try:
            while True:
                with suppress(TimeoutExpired):
                    _, complaints = compiler.communicate(timeout=WATCH_INTERVAL)
                    break
                if workers and workers.watch:
                    workers.watch(0.0)
        finally:
            compiler.kill()
    if compiler.returncode:
        raise RuntimeError(f"The kernels of the {task.kind} task did not compile.\n{complaints}")


def _marker(task: Task) -> Path:
    return kernel_folder(type(task).__module__.split(".")[2]) / "compiled"


def _load(task: Task) -> None:
    network = Linear()
    genome = np.zeros(network.genes(len(task.sensors), len(task.actuators)), np.float32)
    task.replace(engine=FAST).evaluate(network, [genome], [task.showcase()])
    task.simulator().load_other_kernels()


def _compile(task: Task) -> None:
    with FileLock(_marker(task).with_suffix(".lock")):  # whoever comes second waits, and finds the work done
        _load(task)
        _marker(task).touch()


if __name__ == "__main__":
    _compile(Task.model_validate(sys.argv[1]))
