"""The fast engine beside Gymnasium. `python -m benchmarks.lander_accuracy [SEEDS]`; 1,000 take four core-minutes."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from evolution.studies.evaluation import load_controllers
from sim.cases import Case, Change
from sim.controllers.controller import Controller
from sim.results import Scores
from sim.tasks.lander.task import PAPER_FAULT, LanderTask
from sim.workers import Workers

DEMO_PILOT = Path(__file__).parents[1] / "tests" / "data" / "pilot.json"


def flight_error(pilot: Controller, case: Case) -> float:
    """The largest difference in any observation before first contact, when both engines get the same actions."""
    real = pilot.task.replace(engine="gymnasium").replay(pilot.network, pilot.genome, case).frames
    actions = [Change(knob="manual", value=action, step=step) for step, action in enumerate(real["action"].tolist())]
    fast = pilot.task.replace(engine="fast").replay(pilot.network, pilot.genome, case.changed(*actions)).frames
    seen = real["observation"][:-1], fast["observation"][:-1]  # a last frame may show the hull's contact
    end = min(np.append(each[:, 6:].any(axis=1), True).argmax() for each in seen)
    return float(np.abs(seen[0][:end] - seen[1][:end]).max())


def on_both_engines(pilot: Controller, cases: Sequence[Case], workers: Workers | None = None) -> list[Scores]:
    """Stock episodes on Gymnasium, then on the fast engine."""
    assert isinstance(pilot.task, LanderTask)
    tasks = (pilot.task.stock().replace(engine=engine) for engine in ("gymnasium", "fast"))
    return [task.evaluate(pilot.network, [pilot.genome], cases, workers) for task in tasks]


def main() -> None:
    seeds = range(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
    pilots = [load_controllers(source)[0] for source in ("heuristic", DEMO_PILOT, "lander-ace")]
    pilots[0].task.prepare()
    for pilot in pilots:
        errors = np.array([flight_error(pilot, Case(seed=seed)) for seed in seeds[::2]])
        print(
            f"{pilot.name}, error before contact: median {np.median(errors):.1e}, largest {errors.max():.1e}, "
            f"over 1e-3 in {np.sum(errors > 1e-3)} of {len(errors)} episodes"
        )
    print(f"{'':26}{'mean reward':>20}{'landed':>20}\n{'':26}{'Gymnasium      fast ' * 2} same outcome")
    with Workers() as workers:
        for pilot in pilots:
            for power in (1, PAPER_FAULT):
                real, fast = on_both_engines(pilot, [Case.of(seed, thruster_left=power) for seed in seeds], workers)
                print(
                    f"{pilot.name + f', left {power:.0%}':25}{real.fitness.mean():10.1f}{fast.fitness.mean():10.1f}"
                    f"{np.mean(real.outcome == 0):10.1%}{np.mean(fast.outcome == 0):10.1%}"
                    f"{np.mean(real.outcome == fast.outcome):14.1%}"
                )


if __name__ == "__main__":
    main()
