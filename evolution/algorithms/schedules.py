"""Which cases each generation meets. Every individual of a generation meets the same ones."""

from dataclasses import replace
from math import cos, pi

import numpy as np

from evolution.algorithms.moment import Moment
from sim.cases import Case
from sim.settings import EVOYARD, PAPER, Part, Source, setting
from sim.task import Task

MAX_CASES = 1_000


def count_setting(source: Source = EVOYARD) -> int:
    return setting(
        5, ge=1, le=MAX_CASES, source=source, label="Cases", help="The cases, or environments, in each generation."
    )


class Schedule(Part):
    """The cases that each generation is scored on."""

    jitter: bool = setting(
        False,
        source=PAPER,
        label="Jitter starts",
        advanced=True,
        help="Move each exact start slightly, anew in each generation, so that a lucky trajectory cannot be inherited.",
    )

    @classmethod
    def suits(cls, task: Task) -> bool:
        return True

    def size(self, task: Task) -> int:
        """How many cases `choose` gives, which must be the same in every generation."""
        return 1

    def choose(self, task: Task, now: Moment) -> list[Case]:
        raise NotImplementedError

    def check(self, task: Task) -> None:
        """Raise ValueError if these settings do not work on that task."""
        if 0 < (known := len(task.graded_cases())) < self.size(task):
            raise ValueError(f"count is {self.size(task)}, but must be at most {known}, the number of cases there are.")

    def cases(self, task: Task, now: Moment) -> list[Case]:
        cases = self.choose(task, now)
        if not self.jitter:
            return cases
        seeds = now.rng("jitter").integers(2**62, 2**63, len(cases)).tolist()  # clear of validation and test seeds
        return [
            case.model_copy(update={"seed": seed}) if case.seed is None else case
            for case, seed in zip(cases, seeds, strict=True)
        ]


class RandomCases(Schedule, kind="random", title="Random"):
    """Cases drawn at random: one for the wall paper's Random, several for its Lexicase, ten for a lander's trial."""

    count: int = count_setting(PAPER)

    def size(self, task: Task) -> int:
        return self.count

    def choose(self, task: Task, now: Moment) -> list[Case]:
        return task.draw_cases(now.rng("cases"), self.count)


class Held(RandomCases, kind="held", title="Held"):
    """Cases drawn at random, then kept for many generations."""

    hold: int = setting(50, ge=1, le=10**7, source=EVOYARD, unit="generations", help="How long each draw is kept.")

    def choose(self, task: Task, now: Moment) -> list[Case]:
        return super().choose(task, replace(now, generation=now.generation - (now.generation - 1) % self.hold))


class Graded(Schedule):
    """Picks from the task's list of cases, which runs from easiest to hardest."""

    @classmethod
    def suits(cls, task: Task) -> bool:
        return bool(task.graded_cases())


class Comprehensive(Graded, kind="comprehensive", title="Comprehensive"):
    """Every case in every generation."""

    def size(self, task: Task) -> int:
        return len(task.graded_cases())

    def choose(self, task: Task, now: Moment) -> list[Case]:
        return task.graded_cases()


class Spread(Graded, kind="spread", title="Spread evenly"):
    """The range of difficulty is cut into equal parts, and one case is drawn from each."""

    count: int = count_setting()

    def size(self, task: Task) -> int:
        return self.count

    def choose(self, task: Task, now: Moment) -> list[Case]:
        graded = task.graded_cases()
        edges = np.arange(self.count + 1) * len(graded) // self.count
        return [graded[i] for i in now.rng("cases").integers(edges[:-1], edges[1:])]


class Window(Graded, kind="window", title="Sliding window"):
    """Cases drawn from a window that slides from the easiest cases to the hardest, which it reaches at the horizon."""

    count: int = count_setting()
    width: int = setting(20, ge=1, le=MAX_CASES, source=EVOYARD, unit="cases", help="How many the window spans.")

    def size(self, task: Task) -> int:
        return self.count

    def check(self, task: Task) -> None:
        if not self.count <= self.width <= (known := len(task.graded_cases())):
            raise ValueError(f"width is {self.width}, but must be from count, {self.count}, to all {known} cases.")

    def choose(self, task: Task, now: Moment) -> list[Case]:
        graded = task.graded_cases()
        first = round(now.progress * (len(graded) - self.width))
        return [graded[first + i] for i in now.rng("cases").choice(self.width, self.count, replace=False)]


class Curve(Graded):
    """One case a generation, whose difficulty follows a curve."""

    def difficulty(self, now: Moment) -> float:
        """From 0 to 1."""
        raise NotImplementedError

    def choose(self, task: Task, now: Moment) -> list[Case]:
        graded = task.graded_cases()
        return [graded[max(0, round(self.difficulty(now) * len(graded)) - 1)]]


class Direct(Curve, kind="direct", title="Direct"):
    """Only the hardest case."""

    def difficulty(self, now: Moment) -> float:
        return 1


class Ramp(Curve, kind="ramp", title="Ramp"):
    """Difficulty rises steadily, and is greatest from the horizon on."""

    def difficulty(self, now: Moment) -> float:
        return now.progress


class Oscillating(Curve, kind="oscillating", title="Oscillating"):
    """Difficulty swings from the easiest case to the hardest and back: the wall paper's Oscillating Max 100."""

    period: int = setting(100, ge=2, le=10**7, source=PAPER, unit="generations", help="The length of one swing.")

    def difficulty(self, now: Moment) -> float:
        return (1 - cos(2 * pi * (now.generation - 1) / self.period)) / 2


class GrowingWave(Oscillating, kind="growing-wave", title="Growing wave"):
    """Difficulty swings ever higher, and fully from the horizon on."""

    def difficulty(self, now: Moment) -> float:
        return now.progress * super().difficulty(now)
