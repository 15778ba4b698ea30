"""When a task's next stage of fitness unlocks (Akinci and Philippides 2019)."""

from evolution.algorithms.moment import Moment
from sim.settings import ASSUMED, Part, setting


class Unlocking(Part):
    """When each stage of fitness starts to count."""

    def check(self, stages: int) -> None:
        """Raise ValueError if this cannot unlock so many."""

    def stage(self, stages: int, now: Moment, last_stage: int, last_best: float) -> int:
        """This generation's stage, from 1 to `stages`, given the last generation's stage and best fitness."""
        raise NotImplementedError


class EqualShares(Unlocking, kind="shares", title="Equal shares of the budget"):
    """Each stage lasts for an equal share of the horizon."""

    def stage(self, stages: int, now: Moment, last_stage: int, last_best: float) -> int:
        return min(stages, 1 + (now.generation - 1) * stages // now.horizon)


class Threshold(Unlocking, kind="threshold", title="Fitness threshold"):
    """The next stage unlocks once a generation's best fitness is high enough."""

    thresholds: tuple[float, ...] = setting(
        (100.0, 200.0, 300.0), min_length=1, max_length=10, source=ASSUMED, help="The fitness that ends each stage."
    )

    def check(self, stages: int) -> None:
        if len(self.thresholds) < stages - 1:
            raise ValueError(f"thresholds lists {len(self.thresholds)}, but {stages} stages need {stages - 1}.")

    def stage(self, stages: int, now: Moment, last_stage: int, last_best: float) -> int:
        passed = last_stage < stages and last_best >= self.thresholds[last_stage - 1]
        return min(stages, last_stage + passed)


class AllAtOnce(Unlocking, kind="all", title="All at once"):
    """Every stage counts from the start."""

    def stage(self, stages: int, now: Moment, last_stage: int, last_best: float) -> int:
        return stages
