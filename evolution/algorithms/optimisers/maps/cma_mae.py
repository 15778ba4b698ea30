"""CMA-MAE: several CMA-ES searches, each of which climbs toward whatever most improves the map."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evolution.algorithms.algorithm import Algorithm, Asking, Shape, population_setting
from evolution.algorithms.grid import Grid
from evolution.algorithms.moment import Fitness, Moment
from evolution.algorithms.optimisers.cma import SIGMA_RANGE, CmaState, CmaStrategy
from evolution.algorithms.optimisers.maps.archive import EMPTY, ArchiveState
from evolution.algorithms.optimisers.maps.mapping import Mapping, Placed
from evolution.algorithms.optimisers.strategies import gaussian_noise
from evolution.algorithms.state import State, array, unsaved
from sim.networks.shapes import Genomes
from sim.settings import EVOYARD, setting

SCOUTING = 25  # generations. After each so many, a scout that has not just filled a cell starts again.
MOST_GAPS = 200
LEAST_BATCH = 4  # of one emitter
MOST_GENES = 1e6  # an emitter whose samples get this large starts again, before they overflow


@dataclass
class AnnealingState(ArchiveState):
    thresholds: Any = array("any")  # what a score must beat in each cell
    emitters: Any = unsaved()  # a `CmaState` for each, which are packed one by one


class CmaMae(Mapping, kind="cma-mae", title="CMA-MAE"):
    """CMA-ES searches fill a map, ranking samples by how far they improve it (Fontaine and Nikolaidis 2023)."""

    state_type = AnnealingState

    population: int = population_setting(150, EVOYARD, least=LEAST_BATCH)
    emitters: int = setting(
        5, ge=1, le=100, source=EVOYARD, help="How many searches share the population. Each gets at least 4."
    )
    sigma: float = setting(0.5, ge=1e-6, le=100, source=EVOYARD, help="A search's first standard deviation.")
    learning_rate: float = setting(
        0.1,
        ge=0,
        le=1,
        source=EVOYARD,
        label="Archive learning rate",
        help="How far a cell's threshold moves toward a score that beats it. 0 only optimises, and 1 is CMA-ME.",
    )
    new_cells_first: bool = setting(
        False, source=EVOYARD, advanced=True, help="Rank every sample that fills an empty cell above the rest."
    )
    parents: float = setting(
        0.5, gt=0, le=0.5, source=EVOYARD, advanced=True, help="The share of its samples that a search moves toward."
    )
    scouts: int = setting(
        0, ge=0, le=100, source=EVOYARD, help="How many of the emitters only seek empty cells, while there are any."
    )
    scouts_from: float = setting(
        0.7, ge=0, le=1, source=EVOYARD, advanced=True, help="The share of the horizon at which scouts set out."
    )

    @property
    def founders(self) -> int:
        return min(self.emitters, self.population // LEAST_BATCH)

    def continues(self, other: Algorithm) -> bool:
        return super().continues(other) and self.founders == other.founders

    def begin(self, founders: Genomes, shape: Shape, now: Moment) -> State:
        return AnnealingState(floor=self.floor, emitters=[CmaState(centre=np.array(g, np.float32)) for g in founders])

    def step(self, state: AnnealingState, now: Moment) -> Asking:
        assert now.grid
        shares = np.array_split(np.arange(self.population), self.founders)
        noise = gaussian_noise(self.population, len(state.emitters[0].centre), now)
        parents = [max(2, int(self.parents * len(share))) for share in shares]
        searches = [CmaStrategy.model_construct(population=2 * n, sigma=self.sigma) for n in parents]
        drawn = [s.draw(each, noise[share]) for s, each, share in zip(searches, state.emitters, shares, strict=True)]
        batch = np.concatenate([samples for _, samples in drawn], dtype=np.float32)
        placed = yield from self.place(state, batch, None, now)
        gains, rng = self.anneal(state, placed, now), now.rng("restarts")
        gaps = _gaps(state, now.grid) if self.scouts and now.progress >= self.scouts_from else np.zeros(0)
        for index, (share, (optimiser, samples)) in enumerate(zip(shares, drawn, strict=True)):
            emitter, scouting = state.emitters[index], index < self.scouts and len(gaps) > 0
            firsts = placed.unseen[share] & placed.sound[share] & (self.new_cells_first or scouting)
            merits = gains[share]
            if scouting:
                distances = _distances(now.grid.scaled(placed.behaviours[share]), gaps).min(axis=1)
                merits = np.where(placed.sound[share], -distances, -np.inf)
            order, count = np.lexsort((-merits, ~firsts)), parents[index]
            extremes = samples[np.concatenate([order[:count], order[-count:]])]  # it learns from the worst too
            searches[index].learn(emitter, optimiser, extremes, np.arange(2.0 * count))
            useful = firsts.any() or (emitter.moves % SCOUTING if scouting else (merits > 0).any())
            stuck = emitter.sigma <= SIGMA_RANGE[0] or (merits == merits[0]).all()
            if not useful or stuck or np.abs(samples).max() > MOST_GENES:
                elite = rng.integers(len(state.cells))
                if scouting:
                    elite = _distances(now.grid.scaled(state.behaviours), rng.choice(gaps, 1)).argmin()
                state.emitters[index] = CmaState(centre=state.genomes[elite].copy())
        return self.map_metrics(state, now)

    def anneal(self, state: AnnealingState, placed: Placed, now: Moment) -> Fitness:
        """Each sample's lead over its cell's threshold. If n lead in a cell, it moves n times toward their mean."""
        assert now.grid
        if placed.renewed:
            state.thresholds = np.full(now.grid.size, state.floor)
        gains = np.where(placed.sound, placed.scores - state.thresholds[placed.cells], -np.inf)
        cells, which, counts = np.unique(placed.cells[gains > 0], return_inverse=True, return_counts=True)
        leads = np.bincount(which, gains[gains > 0], len(cells)) / counts
        state.thresholds[cells] += (1 - (1 - self.learning_rate) ** counts) * leads
        return gains

    def pack(self, state: AnnealingState) -> dict[str, Any]:
        emitters = enumerate(each.saved() for each in state.emitters)
        return state.saved() | {f"emitter {i}/{name}": value for i, saved in emitters for name, value in saved.items()}

    def unpack(self, packed: dict[str, Any], shape: Shape, genes: int) -> State:
        own, emitters = dict(packed), []
        for prefix in (f"emitter {index}/" for index in range(self.founders)):
            saved = {name.removeprefix(prefix): own.pop(name) for name in packed if name.startswith(prefix)}
            emitters.append(CmaState.restored(saved | {"centre": saved["centre"]}, {"genes": genes}))
        state = super().unpack(own, shape, genes)
        assert isinstance(state, AnnealingState)
        state.emitters = emitters
        return state


def _gaps(state: ArchiveState, grid: Grid) -> Fitness:
    """The middles of some empty cells, on the grid's scale."""
    empty = np.flatnonzero(state.archive.slots == EMPTY)
    places = np.unravel_index(empty[:: 1 + len(empty) // MOST_GAPS], grid.cells)
    return (np.column_stack(places) + 0.5) / grid.cells


def _distances(points: Fitness, gaps: Fitness) -> Fitness:
    return np.linalg.norm(points.clip(0, 1)[:, None] - gaps, axis=2)
