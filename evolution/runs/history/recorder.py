"""Keeps a run's history, a generation at a time. Nothing that it does reaches the algorithm."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np

from evolution.algorithms.diversity import mean_distances
from evolution.algorithms.encoding import Code
from evolution.algorithms.grid import ranged_measures
from evolution.algorithms.state import State
from evolution.metrics import Metrics
from evolution.runs.history.case_scores import CaseScores
from evolution.runs.history.lineage import Lineage
from evolution.runs.treatment import Treatment
from sim.cases import Case
from sim.results import Scores

EPISODES_BETWEEN = 250  # small generations are so quick that only some are looked at
ALL_AT_FIRST = 20  # generations
MOST_COMPARED = 200  # individuals


class Recorder:
    def __init__(self, treatment: Treatment, genes: int) -> None:
        task, settings, algorithm = treatment.task, treatment.history, treatment.algorithm
        self._task, self._every = task, ceil(EPISODES_BETWEEN / treatment.episodes_per_generation)
        self._measures = ranged_measures(task)
        self._lows, self._highs = np.array(list(self._measures.values()), float).T[..., None]
        self.lineage = Lineage(settings, settings.pedigree_size(algorithm.population, genes))
        self.cases = CaseScores(task, treatment.cases.size(task), treatment.has_fixed_cases)

    def note(self, generation: int, state: State, cases: Sequence[Case], scores: Scores, code: Code) -> Metrics:
        """`scores` are the generation's first batch, and `code` is the one that its elders were scored by."""
        if state.descent:
            self.lineage.add(state.descent, generation, code.weights)
        if generation > ALL_AT_FIRST and generation % self._every:
            return {}
        decided = None
        if (selected := getattr(state, "selected", None)) and (deciding := selected.deciding()) is not None:
            objectives = 1 if scores.objectives is None else scores.objectives.shape[2]
            decided = np.bincount(deciding // objectives, minlength=len(cases))
        self.cases.add(generation, cases, state.fitness, decided)
        return {"behavioural_diversity": self._spread(scores)}

    def crown(self, member: int) -> None:
        if len(self.lineage.living):
            self.lineage.champion = int(self.lineage.living[member])

    def saved(self) -> dict[str, Any]:
        parts = {"cases": self.cases.saved()} | ({"lineage": self.lineage.saved()} if len(self.lineage.rows) else {})
        return {f"history/{part}/{name}": value for part, saved in parts.items() for name, value in saved.items()}

    def restore(self, packed: dict[str, Any]) -> None:
        """Takes what is its own out of `packed`. An earlier release's checkpoint has none."""
        for name, part in (("cases", self.cases), ("lineage", self.lineage)):
            prefix = f"history/{name}/"
            if saved := {key.removeprefix(prefix): packed.pop(key) for key in list(packed) if key.startswith(prefix)}:
                part.restore(saved)

    def _spread(self, scores: Scores) -> float:
        """The mean, over pairs, of the root mean square difference in the measures, as shares of their usual ranges."""
        count, cases = scores.steps.shape
        if count < 2:
            return 0.0
        every = np.array([scores.extras.get(name, scores.steps) for name in self._measures], float)
        means = every[:, :: ceil(count / MOST_COMPARED)] @ np.full(cases, 1 / cases)
        distances, _ = mean_distances(((means - self._lows) / (self._highs - self._lows)).clip(0, 1).T)
        return float(distances.sum() / len(distances) / len(every) ** 0.5)
