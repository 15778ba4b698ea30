import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evolution.algorithms.moment import Moment
from evolution.algorithms.normalising import SensorMoments
from evolution.algorithms.optimisers.strategies import RandomSearch
from evolution.algorithms.starts.saved import SavedStart
from evolution.runs.advance import Turn, Until, advance, advance_together, branch
from evolution.runs.journal import Journal
from evolution.runs.latest import current_best, latest_population
from evolution.runs.run import Run
from evolution.runs.treatment import Treatment
from sim.episodes import Episodes
from sim.results import Scores
from sim.workers import Workers

WALL, LANDER = {"kind": "wall", "steps": 150, "walls": 6}, {"kind": "lander", "steps": 80}
POLE = {"kind": "gymnasium", "id": "CartPole-v1"}


def searching(task=LANDER, **changes):
    settings = {"algorithm": {"kind": "ars", "population": 6}, "network": "linear", "cases": {"count": 3}}
    return Treatment(**settings | {"task": task, "generations": 4} | changes)


def row(readings):
    return np.r_[len(readings), readings.mean(axis=0), readings.var(axis=0) * len(readings)]


@given(st.lists(st.integers(1, 30), min_size=1, max_size=8))
def test_moments_of_parts_are_those_of_the_whole(lengths):
    parts = [np.random.default_rng(i).normal(i, 1 + i, (length, 3)) for i, length in enumerate(lengths)]
    moments = SensorMoments.none(3).including(np.array([row(parts[0]), np.full(7, np.nan)]))
    moments = moments.including(np.array([row(part) for part in parts[1:]]).reshape(-1, 7))
    np.testing.assert_allclose(moments.row, row(np.vstack(parts)), atol=1e-9)


def test_scales_are_of_mirrored_readings_or_about_zero_and_spare_a_constant_sensor():
    readings = np.random.default_rng(0).normal([1, 2, 3, 4], [1, 2, 3, 0], (50, 4))
    moments, twins, signs = SensorMoments(row(readings)), np.array([1, 0, 2, 3]), np.array([1, 1, -1, 1])
    both = np.vstack([readings, readings[:, twins] * signs])
    expected = [both.mean(axis=0), [*both.std(axis=0)[:3], 1]]
    np.testing.assert_allclose(moments.scales(True, (twins, signs)), expected, atol=1e-6)
    np.testing.assert_allclose(moments.scales(False, None), [[0] * 4, np.sqrt((readings**2).mean(axis=0))], 1e-6)


@pytest.mark.parametrize("task", [WALL, LANDER, POLE])
def test_an_engine_reports_the_moments_of_what_a_replay_shows(task):
    """On the wall, most of these episodes begin from another's fork."""
    treatment = searching(task)
    task, cases = treatment.task, treatment.training_cases(Moment(1, 1, 1, 1))
    genomes = np.random.default_rng(0).uniform(-1, 1, (12, treatment.shape.genes)).astype(np.float32)
    episodes = Episodes.grid(treatment.network, genomes, cases, len(task.sensors))
    sensed = task.open_engine().score(episodes, None).sensed
    for place in (0, 1, 2, 34, 35):
        replay = task.replay(treatment.network, genomes[place // 3], cases[place % 3])
        readings = replay.frames["sensors"][: replay.steps + (task.kind != "gymnasium")].astype(float)
        np.testing.assert_allclose(sensed[place], row(readings), rtol=1e-3, atol=1e-4)
    assert task.evaluate(treatment.network, genomes, cases).sensed is None


@pytest.mark.parametrize(("task", "algorithm"), [(WALL, "ars"), (LANDER, "ssga")])
def test_a_normalised_history_depends_on_no_pause_thread_journal_or_neighbour(task, algorithm):
    treatment = searching(task, algorithm={"kind": algorithm, "population": 12}, encoding={"normalised": True})
    whole = advance(treatment, 1, 1)
    half, journal = advance(treatment, 1, 1, None, Until(2)), Journal()
    advance_together(treatment, [Turn(1, 1, half.checkpoint, Until(3), journal)])
    with Workers(2) as workers:
        turns = [Turn(1, 2, None, Until()), Turn(1, 1, half.checkpoint, Until(), Journal(journal.save()))]
        rest = advance_together(treatment, turns, workers)[1]
    assert (rest.checkpoint, half.records + rest.records) == whole[:2]
    assert advance(treatment.replace(encoding={}), 1, 1).records != whole.records or algorithm == "ars"
    latest = latest_population(treatment, whole.checkpoint)
    genomes, staged = [each.genome for each in latest.controllers], treatment.task
    np.testing.assert_array_equal(staged.evaluate(treatment.network, genomes, latest.cases).fitness, latest.fitness)


def test_a_saved_controller_is_the_genes_applied_to_normalised_sensors():
    treatment = searching(generations=2)
    first = advance(treatment, 1, 1, None, Until(1)).checkpoint
    seen, staged = latest_population(treatment, first), treatment.task.at_stage(1)
    replays = [staged.replay(each.network, each.genome, case) for each in seen.controllers for case in seen.cases]
    readings = np.vstack([replay.frames["sensors"] for replay in replays]).astype(float)
    run = Run.load(treatment, advance(treatment, 1, 1, first).checkpoint)
    genes, weights = (each.reshape(readings.shape[1] + 1, -1) for each in (run.state.centre, run.favourites(1)[0]))
    spreads = np.where(readings.std(axis=0) < 1e-4, 1, readings.std(axis=0))
    expected = (readings - readings.mean(axis=0)) / spreads @ genes[:-1] + genes[-1]
    np.testing.assert_allclose(readings @ weights[:-1] + weights[-1], expected, atol=1e-3)


def test_an_evolved_start_or_a_branch_keeps_its_controller():
    bred, still = searching(algorithm="ga"), {"kind": "ars", "population": 6, "learning_rate": 1e-9}
    checkpoint = advance(bred, 1, 1).checkpoint
    best, onward = current_best(bred, checkpoint), searching(algorithm=still, generations=5)
    started = searching(algorithm=still, start=SavedStart.of(best), generations=1)
    for treatment, first in ((started, None), (onward, branch(bred, onward, checkpoint))):
        centre = current_best(treatment, advance(treatment, 1, 1, first).checkpoint)
        np.testing.assert_allclose(centre.genome, best.genome, atol=1e-4)


def test_the_step_of_ars_is_that_of_the_papers_second_algorithm():
    search, now = RandomSearch(population=10, top=3, sigma=0.5, learning_rate=0.1), Moment(1, 1, 1, 1)
    state = search.begin(np.ones((1, 4)), None, now)
    genomes = next(asking := search.step(state, now))
    rewards = np.random.default_rng(0).normal(size=10)
    with pytest.raises(StopIteration):
        asking.send(Scores(rewards[:, None], None, None))
    directions, plus, minus = (genomes[:5] - 1) / 0.5, rewards[:5], rewards[5:]
    np.testing.assert_allclose(genomes[5:], 1 - 0.5 * directions, atol=1e-6)
    best = sorted(range(5), key=lambda k: max(plus[k], minus[k]))[-3:]
    step = 0.1 / (3 * np.std([plus[best], minus[best]])) * sum((plus[k] - minus[k]) * directions[k] for k in best)
    np.testing.assert_allclose(state.centre, 1 + step, atol=1e-6)
