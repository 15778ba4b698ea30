"""The quadruped's scores wall by wall: for each replicate's champion, and through one run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from math import ceil
from textwrap import fill

import numpy as np
from matplotlib.colors import Normalize

from evolution.analysis.canvas import Canvas, Target, short
from evolution.analysis.cohort import Cohort
from evolution.analysis.content import Content, Exhibit, Options, Table, readable
from evolution.analysis.exhibits import marks
from evolution.analysis.scoring import score
from sim.cases import Case
from sim.controllers.controller import Controller
from sim.results import Scores
from sim.workers import Workers, in_turn

MOST_MAPS = 12  # in one figure
MOST_GENERATIONS, MOST_WALLS = 40, 25  # in a map of one run
DARKEST = -1.2  # m: a robot that scores this has not reached the wall


@dataclass(frozen=True)
class Map:
    """Controllers against walls."""

    title: str
    treatment: str
    places: np.ndarray  # each controller's replicate or generation
    controllers: Sequence[Controller]
    cases: Sequence[Case]
    scores: Scores

    @property
    def heights(self) -> np.ndarray:
        """mm"""
        return np.array([round(1000 * case.at_start()["wall_height"], 6) for case in self.cases])

    def target(self, place: float, height: float) -> Target:
        row, wall = np.abs(self.places - place).argmin(), np.abs(self.heights - height).argmin()
        controller = self.controllers[row]
        outcome = controller.task.outcomes[self.scores.outcome[row, wall]]
        result = f"{readable(self.scores.fitness[row, wall])} m, {outcome.name}"
        return Target(f"{controller.name}\n{self.heights[wall]:g} mm: {result}", controller, self.cases[wall])


@dataclass(frozen=True)
class Walls:
    """The test cases of one kind of obstacle, lowest first."""

    obstacle: str
    places: list[int]  # among the cohort's cases

    @property
    def noun(self) -> str:
        return self.obstacle.replace("-", " ")


def _walls(cohort: Cohort) -> list[Walls]:
    """None, if the test only has turns or level ground."""
    knob, places = cohort.task.knob("obstacle"), dict[str, list[int]]()
    for place, start in enumerate(case.at_start() for case in cohort.cases):
        if "wall_height" in start:
            places.setdefault(knob.choices[int(start.get("obstacle", knob.neutral))], []).append(place)
    return [Walls(obstacle, own) for obstacle, own in places.items() if obstacle != "none"]


def exhibits(cohort: Cohort, options: Options) -> Iterator[Exhibit]:
    pages = [cohort.names[first : first + MOST_MAPS] for first in range(0, len(cohort.names), MOST_MAPS)]
    kinds: list[tuple[str, str, Callable[..., Content]]] = [
        ("walls", "by replicate", _by_replicate),
        ("forgetting", "by generation", _by_generation),
    ]
    for (key, by, make), walls, (number, names) in product(kinds, _walls(cohort), enumerate(pages, 1)):
        other, several = walls.obstacle != "wall", len(pages) > 1
        title = f"{walls.noun.capitalize() if other else 'Walls'} {by}" + f", {number} of {len(pages)}" * several
        yield Exhibit(
            key + f"-{walls.obstacle}" * other + f"-{number}" * several, title, partial(make, cohort, names, walls)
        )


def _by_replicate(cohort: Cohort, names: list[str], walls: Walls, workers: Workers) -> Content:
    maps, cases = [], [cohort.cases[place] for place in walls.places]
    for name, scores in cohort.scores(workers, names=names).items():
        replicates = np.array([run.replicate for run in cohort.runs[name]])
        champions = [each.champion for each in cohort.entrants[name]]
        maps.append(Map(short(name), name, replicates, champions, cases, scores[:, walls.places]))
    caption = f"Each replicate's champion at each height. A fitness of 0 is an arrival. {marks.test_note(cohort)}"
    return _content(caption, maps, "Replicate", walls, across=False)


def _by_generation(cohort: Cohort, names: list[str], walls: Walls, workers: Workers) -> Content:
    cases = [cohort.cases[place] for place in walls.places[:: -ceil(len(walls.places) / MOST_WALLS)][::-1]]
    maps = []
    for name, portion in in_turn(names, workers):
        run = cohort.typical(name, portion).run
        kept = np.array([each.generation for each in cohort.study.kept(run)])
        wanted = np.linspace(kept[0], kept[-1], MOST_GENERATIONS)
        generations = np.unique(kept[np.abs(kept[:, None] - wanted).argmin(axis=0)])
        best = [cohort.champion(run, generation) for generation in generations.tolist()]
        scores = cohort.recall(
            ("generations", name, walls.obstacle), (run, best[0].task, len(kept)), score, best, cases, portion
        )
        maps.append(Map(f"{short(name)}\nreplicate {run.replicate}", name, generations, best, cases, scores))
    caption = (
        "The best of each kept generation at each height, in the replicate with the treatment's median test score. "
        "A row that darkens from left to right is a height that was learnt and then forgotten."
    )
    return _content(caption, maps, "Generation", walls, across=True)


def _content(caption: str, maps: list[Map], name: str, walls: Walls, across: bool) -> Content:
    """`across` puts the controllers on the x axis, and the walls on y."""
    wide = 2 if len(maps) in (2, 4) else 3
    rows = [
        (each.treatment, place, height, fitness)
        for each in maps
        for place, scores in zip(each.places.tolist(), each.scores.fitness.tolist(), strict=True)
        for height, fitness in zip(each.heights.tolist(), scores, strict=True)
    ]
    norm = Normalize(DARKEST, 0)

    def draw(canvas: Canvas) -> None:
        panels = canvas.panels(len(maps), wide)
        for axes, each in zip(panels, maps, strict=True):
            edges, fitness = (_edges(each.places), _edges(each.heights)), each.scores.fitness
            grid = (*edges, fitness.T) if across else (*edges[::-1], fitness)
            mesh = axes.pcolormesh(*grid, norm=norm, cmap="viridis", rasterized=True)
            canvas.link_cells(axes, each.target if across else lambda x, y, each=each: each.target(y, x))  # type: ignore[misc]
            axes.set_title(
                "\n".join(fill(line, marks.TITLE_WIDTH // wide) for line in each.title.split("\n")), fontsize=8
            )
            axes.locator_params(nbins=4, integer=True, min_n_ticks=1)
            axes.set_xlim(right=max(each.places[-1], 1.5)) if across else axes.invert_yaxis()
            axes.spines[:].set_visible(False)
        size = "Trench depth" if walls.obstacle == "trench" else "Wall height" if "wall" in walls.noun else "Height"
        x, y = (name, f"{size} (mm)")[:: 1 if across else -1]
        canvas.figure.supxlabel(x)
        canvas.figure.supylabel(y)
        aspect = 14 * ceil(len(maps) / wide)
        canvas.figure.colorbar(mesh, ax=panels, label="Fitness (m)", extend="min", aspect=aspect).outline.set_linewidth(
            0
        )

    table = Table("cells", "", ("treatment", name.lower(), "wall_mm", "score"), rows)
    return Content(caption, (table,), draw, max(3, 0.4 + 1.75 * ceil(len(maps) / wide)))


def _edges(centres: np.ndarray) -> np.ndarray:
    steps = np.diff(centres) if len(centres) > 1 else np.ones(1)
    return np.r_[max(0, centres[0] - steps[0] / 2), (centres[1:] + centres[:-1]) / 2, centres[-1] + steps[-1] / 2]
