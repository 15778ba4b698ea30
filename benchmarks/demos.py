"""How often each demo works: `demos PRESET [FIRST:END]` gives the test score and success rate of each seed."""

import sys

from evolution.runs.advance import advance
from evolution.studies.design.design import Design
from sim.workers import Workers


def main() -> None:
    preset, seeds = (*sys.argv[1:], "1:31")[:2]
    [treatment] = Design.load(preset).treatments
    task = treatment.task
    with Workers() as workers:
        for seed in range(*map(int, seeds.split(":"))):
            champion = [each for each in advance(treatment, seed, 1, workers=workers).champions if each.leads][-1]
            scores = task.evaluate(treatment.network, [champion.genome], task.test_cases(), workers)
            print(f"{seed:4}{scores.fitness.mean():10.3f}{task.succeeded(scores.outcome).mean():6.0%}", flush=True)


if __name__ == "__main__":
    main()
