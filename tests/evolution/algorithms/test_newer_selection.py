"""NSGA-II against DEAP's, and DALex and informed down-sampling against exact probabilities."""

from collections import Counter
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from deap import base, tools
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import hamming
from scipy.special import logit
from scipy.stats import ks_2samp, norm

from evolution.algorithms.dalex import Dalex
from evolution.algorithms.informed import farthest_first
from evolution.algorithms.lexicase import FuzzyLexicase
from evolution.algorithms.moment import Moment
from evolution.algorithms.optimisers.nsga2 import FrontState, Nsga2, _pulls
from evolution.algorithms.pareto import crowding, front_ranks
from evolution.runs.advance import Until, advance
from evolution.runs.latest import latest_population
from evolution.runs.run import Run
from evolution.runs.treatment import Treatment
from evolution.studies.fronts import front_of
from sim.results import Scores
from tests.evolution.algorithms.test_selection import CONTINUOUS, select, shares
from tests.evolution.toy import GRADED, Toy


class Individual:
    def __init__(self, number, values):
        kind = type("Fitness", (base.Fitness,), {"weights": (1.0,) * len(values)})
        self.number, self.fitness = number, kind(tuple(values))


@settings(deadline=None, derandomize=True)
@given(size=st.integers(2, 20), count=st.integers(1, 4), seed=st.integers(0, 999), coarse=st.booleans())
def test_fronts_crowding_and_survivors_are_those_of_deap(size, count, seed, coarse):
    values = np.random.default_rng(seed).normal(size=(2 * size, count)).round(0 if coarse else 12)
    theirs, ranks = [Individual(*each) for each in enumerate(values)], front_ranks(values)
    fronts = tools.sortNondominated(theirs, len(theirs))
    assert [sorted(each.number for each in front) for front in fronts] == [
        np.flatnonzero(ranks == rank).tolist() for rank in range(ranks.max() + 1)
    ]
    if coarse:  # which of two equals counts as a front's end is arbitrary
        return
    for front in fronts:
        tools.emo.assignCrowdingDist(front)
    distances = [count * each.fitness.crowding_dist for each in theirs]
    np.testing.assert_allclose(crowding(values, ranks), distances)
    algorithm = Nsga2(population=size)
    state = algorithm.begin(np.arange(2 * size)[:, None], None, None)
    next(asking := algorithm.step(state, Moment(1, 1, 1, 1)))
    with pytest.raises(StopIteration):
        asking.send(Scores(values.sum(axis=1)[:, None], None, None, {}, values[:, None]))
    ours, kept = state.genomes[:, 0].astype(int), [each.number for each in tools.selNSGA2(theirs, size)]
    assert sorted((ranks[i], distances[i]) for i in ours) == sorted((ranks[i], distances[i]) for i in kept)


def test_parents_win_crowded_tournaments_and_cross_as_in_deap(monkeypatch):
    state = FrontState(ranks=np.array([0, 0, 0, 1]), crowding=np.array([np.inf, np.inf, 0.5, np.inf]))
    parents = Nsga2(population=4).choose_parents(state, 60_000, np.random.default_rng(1))
    assert np.bincount(parents, minlength=4) / 60_000 == pytest.approx([5 / 12, 5 / 12, 2 / 12, 0], abs=0.01)
    monkeypatch.setattr(tools.crossover, "random", np.random.default_rng(1))
    theirs = np.concatenate(tools.cxSimulatedBinary([0.0] * 5_000, [1.0] * 5_000, 15))
    assert ks_2samp(_pulls(15)[_pulls(15) != 0], theirs).pvalue > 0.01


def test_nsga2_spreads_along_a_known_front():
    """On one case, the best fitness for a first gene x is -(x - 0.7)² / 8."""
    algorithm = {"kind": "nsga2", "mutations": 1, "mutation_size": 0.05}
    treatment = Treatment(
        task=Toy(), algorithm=algorithm, objective="fitness; -abs(first)", cases="direct", generations=120
    )
    front = front_of(Run.load(treatment, advance(treatment, 1, 1).checkpoint), "")
    fitness, first = front.values.T * [[1], [-1]]
    assert not front.ranks.any()
    np.testing.assert_allclose(fitness, -((first - 0.7) ** 2) / 8, atol=0.005)
    assert np.diff([0, *np.sort(first), 0.7]).max() < 0.1


