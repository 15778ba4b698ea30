"""The axes of a map of behaviour: one to four measures, each cut into equal cells."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import prod

import numpy as np
from numpy.typing import NDArray

from evolution.formulas import Formula, FormulaError
from sim.results import Scores
from sim.task import Task

MAX_MEASURES = 4
MAX_CELLS = 100_000
USUAL_CELLS = (100, 32, 10, 6)  # along each axis, by the number of axes
EDGE = 1e-6  # as in pyribs: a value on a boundary, less rounding, belongs to the cell above

Range = tuple[float, float]
Values = NDArray[np.float64]


def ranged_measures(task: Task) -> dict[str, Range]:
    """The measures that describe behaviour, with their usual ranges. An episode's length always does."""
    own = {name: measure.usual for name, measure in task.measures.items() if measure.usual and name in task.extras}
    return own | {"steps": (0, task.max_steps)}


@dataclass(frozen=True)
class Grid:
    """Cells are numbered row-major. A value beyond a range counts in the cell at that end."""

    task: Task = field(compare=False)
    formulas: tuple[Formula, ...] = field(compare=False)
    names: tuple[str, ...]
    ranges: tuple[Range, ...]
    cells: tuple[int, ...]

    @property
    def size(self) -> int:
        return prod(self.cells)

    @property
    def units(self) -> list[str]:
        known = self.task.measures
        return [known[name].unit if name in known else "" for name in self.names]

    @property
    def extent(self) -> tuple[float, float, float, float]:
        """The left, right, bottom and top of its picture."""
        return (*self.ranges, (0, 1))[0] + (*self.ranges, (0, 1))[1]

    @property
    def axis_names(self) -> tuple[str, str]:
        """Across its picture, and up it."""
        names = [f"{name} ({unit})" if unit else name for name, unit in zip(self.names, self.units, strict=True)]
        across, up = (" / ".join(names[first::2]) for first in (0, 1))
        return across, up

    def block_edges(self) -> tuple[Values, Values]:
        """Across and up: where its picture is parted into blocks, if it has more than two measures."""
        across, up = (
            np.linspace(*self.ranges[i], self.cells[i] + 1)[1:-1] if self.cells[2:] else np.zeros(0) for i in (0, 1)
        )
        return across, up

    def behaviours(self, scores: Scores) -> Values:
        """(individuals, measures), as means over the cases. NaN if an episode diverged, or a formula has no value."""
        task, values = self.task, np.empty((len(self.formulas), *scores.steps.shape))
        for row, formula in zip(values, self.formulas, strict=True):
            row[:] = formula({name: np.asarray(task.measured(scores, name), float) for name in formula.names})
        sound = np.isfinite(values) & (scores.outcome != len(task.outcomes) - 1)
        return np.where(sound, values, np.nan).mean(axis=2).T

    def scaled(self, behaviours: Values) -> Values:
        """0 and 1 are the ends of each range."""
        low, high = np.array(self.ranges).T
        return (behaviours - low) / (high - low)

    def cell_of(self, behaviours: Values) -> NDArray[np.intp]:
        cells, spans = np.array(self.cells), np.diff(self.ranges)[:, 0]
        along = (self.scaled(behaviours) * cells + EDGE / np.maximum(spans, 1)).clip(0, cells - 1)
        return np.ravel_multi_index(tuple(along.astype(np.intp).T), self.cells)

    def picture(self, cells: NDArray[np.intp], values: NDArray[np.generic], empty: float) -> NDArray[np.generic]:
        """(up, across). The first two measures choose a block, and any others the place within it."""
        flat = np.full(self.size, empty, values.dtype)
        flat[cells] = values
        across, up, within, above = (*self.cells, 1, 1, 1)[:MAX_MEASURES]
        return flat.reshape(across, up, within, above).transpose(1, 3, 0, 2).reshape(up * above, across * within)


@lru_cache(maxsize=256)
def grid_of(task: Task, measures: str = "", ranges: Sequence[Range] = (), cells: Sequence[int] = ()) -> Grid:
    """Whatever is empty is the task's usual. Raises ValueError."""
    known, formulas, offset = ranged_measures(task), [], 0
    usual = getattr(task, "map_measures", ()) or list(known)[:2]
    for part in (measures.rstrip("; \n") or ";".join(usual)).split(";"):
        try:
            formulas.append(Formula(part, task.measures, offset))
        except FormulaError as error:
            raise ValueError(f"measures: {error}") from None
        offset += len(part) + 1
    if (count := len(formulas)) > MAX_MEASURES:
        raise ValueError(f"measures lists {count}, but a map has from 1 to {MAX_MEASURES}.")
    names = tuple(_name(formula) for formula in formulas)
    known |= {name: measure.usual for name, measure in task.measures.items() if measure.usual}
    if not ranges and (unknown := [name for name in names if name not in known]):
        raise ValueError(f'"{unknown[0]}" has no usual range, so give ranges, as in [[0, 1], [-5, 5]].')
    ranges, cells = ranges or [known[name] for name in names], cells or USUAL_CELLS[count - 1 : count]
    for name, given in (("ranges", ranges), ("cells", cells)):
        if len(given) not in (1, count):
            raise ValueError(
                f"{name} lists {len(given)}, but needs one for each of the {count} measures, or one for all."
            )
    for low, high in ranges:
        if not -1e100 < low < high < 1e100:
            raise ValueError(f"a range goes from {low:g} to {high:g}, but must rise, and lie within ±1e100.")
    grid = Grid(task, tuple(formulas), names, (*ranges,) * (count // len(ranges)), (*cells,) * (count // len(cells)))
    if min(cells) < 1 or grid.size > MAX_CELLS:
        raise ValueError(f"the map has {grid.size:,} cells, but must have from 1 to {MAX_CELLS:,}.")
    return grid


def _name(formula: Formula) -> str:
    """A lone measure is named as the task names it, in whatever case it was typed."""
    return next((name for name in formula.names if name.lower() == formula.text.lower()), formula.text)
