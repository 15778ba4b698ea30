"""Times whole runs as `evoyard run` makes them: the runner, the algorithm, validation and the study file included."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from time import perf_counter, process_time, thread_time
from typing import Any
from unittest.mock import patch

from rich.console import Console
from rich.table import Table

from evolution import api
from sim.engines.compiled.engine import simulator_of

WARM_UP = 20  # generations that are left out, because a first population is not typical
REPEATS = 3  # of each measure of scaling, as one timing can be out by 5%


@dataclass(frozen=True)
class Timing:
    generations: int
    episodes: float
    steps: float  # up to each episode's end, never idle lanes
    cpu: float  # s, of all threads
    kernel_cpu: float  # s, of that, with the GIL released in the engine
    elapsed: float  # s


def time_run(treatment: dict[str, Any], generations: int, workers: int = 1, seed: int = 1) -> Timing:
    """Generations from the end of the warm-up to `generations`, of one replicate."""
    warm_up = min(WARM_UP, generations // 5)
    first = api.Treatment(**treatment, generations=warm_up, horizon=generations)
    simulator = type(simulator_of(first.task))
    kernel, spells = simulator.run, []

    def timed_kernel(*arguments: Any) -> bool:
        start = thread_time()
        result = kernel(*arguments)
        spells.append(thread_time() - start)
        return result

    with tempfile.TemporaryDirectory() as folder:
        study = api.run(api.Design(treatments=(first,), seed=seed), Path(folder, "timed.study"), workers=workers)
        with patch.object(simulator, "run", staticmethod(timed_kernel)):
            cpu, start = process_time(), perf_counter()
            api.resume(study, generations=generations, workers=workers)
            cpu, elapsed = process_time() - cpu, perf_counter() - start
        totals = api.generations_table(study, ["episodes", "steps"])
    episodes, steps = (totals[name][-1] - totals[name][warm_up - 1] for name in ("episodes", "steps"))
    return Timing(generations - warm_up, episodes, steps, cpu, sum(spells), elapsed)


def print_scaling(treatment: dict[str, Any], generations: int) -> None:
    """One run on one worker, then on two. Two runs in processes that share nothing show the machine's limit."""
    pairs = [[time_run(treatment, generations, workers).elapsed for workers in (1, 2)] for _ in range(REPEATS)]
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        apart = list(pool.map(time_run, [treatment] * 2, [generations] * 2))
    gains, alone = sorted(one / two for one, two in pairs), median(one for one, _ in pairs)
    print(f"Two cores give {median(gains):.2f} times one for a single run ({gains[0]:.2f} to {gains[-1]:.2f})")
    print(f"Two runs in two processes give {sum(alone / each.elapsed for each in apart):.2f}")


def print_timings(rows: dict[str, tuple[Timing, float]]) -> None:
    """Each row is a timing and its peer's seconds for a step."""
    table = Table("Treatment", "µs/step", "× peer", "Episodes/s", "Generations/s", "Outside the engine", box=None)
    for name, (run, peer) in rows.items():
        table.add_row(
            name,
            f"{run.cpu / run.steps * 1e6:.3f}",
            f"{peer * run.steps / run.cpu:.0f}",
            f"{run.episodes / run.cpu:,.0f}",
            f"{run.generations / run.cpu:.1f}",
            f"{1 - run.kernel_cpu / run.cpu:.1%}",
        )
    Console(width=120).print(table)
