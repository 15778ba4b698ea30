"""Which cases each generation meets. Every individual of a generation meets the same ones."""

from dataclasses import dataclass, replace
from math import cos, pi
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from evolution.algorithms.moment import Moment
from sim.cases import Case
from sim.errors import UserError
from sim.pluggable import Pluggable
from sim.settings import EVOYARD, PAPER, Part, setting
from sim.task import Task

MAX_CASES = 1_000


@dataclass(frozen=True)
class Survey:
    """Members drawn at random are tried on these cases. Who succeeds where goes in the schedule's memory."""

    SOLVED: ClassVar[str] = "solved"  # (members, cases)

    members: int
    cases: list[Case]


class Schedule(Pluggable, Part):
    """The cases that each generation is scored on."""

    varies: ClassVar[bool] = False  # on purpose, so that one generation's cases cannot stand for the rest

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

    @property
    def adapts(self) -> bool:
        """Whether its choice may depend on how the run has gone, and so cannot be made early, or made again."""
        return bool(self.plugin)

    def survey(self, task: Task, now: Moment) -> Survey | None:
        """What it needs to know of the generation that has just been scored."""
        return None

    def survey_episodes(self, task: Task, population: int) -> float:
        """In a generation, on average."""
        return 0

    def size(self, task: Task) -> int:
        """How many cases `choose` gives, which must be the same in every generation: its `count`, or one."""
        return getattr(self, "count", 1)

    def choose(self, task: Task, now: Moment) -> list[Case]:
        raise NotImplementedError

    def drawn_in(self, generation: int) -> int:
        """The generation whose random draws this one has."""
        return generation

    def check(self, task: Task) -> None:
        """Raise ValueError if these settings do not work on that task."""

    def cases(self, task: Task, now: Moment) -> list[Case]:
        cases = self.choose(task, now)
        if self.plugin:
            if len(cases) != self.size(task):
                raise UserError(
                    f'The schedule "{self.kind}" gave {len(cases)} cases, but its size is {self.size(task)}.'
                )
            for case in cases:
                task.check(case)
        if not self.jitter:
            return cases
        seeds = now.rng("jitter").integers(2**62, 2**63, len(cases)).tolist()  # clear of validation and test seeds
        return [
            case.model_copy(update={"seed": seed}) if case.seed is None else case
            for case, seed in zip(cases, seeds, strict=True)
        ]


class Sample(Schedule):
    """Several different cases in each generation."""

    count: int = setting(
        5, ge=1, le=MAX_CASES, source=PAPER, label="Cases", help="The cases, or environments, in each generation."
    )

    def check(self, task: Task) -> None:
        if 0 < (known := len(task.graded_cases())) < self.count:
            raise ValueError(f"count is {self.count}, but must be at most {known}, the number of cases to draw from.")


class RandomCases(Sample, kind="random", title="Random (down-sampled)"):
    """A few cases, drawn anew for each generation. With lexicase selection, this is down-sampled lexicase."""

    def choose(self, task: Task, now: Moment) -> list[Case]:
        return task.draw_cases(now.rng("cases"), self.count)


class Held(RandomCases, kind="held", title="Held"):
    """Cases drawn at random, then kept for many generations."""

    varies = True

    hold: int = setting(50, ge=1, le=10**7, source=EVOYARD, unit="generations", help="How long each draw is kept.")

    def drawn_in(self, generation: int) -> int:
        return generation - (generation - 1) % self.hold

    def choose(self, task: Task, now: Moment) -> list[Case]:
        return super().choose(task, replace(now, generation=self.drawn_in(now.generation)))


class Seeds(Schedule, kind="seeds", title="Given seeds"):
    """The starts with these seeds, in every generation."""

    seeds: tuple[Annotated[int, Field(ge=0, lt=2**32)], ...] = setting(
        (0,), min_length=1, max_length=MAX_CASES, source=EVOYARD, help="One for each case, as in evaluate's --seeds."
    )

    def size(self, task: Task) -> int:
        return len(self.seeds)

    def choose(self, task: Task, now: Moment) -> list[Case]:
        return [Case(seed=seed) for seed in self.seeds]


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


