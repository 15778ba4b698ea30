"""Informed down-sampling: a generation's cases are those that tell the population apart in different ways."""

import numpy as np
from numpy.typing import NDArray

from evolution.algorithms.moment import Moment
from evolution.algorithms.schedules import MAX_CASES, Sample, Survey
from sim.cases import Case
from sim.settings import EVOYARD, setting
from sim.task import Task


class Informed(Sample, kind="informed", title="Informed down-sampling"):
    """Cases that different individuals succeed on, as a few of them are tried on every case (Boldi et al. 2024)."""

    varies = True

    surveyed: int = setting(
        5, ge=1, le=500, source=EVOYARD, unit="individuals", help="How many are tried on every case."
    )
    survey_every: int = setting(
        10, ge=1, le=10**7, source=EVOYARD, unit="generations", help="How often they are. Budgets count those episodes."
    )
    among: int = setting(
        100,
        ge=1,
        le=MAX_CASES,
        source=EVOYARD,
        unit="cases",
        advanced=True,
        help="If the task has no list of cases, this many are drawn once, to choose from.",
    )

    @property
    def adapts(self) -> bool:
        return True

    def check(self, task: Task) -> None:
        super().check(task)
        if not task.graded_cases() and self.count > self.among:
            raise ValueError(f"count is {self.count}, but must be at most among, {self.among}.")

    def survey_episodes(self, task: Task, population: int) -> float:
        return min(self.surveyed, population) * (len(task.graded_cases()) or self.among) / self.survey_every

    def survey(self, task: Task, now: Moment) -> Survey | None:
        return None if (now.generation - 1) % self.survey_every else Survey(self.surveyed, self._every(task, now))

    def choose(self, task: Task, now: Moment) -> list[Case]:
        every, solved = self._every(task, now), now.memory.get(Survey.SOLVED)
        if solved is None or solved.shape[1] != len(every):
            solved = np.zeros((1, len(every)), bool)
        return [every[case] for case in farthest_first(solved, self.count, now.rng("cases"))]

    def _every(self, task: Task, now: Moment) -> list[Case]:
        return task.graded_cases() or task.draw_cases(now.rng("all cases", 1), self.among)


def farthest_first(solved: NDArray[np.bool_], count: int, rng: np.random.Generator) -> list[int]:
    """Columns, each as far in Hamming distance as can be from the nearest before it. Chance settles ties."""
    nearest, chosen = np.full(solved.shape[1], len(solved) + 1), []
    for _ in range(count):
        chosen.append(case := int(rng.choice(np.flatnonzero(nearest == nearest.max()))))
        nearest = np.minimum(nearest, np.count_nonzero(solved != solved[:, [case]], axis=0))
        nearest[case] = -1
    return chosen
