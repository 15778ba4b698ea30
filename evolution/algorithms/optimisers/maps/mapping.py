"""What the quality-diversity algorithms share: their map, and how a batch enters it."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import BeforeValidator, Field, ModelWrapValidatorHandler

from evolution.algorithms.algorithm import Algorithm, Shape
from evolution.algorithms.descent import Descent
from evolution.algorithms.grid import MAX_CELLS, MAX_MEASURES, Grid, Range, grid_of
from evolution.algorithms.moment import Fitness, Indices, Moment
from evolution.algorithms.optimisers.maps.archive import COLUMNS, EMPTY, Archive, ArchiveState, qd_score
from evolution.algorithms.state import State
from evolution.objectives import WORST
from sim.networks.shapes import Genomes, Weights
from sim.results import Scores
from sim.settings import EVOYARD, setting
from sim.task import Task


@dataclass(frozen=True)
class Placed:
    """What became of a batch."""

    behaviours: Fitness
    cells: Indices
    scores: Fitness
    sound: Any  # whether each has a place on the map at all
    unseen: Any  # whether each one's cell was empty
    renewed: bool  # the map was begun afresh


def _in_pairs(ends: Any) -> Any:
    """Ranges may be typed without their brackets."""
    flat = isinstance(ends, list | tuple) and all(isinstance(end, int | float) for end in ends)
    if flat and len(ends) % 2:
        raise ValueError("ranges should have two ends each")
    return [ends[first : first + 2] for first in range(0, len(ends), 2)] if flat else ends


class Mapping(Algorithm):
    """Its population is an archive. Every generation meets the first one's cases, so that elites can be compared."""

    keeps_scores = True
    state_type: ClassVar[type[ArchiveState]] = ArchiveState

    measures: str = setting(
        "",
        max_length=600,
        source=EVOYARD,
        help="The map's axes: one to four measures or formulas, parted by semicolons. Empty means the task's usual.",
    )
    ranges: Annotated[tuple[Range, ...], BeforeValidator(_in_pairs)] = setting(
        (),
        max_length=MAX_MEASURES,
        source=EVOYARD,
        help="The ends of each axis, as in [0, 1], [-5, 5]. Empty means each measure's usual range.",
    )
    cells: tuple[Annotated[int, Field(ge=1, le=MAX_CELLS)], ...] = setting(
        (),
        max_length=MAX_MEASURES,
        source=EVOYARD,
        help="How many each axis has, or one number for all. Empty means 100, 32, 10 or 6, for one to four axes.",
    )
    floor: float | None = setting(
        None,
        ge=WORST,
        le=-WORST,
        source=EVOYARD,
        label="QD-score floor",
        advanced=True,
        help="The QD-score sums each elite's lead over this. Empty means a little below what random weights score.",
    )

    @classmethod
    def _from_mapping(cls, data: dict[str, Any], handler: ModelWrapValidatorHandler[Self]) -> Self:
        if isinstance(listed := data.get("measures"), list | tuple) and all(isinstance(each, str) for each in listed):
            data["measures"] = "; ".join(listed)
        if isinstance(data.get("cells"), int):
            data["cells"] = [data["cells"]]
        if str(data.get("floor")).strip().lower() in ("", "none"):
            data["floor"] = None
        return super()._from_mapping(data, handler)

    def grid(self, task: Task) -> Grid:
        return grid_of(task, self.measures, self.ranges, self.cells)

    def continues(self, other: Algorithm) -> bool:
        same = ("measures", "ranges", "cells", "floor")
        return super().continues(other) and all(getattr(self, name) == getattr(other, name) for name in same)

    def begin(self, founders: Genomes, shape: Shape, now: Moment) -> State:
        return self.state_type(founders=np.array(founders, np.float32), floor=self.floor)

    def forget_scores(self, state: ArchiveState) -> None:
        state.stale, state.floor = True, self.floor

    def points(self, state: ArchiveState, now: Moment) -> Weights:
        return state.newest

    def unpack(self, packed: dict[str, Any], shape: Shape, genes: int) -> State:
        state = super().unpack(packed, shape, genes)
        if state.fitness is not None and len({len(getattr(state, name)) for name in COLUMNS}) > 1:
            raise ValueError("the columns of its archive differ in length")
        return state

    def place(
        self, state: ArchiveState, batch: Weights, parents: Indices | None, now: Moment
    ) -> Generator[Genomes, Scores, Placed]:
        """Score a batch, and offer it to the archive. Stale elites are scored again, and compete afresh."""
        grid = now.grid
        assert grid
        former, elders = state.genomes, 0 if state.genomes is None else len(state.genomes)
        renewed = state.stale or not elders
        again = elders * renewed
        rivals = np.concatenate([former, batch]) if again else batch
        found = np.full(len(rivals), now.generation, np.int32)
        found[:again] = state.found if again else 0
        scores = yield rivals
        behaviours, combined = grid.behaviours(scores), now.combine(scores.fitness)
        sound = ~np.isnan(behaviours.sum(axis=1))
        behaviours[~sound] = 0
        cells, eligible = grid.cell_of(behaviours), np.flatnonzero(sound)
        if renewed or state.archive is None:
            state.archive = Archive(state, grid.size)
        if renewed:
            eligible = eligible if len(eligible) else np.argsort(combined)[-1:]  # there must be one to breed from
        unseen = state.archive.slots[cells] == EMPTY
        columns = dict(zip(COLUMNS, (rivals, scores.fitness, combined, behaviours, cells, found), strict=True))
        rows, slots, displaced = state.archive.offer(columns, eligible)
        state.newest, state.stale, state.founders = batch, False, None
        if parents is not None:
            members = np.arange(len(state.archive))
            members[slots] = rows + elders - again
            state.descent = Descent(elders, parents, combined[again:], members, former if renewed else displaced)
        return Placed(behaviours[again:], cells[again:], combined[again:], sound[again:], unseen[again:], renewed)

    def map_metrics(self, state: ArchiveState, now: Moment) -> dict[str, float]:
        assert now.grid
        return {"coverage": len(state.cells) / now.grid.size, "qd_score": qd_score(state.combined, state.floor)}
