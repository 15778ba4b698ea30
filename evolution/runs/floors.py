"""The floor of a map that names none. It must be the same in every replicate, or QD-scores could not be compared."""

import numpy as np

from evolution.algorithms.starts.start import RandomStart
from evolution.runs.treatment import Treatment
from sim.cases import Case
from sim.networks.shapes import Genomes
from sim.results import Scores
from sim.task import Task

PROBES, CASES = 16, 2


def probes(treatment: Treatment) -> tuple[Genomes, list[Case]]:
    """Fixed random controllers, and the cases to try them on."""
    genomes = RandomStart().founders(treatment.shape, PROBES, np.random.default_rng(0))
    return genomes, treatment.validation_cases()[:CASES]


def floor_below(scores: Scores, task: Task) -> float:
    """The worst episode that did not diverge, rounded down to one figure."""
    sound = scores.fitness[scores.outcome != len(task.outcomes) - 1]
    worst = float(sound.min()) if len(sound) else 0.0
    unit = 10 ** np.floor(np.log10(abs(worst) or 1))
    return float(f"{np.floor(worst / unit) * unit:.1g}")
