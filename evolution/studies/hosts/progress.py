"""How far a study has got, and how long the rest will take."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from evolution.studies.store.rows import RunInfo, Status

MEMORY = 0.97  # how much of its weight a measurement keeps after each later one


class Phase(StrEnum):
    PREPARING = "preparing"
    COMPILING = "compiling kernels"
    RUNNING = "running"
    NO_WORKERS = "waiting for workers"
    PAUSED = "paused"
    STOPPED = "stopped"  # `run` is returning


@dataclass(frozen=True)
class Progress:
    phase: Phase
    runs: tuple[RunInfo, ...]  # which may be a moment ahead of the file
    seconds_left: float | None  # None until there is a measurement
    under_way: dict[int, float] = field(default_factory=dict)  # by run: the share done of a slow generation

    @property
    def share(self) -> float:
        """Of the generations that the study is to have, from 0 to 1."""
        runs = [run for run in self.runs if run.status not in (Status.CANCELLED, Status.FAILED)]
        done = sum(run.generations + self.under_way.get(run.id, 0) for run in runs)
        return done / sum(run.target for run in runs) if runs else 1.0

    @property
    def slow_generation(self) -> str:
        """As in "generation 3 is 40% done", or empty."""
        slow = (run for run in self.runs if run.id in self.under_way)
        return next((f"generation {run.generations + 1:,} is {self.under_way[run.id]:.0%} done" for run in slow), "")

    def count(self, status: Status) -> int:
        return sum(run.status is status for run in self.runs)


class Pace:
    """The whole host's seconds for a generation of each treatment, lately."""

    def __init__(self) -> None:
        self.episodes: dict[str, int] = {}  # in a generation of each treatment
        self._seconds: dict[str, float] = {}
        self._generations: dict[str, float] = {}

    def add(self, treatment: str, generations: int, seconds: float) -> None:
        self._seconds[treatment] = MEMORY * self._seconds.get(treatment, 0) + seconds
        self._generations[treatment] = MEMORY * self._generations.get(treatment, 0) + generations

    def seconds_for(self, runs: Iterable[RunInfo]) -> float | None:
        """A treatment that has not run yet is taken to cost as much for each episode as those that have."""
        if not self._seconds:
            return None
        episodes = sum(count * self.episodes[name] for name, count in self._generations.items())
        per_episode = sum(self._seconds.values()) / episodes
        each = {name: count * per_episode for name, count in self.episodes.items()}
        each |= {name: seconds / self._generations[name] for name, seconds in self._seconds.items()}
        return sum((run.target - run.generations) * each.get(run.treatment, 0) for run in runs)


def in_words(seconds: float) -> str:
    """As in "45 s", "12 min" or "3.5 h"."""
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 72 * 3600 else f"{seconds / 86400:,.1f} days"
