from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import pdist, squareform
from scipy.special import comb

from evolution.algorithms.diversity import mean_distances
from evolution.algorithms.lexicase import EpsilonLexicase, FuzzyLexicase
from evolution.algorithms.moment import Moment
from evolution.algorithms.selection import Candidates, Tournament

# La Cava et al., "A probabilistic and multi-objective analysis of lexicase selection and epsilon-lexicase selection".
DISCRETE = [[2, 2, 4, 2], [1, 2, 4, 3], [2, 2, 3, 4], [0, 2, 5, 5], [0, 3, 5, 2]]
CONTINUOUS = [
    [0, 11, 22, 30, 50],
    [1, 12, 20, 20, 60],
    [2, 10, 21, 10, 70],
    [10, 21, 2, 0, 80],
    [11, 22, 0, 40, 40],
    [12, 20, 1, 50, 30],
    [20, 1, 12, 60, 20],
    [21, 2, 10, 70, 10],
    [22, 0, 11, 80, 0],
]
PUBLISHED = [
    (FuzzyLexicase(fuzz=1, pool=0), DISCRETE, [15, 0, 20, 12.5, 12.5]),
    (FuzzyLexicase(fuzz=1, pool=0), CONTINUOUS, [12, 0, 0, 12, 12, 0, 0, 0, 24]),
    (EpsilonLexicase(variant="static", pool=0), CONTINUOUS, [0, 9, 9, 18, 0, 0, 8, 8, 8]),
    (EpsilonLexicase(variant="semi-dynamic", pool=0), CONTINUOUS, [4, 7, 7, 12, 3, 3, 8, 8, 8]),
    (EpsilonLexicase(variant="dynamic", pool=0), CONTINUOUS, [2, 12, 7, 10, 3, 2, 8, 13, 3]),
]


def select(selection, fitness, events, genomes=None):
    fitness = np.array(fitness, float)
    genomes = np.zeros((len(fitness), 1), np.float32) if genomes is None else np.array(genomes, np.float32)
    return selection.select(Candidates(genomes, fitness, fitness.mean(axis=1)), events, np.random.default_rng(1))


def shares(selected, population):
    return np.bincount(selected.parents, minlength=population) / len(selected.parents)


@pytest.mark.parametrize(("selection", "errors", "sixtieths"), PUBLISHED)
def test_selection_gives_the_published_probabilities(selection, errors, sixtieths):
    selected = select(selection, -np.array(errors) / 10, 30_000)
    chances = {}  # exactly, for each order of the cases
    for order, pool, tied in zip(selected.orders.tolist(), selected.pools, selected.tied, strict=True):
        if tuple(order) not in chances:
            chances[tuple(order)] = np.bincount(pool[tied], minlength=len(errors)) / tied.sum()
    assert set(chances) == set(permutations(range(len(errors[0]))))
    assert 60 * np.mean(list(chances.values()), axis=0) == pytest.approx(sixtieths)
    assert shares(selected, len(errors)) == pytest.approx(np.array(sixtieths) / 60, abs=0.01)


@pytest.mark.parametrize("scores", [[-1.0, -1.1, -1.11], [100, 90, 89.9], [0.04, 0.036, -0.01], [0, 0, -1e-9]])
def test_the_fuzz_band_is_right_for_either_sign(scores):
    selected = select(FuzzyLexicase(pool=3), np.array(scores)[:, None], 2_000)
    assert shares(selected, 3) == pytest.approx([0.5, 0.5, 0], abs=0.04)
    assert selected.metrics() == {"tiebreaks": 4_000, "selection_depth": 1}


@given(
    arrays(float, st.tuples(st.integers(5, 30), st.integers(1, 6)), elements=st.integers(-12, 12)),
    st.sampled_from([1, 1.25, 1.5, 3]),
    st.integers(1, 5),
)
def test_every_event_matches_a_plain_reading_of_algorithm_1(fitness, fuzz, size):
    selected, tiebreaks, depth = select(FuzzyLexicase(fuzz=fuzz, pool=size), fitness, 20), 0, 0
    for pool, order, parent in zip(selected.pools.tolist(), selected.orders, selected.parents, strict=True):
        assert len(set(pool)) == size
        for case in order:
            depth += len(pool) > 1
            best = max(fitness[pool, case])
            pool = [member for member in pool if abs(best - fitness[member, case]) <= (fuzz - 1) * abs(best)]
        assert parent in pool
        tiebreaks += len(pool) * (len(pool) > 1)
    assert selected.metrics() == {"tiebreaks": tiebreaks, "selection_depth": depth / 20}


def test_the_authors_shuffle_gives_every_event_one_order():
    orders = select(FuzzyLexicase(shuffle="each generation"), np.eye(6), 50).orders
    assert len(np.unique(orders, axis=0)) == 1


@pytest.mark.parametrize("population", [8, 50])
def test_a_tournament_draws_its_pool_without_replacement(population):
    selected = select(Tournament(), np.arange(population)[:, None], 50_000)
    exact = comb(np.arange(population), 4) / comb(population, 5)
    assert shares(selected, population) == pytest.approx(exact, abs=0.006)
    assert selected.parents.min() >= 4


@pytest.mark.parametrize(("rule", "winner"), [("best-mean", 1), ("most-distant", 2)])
def test_a_tiebreak_rule_picks_only_among_the_tied(rule, winner):
    fitness, genomes = [[-1, -1.05], [-1, -1.0], [-1.05, -1.05], [-9, -9]], [[0], [1], [-5], [12]]
    assert set(select(FuzzyLexicase(pool=0, tiebreak=rule), fitness, 100, genomes).parents) == {winner}


@pytest.mark.parametrize(("count", "spread"), [(2, 1), (50, 1), (50, 1e-3), (600, 1)])
def test_diversity_matches_scipy_and_equation_3(count, spread):
    genomes = (20 + spread * np.random.default_rng(0).normal(size=(count, 40))).astype(np.float32)
    distances, variance = mean_distances(genomes)
    assert distances == pytest.approx(squareform(pdist(genomes)).sum(axis=1) / (count - 1), rel=1e-4)
    assert variance == pytest.approx(genomes.astype(float).var(axis=0).mean(), rel=1e-4)


@pytest.mark.parametrize(("rule", "expected"), [("mean", 4), ("worst-weighted", 31 / 11), ("linear", 17 / 6)])
def test_cases_combine_with_the_worst_first(rule, expected):
    assert Moment(0, 0, 1, 1, rule).combine(np.array([[8.0, 1, 3]])) == pytest.approx([expected])