class Spread(Graded, Sample, kind="spread", title="Spread evenly"):
    """The range of difficulty is cut into equal parts, and one case is drawn from each."""

    def choose(self, task: Task, now: Moment) -> list[Case]:
        graded = task.graded_cases()
        edges = np.arange(self.count + 1) * len(graded) // self.count
        return [graded[i] for i in now.rng("cases").integers(edges[:-1], edges[1:])]


class Window(Graded, Sample, kind="window", title="Sliding window"):
    """Cases drawn from a window that slides from the easiest cases to the hardest, and then stays there."""

    varies = True

    width: int = setting(20, ge=1, le=MAX_CASES, source=EVOYARD, unit="cases", help="How many the window spans.")
    slide: float = setting(1.0, gt=0, le=1, source=EVOYARD, help="The share of the horizon that the slide takes.")

    def check(self, task: Task) -> None:
        if not (known := len(task.graded_cases())) >= self.width >= self.count:
            raise ValueError(f"width is {self.width}, but must be from count, {self.count}, to all {known} cases.")

    def choose(self, task: Task, now: Moment) -> list[Case]:
        graded = task.graded_cases()
        first = round(min(1, now.progress / self.slide) * (len(graded) - self.width))
        return [graded[first + i] for i in now.rng("cases").choice(self.width, self.count, replace=False)]


class Mixed(Sample):
    """Shares a run between a task's several goals. `random` is the naive way, which draws from all cases alike."""

    @classmethod
    def suits(cls, task: Task) -> bool:
        return len(task.case_groups()) > 1

    def check(self, task: Task) -> None:
        if (known := min(map(len, task.case_groups()))) < self.count:
            raise ValueError(f"count is {self.count}, but must be at most {known}, the number of cases of one goal.")


class EvenShares(Mixed, kind="even", title="Even shares of each goal"):
    """Each goal gets an equal share of every generation's cases. They take turns at any that are left over."""

    def choose(self, task: Task, now: Moment) -> list[Case]:
        groups, rng = task.case_groups(), now.rng("cases")
        shares = np.bincount((now.generation + np.arange(self.count)) % len(groups), minlength=len(groups))
        return [
            group[i]
            for group, share in zip(groups, shares, strict=True)
            for i in rng.choice(len(group), share, replace=False)
        ]


class Flipping(Mixed, kind="flipping", title="Flipping between goals"):
    """All of a generation's cases are of one goal, and the goals take turns."""

    varies = True

    hold: int = setting(1, ge=1, le=10**7, source=EVOYARD, unit="generations", help="How long each turn lasts.")

    def choose(self, task: Task, now: Moment) -> list[Case]:
        groups = task.case_groups()
        group = groups[(now.generation - 1) // self.hold % len(groups)]
        return [group[i] for i in now.rng("cases").choice(len(group), self.count, replace=False)]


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

    varies = True

    def difficulty(self, now: Moment) -> float:
        return now.progress


class Oscillating(Curve, kind="oscillating", title="Oscillating"):
    """Difficulty swings from the easiest case to the hardest and back: the wall paper's Oscillating Max 100."""

    varies = True

    period: int = setting(100, ge=2, le=10**7, source=PAPER, unit="generations", help="The length of one swing.")

    def difficulty(self, now: Moment) -> float:
        return (1 - cos(2 * pi * (now.generation - 1) / self.period)) / 2


class GrowingWave(Oscillating, kind="growing-wave", title="Growing wave"):
    """Difficulty swings ever higher, and fully from the horizon on."""

    def difficulty(self, now: Moment) -> float:
        return now.progress * super().difficulty(now)
