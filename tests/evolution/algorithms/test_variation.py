"""Each algorithm's own arithmetic, driven without a task."""

from contextlib import suppress

import numpy as np
import pytest
from cmaes import CMA, SepCMA
from scipy.stats import zscore

from evolution.algorithms.moment import Moment
from evolution.algorithms.optimisers.cma import CmaStrategy
from evolution.algorithms.optimisers.genetic import Genetic
from evolution.algorithms.optimisers.steady_state import SteadyState, roulette
from evolution.algorithms.optimisers.strategies import AdamStrategy, PlainStrategy
from sim.results import Scores

SEED = 1


@pytest.fixture(autouse=True, params=[1, 2, 3])
def any_seed(request, monkeypatch):
    """No bound here may rest on a lucky seed."""
    monkeypatch.setitem(globals(), "SEED", request.param)


def evolve(algorithm, founders, objective, generations):
    """The last state, and a copy of every batch that was scored."""
    state, batches = algorithm.begin(founders, None, None), []

    for generation in range(1, generations + 1):
        asking, scores = algorithm.step(state, Moment(SEED, 1, generation, generations)), None
        with suppress(StopIteration):
            while True:
                batches.append(asking.send(scores).copy())
                scores = Scores(objective(batches[-1].astype(float))[:, None], None, None)
    return state, batches


def flat(genomes):
    return np.full(len(genomes), 0.1)


def sphere(genomes):
    return -((genomes - 1) ** 2).sum(axis=1)


def numbered(count, genes):
    return np.repeat(np.arange(count)[:, None], genes, axis=1)


def test_a_ga_child_has_one_cut_between_its_parents():
    _, (_, children) = evolve(Genetic(population=400, mutations=0), numbered(400, 20), flat, 2)
    cuts = np.diff(children) != 0
    assert cuts.sum(axis=1).max() == 1
    assert cuts.sum() > 385
    assert cuts.any(axis=0).all()


def test_the_ga_mutates_two_genes_by_a_unit_normal():
    _, (_, children) = evolve(Genetic(population=2_000), np.zeros((2_000, 336)), flat, 2)
    counts = np.count_nonzero(children, axis=1)
    assert (counts.mean(), counts.var()) == pytest.approx((2, 2), abs=0.4)
    assert children[children != 0].std() == pytest.approx(1, abs=0.07)


def test_elites_keep_the_best_score_from_falling():
    _, batches = evolve(Genetic(population=10, elites=1), np.zeros((10, 4)), sphere, 30)
    assert (np.diff([sphere(batch).max() for batch in batches]) >= 0).all()


def test_ssga_children_are_complementary_80_20_mixtures():
    _, batches = evolve(SteadyState(mutation_rate=0), numbered(30, 7_040), flat, 1)
    assert [len(batch) for batch in batches] == [30] + [2] * 15
    first, second = batches[1]
    assert len(set(first + second)) == 1
    assert (first == np.median(first)).mean() == pytest.approx(0.8, abs=0.03)


def test_ssga_children_can_both_favour_the_first_parent():
    first, second = evolve(SteadyState(mutation_rate=0, complementary=False), numbered(30, 7_040), flat, 1)[1][1]
    assert np.median(first) == np.median(second)
    assert (first == second).mean() == pytest.approx(0.8**2 + 0.2**2, abs=0.04)


def test_ssga_mutates_at_its_rate_and_keeps_scores_with_their_genomes():
    state, batches = evolve(SteadyState(), np.zeros((30, 50_000)), sphere, 1)
    assert (batches[1] != 0).mean(axis=1) == pytest.approx([0.0035] * 2, rel=0.4)
    assert 0.9 < np.abs(batches[1]).max() <= 1
    assert state.fitness[:, 0] == pytest.approx(sphere(state.genomes.astype(float)))


def test_roulette_is_proportional_for_negative_scores_and_never_repeats():
    spins = (np.arange(200) + 0.5) / 200
    picks = np.array([roulette(np.array([-10.0, -9, -7]), spin, next_spin) for spin in spins for next_spin in spins])
    assert np.bincount(picks[:, 0]) / len(picks) == pytest.approx(np.array([0.03, 1.03, 3.03]) / 4.09, abs=0.005)
    assert (picks[picks[:, 0] == 1, 1] == 2).mean() == pytest.approx(3.03 / 3.06, abs=0.005)
    assert (picks[:, 0] != picks[:, 1]).all()


@pytest.mark.parametrize(
    ("scaling", "scale"),
    [
        ("summed", lambda scores: 29 * zscore(scores)),
        ("standardised", zscore),
        ("centred", lambda scores: scores - scores.mean()),
        ("raw", np.array),
    ],
)
def test_es_moves_as_the_paper_says(scaling, scale):
    state, (genomes,) = evolve(PlainStrategy(scaling=scaling, learning_rate=0.5), np.full((1, 500), 3), sphere, 1)
    noise = (genomes[1:] - 3) / 2
    assert (genomes[0] == 3).all()
    assert (noise.mean(), noise.std()) == pytest.approx((0, 1), abs=0.06)
    expected = 3 + 0.5 / (29 * 2) * scale(sphere(genomes[1:].astype(float))) @ noise
    assert state.centre == pytest.approx(expected, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize("algorithm", [PlainStrategy(), AdamStrategy()])
def test_equal_scores_leave_the_centre_where_it_is(algorithm):
    assert (evolve(algorithm, np.ones((1, 20)), flat, 3)[0].centre == 1).all()


def test_adam_es_mirrors_its_samples_and_reads_only_ranks():
    state, (genomes,) = evolve(AdamStrategy(population=640), np.zeros((1, 5)), sphere, 1)
    assert (genomes[:320] == -genomes[320:]).all()
    assert state.centre == pytest.approx([0.03] * 5)  # Adam's first step is the learning rate
    plain, cubed = (evolve(AdamStrategy(), np.zeros((1, 5)), f, 9)[0] for f in (sphere, lambda g: sphere(g) ** 3))
    assert (plain.centre == cubed.centre).all()


def test_adam_es_decays_sigma_to_its_share():
    _, batches = evolve(AdamStrategy(sigma_decay=0.1), np.zeros((1, 500)), flat, 3)
    assert [batch.std() for batch in batches] == pytest.approx([0.1, 0.1**1.5, 0.01], rel=0.05)


@pytest.mark.parametrize(("covariance", "library"), [("full", CMA), ("diagonal", SepCMA)])
def test_cma_es_follows_one_uninterrupted_optimiser_of_the_library(covariance, library):
    state, batches = evolve(CmaStrategy(covariance=covariance), np.zeros((1, 12)), sphere, 15)
    optimiser = library(np.zeros(12), 0.5, population_size=32)
    for batch in batches:
        optimiser.tell(list(zip(batch.astype(float), -sphere(batch.astype(float)), strict=True)))
    assert state.centre == pytest.approx(optimiser.mean, abs=1e-5)
    assert state.sigma**2 * state.covariance == pytest.approx(optimiser._sigma**2 * optimiser._C, abs=1e-5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("covariance", ["full", "diagonal"])
@pytest.mark.parametrize("objective", [flat, sphere, lambda genomes: genomes[:, 0]])
def test_cma_es_stays_finite_long_after_it_would_have_stopped(covariance, objective):
    state, _ = evolve(CmaStrategy(population=100, covariance=covariance), np.zeros((1, 3)), objective, 500)
    assert np.isfinite(state.genomes).all()