@pytest.mark.parametrize("pressure", [0.3, 1, 3])
def test_dalex_on_two_cases_has_its_exact_probabilities(pressure):
    """The first case's weight is the logistic of a normal, and each individual wins over an interval of it."""
    fitness, turns = [[0, 10], [6, 8], [10, 0], [4, 4]], [0, 1 / 4, 2 / 3, 1]
    exact = [*np.diff(norm.cdf(logit(turns), scale=pressure * 2**0.5)), 0]
    selected = select(Dalex(pressure=pressure, equal_spreads=False), fitness, 40_000)
    assert shares(selected, 4) == pytest.approx(exact, abs=0.01)
    stretched = (select(Dalex(pressure=pressure), np.multiply(fitness, [scale, 1]), 500) for scale in (1, 1024))
    np.testing.assert_array_equal(*(each.parents for each in stretched))


def test_dalex_runs_from_the_best_mean_to_lexicases_published_probabilities():
    fitness = -np.array(CONTINUOUS)
    assert shares(select(Dalex(pressure=200), fitness, 30_000), 9) == pytest.approx(
        [0.2, 0, 0, 0.2, 0.2, 0, 0, 0, 0.4], abs=0.015
    )
    assert set(select(Dalex(pressure=0, equal_spreads=False), [[0, 9], [5, 5], [9, 0]], 50).parents) == {1}
    assert shares(select(Dalex(), np.ones((4, 3)), 10_000), 4) == pytest.approx([0.25] * 4, abs=0.02)


def test_a_case_decides_an_event_if_it_leaves_one_standing():
    """Only the last case parts the first two, and the middle one parts nobody."""
    selected = select(FuzzyLexicase(fuzz=1, pool=0), [[1, 0, 1], [1, 0, 0], [0, 0, 1]], 6_000)
    assert np.bincount(selected.deciding()) / 6_000 == pytest.approx([0.5, 0, 0.5], abs=0.03)
    assert not len(select(FuzzyLexicase(pool=0), np.ones((3, 2)), 10).deciding())


def test_farthest_first_traversal_has_its_exact_probabilities():
    solved = np.array([[1, 1, 0, 0, 1], [1, 1, 0, 1, 0], [0, 0, 0, 1, 1], [1, 1, 1, 0, 0]], bool)
    exact = {}
    for order in permutations(range(5), 3):
        chance = Fraction(1, 5)
        for step in (1, 2):
            gaps = {
                c: min(hamming(solved[:, c], solved[:, k]) for k in order[:step])
                for c in set(range(5)) - {*order[:step]}
            }
            farthest = [case for case, gap in gaps.items() if gap == max(gaps.values())]
            chance *= Fraction(order[step] in farthest, len(farthest))
        if chance:
            exact[order] = float(chance)
    rng = np.random.default_rng(1)
    drawn = Counter(tuple(farthest_first(solved, 3, rng)) for _ in range(4_000))
    assert {order: count / 4_000 for order, count in drawn.items()} == pytest.approx(exact, abs=0.02)


def test_informed_cases_follow_the_survey_resume_exactly_and_count_in_the_budget():
    cases = {"kind": "informed", "count": 2, "surveyed": 50, "survey_every": 4}
    treatment = Treatment(task=Toy(), cases=cases, episodes=12 * (100 + 250), start={"spread": 0.7})
    whole, ninth = advance(treatment, 1, 1), advance(treatment, 1, 1, None, Until(9))
    rest = advance(treatment, 1, 1, ninth.checkpoint)
    assert (rest.checkpoint, ninth.records + rest.records) == whole[:2]
    assert whole.records[-1]["episodes"] == treatment.episodes + 3 * 2 * (len(whole.champions) - (12 % 2 > 0))
    genomes = [each.genome for each in latest_population(treatment, ninth.checkpoint).controllers]
    solved = Toy().evaluate(None, genomes, GRADED).outcome == 0
    one, other = map(GRADED.index, latest_population(treatment, whole.checkpoint).cases)
    distances = (solved != solved[:, [one]]).sum(axis=0)
    assert distances[other] == distances.max() > 0


def test_a_task_without_a_list_of_cases_is_down_sampled_from_one_draw():
    treatment = Treatment(task="lander", cases={"kind": "informed", "count": 3, "among": 6})
    assert len({case.seed for n in range(1, 30) for case in treatment.training_cases(Moment(1, 1, n, 30))}) == 6
