"""Colours that mean the same in the window and in print."""

from dataclasses import dataclass

from sim.task import Task

# Okabe and Ito's colour-blind-safe set, adjusted for contrast with white.
SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#3b3f47", "#9a8f12")
SUCCESS, DIVERGED = "#009e73", "#6b5b95"
FAILURES = ("#56b4e9", "#e69f00", "#d55e00", "#9aa0ab", "#0072b2", "#cc79a7")


@dataclass(frozen=True)
class Look:
    """A figure's colours. The defaults are for print."""

    surface: str = "#ffffff"
    text: str = "#1b2230"
    muted: str = "#5d6778"
    grid: str = "#e4e8ee"
    series: tuple[str, ...] = SERIES

    def colour(self, index: int) -> str:
        return self.series[index % len(self.series)]


def outcome_colours(task: Task) -> list[str]:
    """One for each of the task's outcomes. Crashes and the like come first among the failures of a short list."""
    failures = [index for index, outcome in enumerate(task.outcomes[:-1]) if not outcome.success]
    palette = FAILURES if len(failures) > 3 else FAILURES[2::-1]
    colours = [SUCCESS] * (len(task.outcomes) - 1) + [DIVERGED]
    for rank, index in enumerate(failures):
        colours[index] = palette[rank % len(palette)]
    return colours
