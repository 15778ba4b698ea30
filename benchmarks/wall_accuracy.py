"""The fast engine beside PyODE, and both beside the authors' simulator. `python -m benchmarks.wall_accuracy`"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sim.cases import Case
from sim.controllers.files import read_controllers
from sim.networks.shapes import FeedForward, Weights
from sim.tasks.quadruped.footfalls import step_frames
from sim.tasks.quadruped.task import WallTask
from sim.workers import Workers

DATA = Path(__file__).parents[1] / "tests" / "data"
SUNK = 0.015  # m: a contact lower than this is in a trench


def evolved_walkers() -> Weights:
    """Controllers that lexicase selection evolved on the fast engine."""
    return np.load(DATA / "evolved-walkers.npy")


def authors_scores() -> NDArray[np.void]:
    """(individuals, walls) records from the authors' simulator."""
    return np.genfromtxt(DATA / "authors-2022-scores.csv", delimiter=",", names=True).reshape(50, 20)


def one_step_errors(task: WallTask, genomes: Weights, walls: Sequence[float]) -> dict[str, NDArray[np.float32]]:
    """The error in all nine bodies' velocities, as a share of their size, one step on from each state on PyODE."""
    on_ode = task.replace(engine="ode")
    walks = [
        on_ode.replay(FeedForward(), genome, Case.of(seed, wall_height=wall)).frames
        for seed, (genome, wall) in enumerate(zip(genomes, walls, strict=True))
    ]
    stepped = step_frames(task, np.concatenate([walk[:-1] for walk in walks]))
    expected = np.concatenate([walk[1:] for walk in walks])["bodies"]["velocity"]
    errors = np.linalg.norm(stepped["bodies"]["velocity"] - expected, axis=(1, 2)) / np.linalg.norm(
        expected, axis=(1, 2)
    )
    touches = stepped["touches"]
    used = np.arange(touches["contacts"].shape[-1]) < touches["count"][..., None]
    height = touches["contacts"]["point"][..., 2]
    at_obstacle = (used & ((height > 0) | (height < -SUNK))).any(axis=(1, 2))
    return {"on the ground": errors[used.any(axis=(1, 2)) & ~at_obstacle], "at the obstacle": errors[at_obstacle]}


def summary(fitness: NDArray[np.float64]) -> str:
    return f"mean fitness {fitness.mean():.3f}, {np.mean(fitness == 0):.1%} arrive"


def main() -> None:
    task, walkers = WallTask(), evolved_walkers()
    for place, errors in one_step_errors(task, walkers, np.linspace(0.002, 0.1, len(walkers)).tolist()).items():
        median, high = np.percentile(errors, [50, 90])
        print(f"One step {place}: median {median:.2%}, 90th percentile {high:.2%} ({len(errors):,} states)")

    jittered, published = task.test_cases()[1::2], authors_scores()
    authors = read_controllers(DATA / "authors-2022-population.txt")
    genomes, walls = [each.genome for each in authors], [Case.of(wall_height=wall) for wall in published["wall_m"][0]]
    with Workers() as workers:
        for engine in ("fast", "ode"):
            scores = task.replace(engine=engine).evaluate(FeedForward(), walkers, jittered, workers)
            print(f"Evolved on fast, {scores.fitness.size:,} jittered episodes on {engine}: {summary(scores.fitness)}")
        for engine in ("fast", "ode"):
            scores = authors[0].task.replace(engine=engine).evaluate(FeedForward(), genomes, walls, workers)
            print(f"The authors' population on {engine}: {summary(scores.fitness)}")
    print(f"The authors' population on their simulator: {summary(published['fitness'])}")


if __name__ == "__main__":
    main()
