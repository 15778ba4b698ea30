"""Whole quadruped runs beside ODE in C. `python -m benchmarks.wall_speed [--all]`; needs gcc and ODE's headers."""

import ctypes
import subprocess
import sys
import tempfile
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np

from benchmarks.wall_accuracy import evolved_walkers
from benchmarks.whole_runs import print_scaling, print_timings, time_run
from evolution.algorithms.starts.saved import SavedStart
from sim.controllers.controller import Controller
from sim.lanes.numbers import VECTOR_BITS
from sim.networks.shapes import FeedForward
from sim.tasks.quadruped.task import WallTask

LEXICASE: dict[str, Any] = {"algorithm": {"kind": "ga", "selection": "lexicase"}, "cases": {"count": 5}}


def lexicase_of(population: int) -> dict[str, Any]:
    return LEXICASE | {"algorithm": LEXICASE["algorithm"] | {"population": population}}


# Each with its generations, which keep it to a few seconds.
OTHERS: dict[str, tuple[dict[str, Any], int]] = {
    "Lexicase, from a walker": (LEXICASE, 60),
    "Lexicase, jittered starts": (LEXICASE | {"cases": {"count": 5, "jitter": True}}, 60),
    "One wall a generation": ({"algorithm": {"selection": "tournament"}, "cases": {"count": 1}}, 200),
    "Comprehensive": ({"algorithm": {"selection": "tournament"}, "cases": "comprehensive"}, 6),
    "Steady-state GA": ({"algorithm": "ssga", "cases": {"count": 5}}, 60),
    "Lexicase, population 7": (lexicase_of(7), 300),
    "Lexicase, population 13": (lexicase_of(13), 200),
    "Lexicase, population 500": (lexicase_of(500), 10),
}


def time_ode_in_c() -> float:
    """CPU seconds for a step, on evolved gaits, which are quicker for ODE than random ones."""
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(__file__).with_name("ode_baseline.c"), str(Path(folder, "ode_baseline.so"))
        subprocess.run(
            ["gcc", "-O3", "-march=native", "-shared", "-fPIC", source, "-o", built, "-lode", "-lm"], check=True
        )
        library = ctypes.CDLL(built)
    library.start_ode()
    fitness, scores, steps, start = ctypes.c_double(), [], 0, process_time()
    for genome in evolved_walkers().astype(np.float64):
        for wall in (0.01, 0.03, 0.05, 0.07, 0.09):
            steps += library.episode(genome.ctypes, ctypes.c_double(wall), ctypes.byref(fitness))
            scores.append(fitness.value)
    seconds = (process_time() - start) / steps
    print(f"ODE in C: {seconds * 1e6:.1f} µs a step, on gaits with a mean fitness of {np.mean(scores):.2f}")
    return seconds


def main() -> None:
    peer = time_ode_in_c()
    print(f"Fast engine: {VECTOR_BITS}-bit vectors")
    one = time_run(LEXICASE, 200)
    # These start from a walker, as robots that never reach the wall share whole episodes, which would flatter them.
    evolved = {"start": SavedStart.of(Controller("walker", WallTask(), FeedForward(), evolved_walkers()[0]))}
    chosen = OTHERS if "--all" in sys.argv else {}
    others = {name: (time_run(settings | evolved, length), peer) for name, (settings, length) in chosen.items()}
    print_timings({"Lexicase 1.1F 5E": (one, peer), **others})
    print_scaling(LEXICASE, 200)


if __name__ == "__main__":
    main()
