"""`lander-map` beside pyribs's lunar-lander tutorial.

The tutorial's search runs on our engine, for several seeds, to show how much its result varies. With `--peer` it runs
once as written, on Gymnasium, which takes minutes. `--clock` times the whole command on every core.
"""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time
from typing import Any

import gymnasium
import numpy as np
from ribs.archives import GridArchive
from ribs.emitters import EvolutionStrategyEmitter
from ribs.schedulers import Scheduler

from evolution.runs.advance import advance, one_blas_thread
from evolution.runs.run import Run
from evolution.studies.design.design import Design
from evolution.studies.maps import archive_of, map_population
from sim.cases import Case, PreparedCases

(TREATMENT,) = Design.load("lander-map").treatments
START, FLOOR, SEEDS = 52, -600, range(1, 11)
CASES = PreparedCases([Case(seed=START)])


def on_gymnasium(solutions: np.ndarray) -> np.ndarray:
    """Reward, and the place and speed of impact, for each."""
    environment, rows = gymnasium.make("LunarLander-v3"), []
    for solution in solutions:
        (seen, _), weights = environment.reset(seed=START), solution.reshape(4, 8)
        total, path, over = 0.0, [], False
        while not over:
            seen, reward, ended, stopped, _ = environment.step(int((weights @ seen).argmax()))
            total, over = total + float(reward), ended or stopped
            path.append(seen)
        touching = [step for step in path if step[6] or step[7]]
        rows.append((total, *(touching[0][[0, 3]] if touching else (seen[0], min(step[3] for step in path)))))
    return np.array(rows)


def on_fast(solutions: np.ndarray) -> np.ndarray:
    scores = TREATMENT.task.evaluate(TREATMENT.network, solutions.astype(np.float32), CASES)
    return np.hstack([scores.fitness, scores.extras["impact_x"], scores.extras["impact_vy"]])


def tutorial(seed: int, fly: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Its elites' scores."""
    archive = GridArchive(solution_dim=32, dims=[50, 50], ranges=[(-1, 1), (-3, 0)], seed=seed)
    settings: dict[str, Any] = {"x0": np.zeros(32), "sigma0": 1.0, "ranker": "2imp", "batch_size": 30}
    scheduler = Scheduler(archive, [EvolutionStrategyEmitter(archive, seed=5 * seed + i, **settings) for i in range(5)])
    for _ in range(300):
        results = fly(scheduler.ask())
        scheduler.tell(results[:, 0], results[:, 1:])
    return archive.data("objective")


def preset(seed: int) -> Run:
    return Run.load(TREATMENT, advance(TREATMENT, seed, 1).checkpoint)


def elites(seed: int) -> np.ndarray:
    return archive_of(preset(seed), "").scores


def report(name: str, search: Callable[[int], np.ndarray], seeds: range) -> None:
    """The QD-score is pyribs's, in which an elite below the floor counts against it."""
    began = process_time()
    found = np.array([(len(scores), (scores - FLOOR).sum() / 1e6, scores.max()) for scores in map(search, seeds)])
    low, middle, high = np.percentile(found, (0, 50, 100), axis=0)
    print(
        f"{name}: {middle[0]:,.0f} cells ({low[0]:,.0f} to {high[0]:,.0f}), QD-score {middle[1]:.3f} million "
        f"({low[1]:.3f} to {high[1]:.3f}), best {middle[2]:.0f}, {(process_time() - began) / len(seeds):.1f} s of CPU",
        flush=True,
    )


def confirmed(seed: int) -> np.ndarray:
    run = preset(seed)
    grid = TREATMENT.algorithm.grid(real := run.task.replace(engine="gymnasium"))
    assert grid
    print(f"  Seed {seed} has {len(archive_of(run, '').cells):,} cells on fast, flown again on {real.engine}")
    return map_population(run, "", grid, None).scores


def main() -> None:
    one_blas_thread()
    TREATMENT.task.prepare()
    if "--clock" in sys.argv:
        for _ in range(3):
            with TemporaryDirectory() as folder:
                began, command = perf_counter(), [sys.executable, str(Path(__file__).parents[1] / "main.py")]
                subprocess.run(
                    [*command, "run", "lander-map", "--out", f"{folder}/s.study"], check=True, capture_output=True
                )
                print(f"evoyard run lander-map: {perf_counter() - began:.1f} s")
    elif "--peer" in sys.argv:
        report("The tutorial on Gymnasium", lambda seed: tutorial(seed, on_gymnasium), SEEDS[:1])
        report("lander-map", elites, SEEDS[:1])
    else:
        report("lander-map", elites, SEEDS)
        report("The tutorial's search on fast", lambda seed: tutorial(seed, on_fast), SEEDS)
        report("lander-map's elites on Gymnasium", confirmed, SEEDS[:1])


if __name__ == "__main__":
    main()
