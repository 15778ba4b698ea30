"""The fast engine beside PyODE, on the champions of a study, each in the world that it evolved in.

python -m benchmarks.obstacle_accuracy STUDY [OBSTACLE...]
"""

import sys
from math import ceil

import numpy as np

from evolution.analysis.scoring import score
from evolution.studies.store.rows import Status
from evolution.studies.study import Study
from sim.controllers.controller import Controller
from sim.tasks.quadruped.task import WallTask
from sim.workers import Workers

EPISODES = 2_000
FIRST_SEED = 10**6


def compare(task: WallTask, champions: list[Controller], workers: Workers) -> str:
    """Every champion meets even heights, each from a start of its own."""
    [cases] = task.obstacle_cases(ceil(EPISODES / len(champions)), FIRST_SEED)
    fast, ode = (score([each.on_engine(name) for each in champions], cases, workers) for name in task.engines)
    error = (fast.fitness - ode.fitness).std() / np.sqrt(fast.fitness.size)
    energies = [each.extras["energy"].mean() for each in (fast, ode)]
    cells = (
        f"{task.obstacle}, to {task.max_wall:g} m",
        f"{len(champions)} × {len(cases)}",
        *(f"{each.fitness.mean():.3f}, {np.mean(each.fitness == 0):.1%}" for each in (fast, ode)),
        f"{error:.3f}",
        f"{energies[0] / energies[1] - 1:+.1%}",
    )
    return f"| {' | '.join(cells)} |".replace(" -", " −")


def main() -> None:
    study, wanted = Study(sys.argv[1]), sys.argv[2:]
    by_task: dict[WallTask, list[Controller]] = {}
    for run in study.runs():
        if run.status is Status.DONE and (champion := study.champion(run)) and isinstance(champion.task, WallTask):
            by_task.setdefault(champion.task, []).append(champion)
    print("| Obstacle | Champions × episodes | `fast` | `ode` | Standard error | Energy on `fast` |")
    with Workers() as workers:
        for task, champions in by_task.items():
            if task.obstacle in wanted or not wanted:
                print(compare(task, champions, workers), flush=True)


if __name__ == "__main__":
    main()
