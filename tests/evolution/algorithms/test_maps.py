"""Archives, against pyribs's."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ribs.archives import GridArchive

from evolution.algorithms.grid import grid_of
from evolution.algorithms.moment import Moment
from evolution.algorithms.optimisers.maps.cma_mae import CmaMae
from evolution.algorithms.optimisers.maps.map_elites import MapElites
from evolution.runs.advance import Until, advance, branch
from evolution.runs.latest import latest_cases
from evolution.runs.run import Run
from evolution.runs.treatment import Treatment
from evolution.studies.design.design import Design
from evolution.studies.maps import archive_of, map_population
from sim.errors import UserError
from sim.parsing import parse
from sim.results import Scores
from sim.task import Task
from tests.evolution.toy import Toy

WALL = Task.usual()
AXES = "energy", "final_x", "final_y", "distance"
both = pytest.mark.parametrize("kind", ["map-elites", "cma-mae"])


def generation(algorithm, state, now, marking):
    """Runs one, and gives its genomes with their objectives, measures and metrics."""
    genomes = next(asking := algorithm.step(state, now))
    objective, measures = marking(genomes.astype(float))
    zeros = np.zeros((len(genomes), 1), int)
    with pytest.raises(StopIteration) as ended:
        asking.send(Scores(objective[:, None], zeros, zeros, dict(zip(AXES, measures.T[..., None], strict=False))))
    return genomes, objective, measures, ended.value.value


def sphere(count):
    return lambda genomes: (100 - ((genomes - 1) ** 2).sum(axis=1).clip(max=99), genomes[:, :count])


@both
@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    cells=st.lists(st.integers(1, 7), min_size=1, max_size=4),
    rate=st.sampled_from([0.01, 0.3, 1]),
    seed=st.integers(0, 99),
)
def test_an_archive_and_its_thresholds_are_those_of_pyribs(kind, cells, rate, seed):
    ranges = ((-1, 2), (-2, 0.5), (0, 1), (-3, 3))[: len(cells)]
    grid = grid_of(WALL, ";".join(AXES[: len(cells)]), ranges, tuple(cells))
    algorithm = (
        MapElites(floor=0, sigma=0.5) if kind == "map-elites" else CmaMae(floor=0, population=30, learning_rate=rate)
    )
    state = algorithm.begin(np.random.default_rng(seed).normal(size=(algorithm.founders, 6)), None, None)
    shape = {"solution_dim": 6, "dims": cells, "ranges": ranges}
    result, soft = GridArchive(**shape), GridArchive(**shape, learning_rate=rate, threshold_min=0)
    for number in range(1, 9):
        *batch, metrics = generation(algorithm, state, Moment(seed, 1, number, 8, grid=grid), sphere(len(cells)))
        result.add(*batch)
        soft.add(*batch)
        assert metrics == pytest.approx({"coverage": float(result.stats.coverage), "qd_score": result.stats.qd_score})
    theirs = result.data()
    ours, order = state.cells.argsort(), theirs["index"].argsort()
    for own, name in ((state.cells, "index"), (state.genomes, "solution"), (state.behaviours, "measures")):
        np.testing.assert_array_equal(own[ours], theirs[name][order])
    if kind == "cma-mae":
        np.testing.assert_allclose(state.thresholds[soft.data("index")], soft.data("threshold"))


def test_cma_mae_only_optimises_without_learning_and_scouts_fill_the_last_cells():
    grid = grid_of(WALL, "energy; final_x", ((-6, 6),), (20,))

    def outcome(**changes):
        algorithm = CmaMae(floor=0, population=30, emitters=2, **changes)
        state = algorithm.begin(np.zeros((2, 6)), None, None)
        for number in range(1, 61):
            metrics = generation(algorithm, state, Moment(1, 1, number, 60, grid=grid), sphere(2))[-1]
        return metrics["coverage"], state.combined.max()

    (still, best), (annealed, _), (scouted, _) = outcome(learning_rate=0), outcome(), outcome(scouts=2, scouts_from=0)
    assert best == pytest.approx(100, abs=1e-3)
    assert 2 * still < annealed < scouted


def test_a_picture_nests_the_later_measures_within_the_first_two():
    grid = grid_of(WALL, ";".join(AXES), ((0, 1),), (2, 3, 4, 5))
    cell = grid.cell_of(np.array([[0.9, 0.5, 0.1, 0.7]]))
    picture = grid.picture(cell, np.ones(1), np.nan)
    assert (picture.shape, np.argwhere(picture == 1).tolist()) == ((15, 8), [[1 * 5 + 3, 1 * 4 + 0]])


@both
def test_elites_keep_their_scores_on_one_set_of_cases_through_stages_and_branches(kind):
    conditions = [{"knob": "shift", "low": 0, "high": 0.3}]
    treatment = Treatment(task=Toy(unlocked=2), algorithm=kind, generations=8, conditions=conditions)
    checkpoint, records, _ = advance(treatment, 3, 1)
    other = treatment.replace(objective="fitness - abs(first)", generations=10, horizon=8)
    for each, saved in (
        (treatment, checkpoint),
        (other, advance(other, 3, 1, branch(treatment, other, checkpoint))[0]),
    ):
        kept = archive_of(run := Run.load(each, saved), "")
        again = map_population(run, "", run.grid, None)
        assert latest_cases(run) == latest_cases(Run.load(treatment, advance(treatment, 3, 1, None, Until(1))[0]))
        np.testing.assert_allclose(again.picture(), kept.picture())
        assert kept.scores.min() > 90  # all have the second stage's bonus
    for name in ("coverage", "qd_score", "best_fitness"):
        assert (np.diff([record[name] for record in records[4:]]) >= 0).all()


def test_replicates_share_a_floor_and_a_diverged_individual_fills_no_cell():
    treatment = Treatment(task={"kind": "lander", "steps": 60}, network="linear", algorithm="map-elites", generations=1)
    assert len({Run.load(treatment, advance(treatment, seed, seed)[0]).state.floor for seed in (1, 2, 3)}) == 1
    scores = Scores(np.zeros((2, 2)), np.array([[0, 0], [0, len(WALL.outcomes) - 1]]), np.ones((2, 2)), {})
    assert np.isnan(grid_of(WALL, "steps").behaviours(scores)).tolist() == [[False], [True]]
    nowhere = Treatment(
        task=Toy(), algorithm={"kind": "cma-mae", "measures": "log(-steps)", "ranges": [0, 1]}, generations=3
    )
    assert advance(nowhere, 1, 1).records[-1]["coverage"] == 0.01  # one is kept, to go on from


@pytest.mark.parametrize(
    ("algorithm", "others", "problem"),
    [
        ({"measures": "enrgy"}, {}, 'Did you mean "energy"'),
        ({"measures": [*AXES, "steps"]}, {}, "from 1 to 4"),
        ({"measures": "energy / steps"}, {}, "no usual range"),
        ({"ranges": [[1, 1]]}, {}, "must rise"),
        ({"cells": [2, 3, 4]}, {}, "one for each of the 2 measures"),
        ({"cells": 1000}, {}, "1,000,000 cells"),
        ({"cells": 100}, {"network": "lstm"}, "Use fewer cells"),
        ({}, {"cases": "oscillating"}, "must be: random"),
        ({}, {"encoding": {"normalised": True}}, "do not normalise"),
    ],
)
def test_a_map_that_cannot_work_is_refused(algorithm, others, problem):
    with pytest.raises(UserError, match=problem):
        parse(Treatment, {"algorithm": {"kind": "map-elites"} | algorithm} | others)


def test_the_tutorials_map_fills_with_pilots_that_do_the_same_in_gymnasium():
    (treatment,) = Design.load("lander-map").treatments
    assert treatment.total_generations * treatment.episodes_per_generation == 45_000
    found = archive_of(Run.load(treatment, advance(treatment, 1, 1, None, Until(40)).checkpoint), "")
    assert found.coverage > 0.4
    some = found.genomes[:: len(found.cells) // 30]
    real = found.task.replace(engine="gymnasium").evaluate(found.network, some, found.cases)
    errors = np.abs(found.grid.behaviours(real) - found.behaviours[:: len(found.cells) // 30])
    assert np.median(errors, axis=0).max() < 1e-3
    assert np.median(np.abs(real.fitness[:, 0] - found.scores[:: len(found.cells) // 30])) < 1
