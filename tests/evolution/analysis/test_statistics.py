from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from evolution.analysis.bands import mean_band
from evolution.analysis.exhibits.comparisons import verdict
from evolution.analysis.rank_test import mann_whitney
from evolution.analysis.statistics import bootstrap_interval, compare, corrected, holm, pairs

# Student's (1908) hours of extra sleep, which R ships as `sleep`.
DRUG_1 = np.array([0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0])
DRUG_2 = np.array([1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4])
samples = st.lists(st.integers(-20, 20), min_size=4, max_size=7).map(lambda values: np.array(values, float))


def test_the_sleep_data_give_the_published_results():
    found = compare("1", "2", DRUG_1, DRUG_2)
    assert found.difference == pytest.approx(-1.58)
    assert (found.t, found.t_p) == pytest.approx((-1.8608, 0.07939), abs=5e-5)  # R's t.test
    assert (found.u, found.u_p) == pytest.approx((25.5, 0.06582), abs=5e-6)  # R's coin::wilcox_test, exact
    assert found.hedges_g == pytest.approx(-0.8322 * (1 - 3 / (4 * 18 - 1)), abs=1e-3)  # Cohen's d, and Hedges' factor


def test_small_samples_get_the_exact_rank_test():
    a, b = np.array([1.0, 2, 4, 7, 3.5]), np.array([3.0, 5, 8, 9])
    both = np.r_[a, b]
    us = [(both[list(c), None] > np.delete(both, c)).sum() for c in combinations(range(9), 5)]
    found = compare("a", "b", a, b)
    assert found.u_p == pytest.approx(np.mean(np.abs(np.array(us) - 10) >= abs(found.u - 10)))


def test_holm_matches_a_worked_example():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.9, 0.6]).tolist() == [1, 1]


@given(samples, samples)
def test_superiority_is_the_share_of_pairs_won(a, b):
    won = (a[:, None] > b).mean() + (a[:, None] == b).mean() / 2
    found = compare("a", "b", a, b)
    assert found.superiority == pytest.approx(won)
    assert found.interval[0] <= found.difference <= found.interval[1]


def test_a_large_samples_bootstrap_interval_is_the_normal_one():
    sample = np.random.default_rng(1).normal(5, 2, 400)
    half = 1.96 * sample.std() / 20
    assert bootstrap_interval(sample) == pytest.approx((sample.mean() - half, sample.mean() + half), abs=0.01)
    assert bootstrap_interval(sample) == bootstrap_interval(sample)


def test_too_few_replicates_get_no_p_value_and_do_not_count_as_a_test():
    few, enough = corrected([compare("a", "b", DRUG_1[:3], DRUG_2), compare("a", "c", DRUG_1, DRUG_2 + 5)])
    assert np.isnan([few.t_p, few.u_p, few.holm_p, *few.interval]).all()
    assert enough.holm_p == enough.u_p
    assert (verdict(few, 1), verdict(enough, 1)) == ("too few replicates", "second is higher")


def test_a_test_that_could_not_have_passed_is_not_called_no_difference():
    apart = corrected([compare("a", "b", np.arange(5.0) + 100, np.arange(5.0))] * 10)[0]
    assert verdict(apart, 10) == "too few for so many tests"
    assert verdict(corrected([compare("1", "2", DRUG_1, DRUG_2)])[0], 1) == "no clear difference"


@pytest.mark.filterwarnings("error")
def test_identical_replicates_differ_in_nothing():
    found = compare("a", "b", np.full(5, -0.3), np.full(5, -0.3))
    assert (found.u_p, found.superiority, found.interval) == (1, 0.5, (0, 0))
    assert np.isnan(found.t_p)


def test_many_treatments_are_compared_only_with_the_first():
    assert len(pairs(list(map(str, range(50))))) == 1225
    assert pairs(list(map(str, range(51)))) == [("0", str(other)) for other in range(1, 51)]


def test_a_band_is_students_interval_of_the_replicates_present():
    series = np.column_stack([DRUG_1, np.r_[DRUG_2[:4], [np.nan] * 6], np.r_[3.0, [np.nan] * 9]])
    means, margins = mean_band(series)
    for column, sample in enumerate((DRUG_1, DRUG_2[:4])):
        interval = stats.ttest_1samp(sample, 0).confidence_interval()
        assert (means[column] - margins[column], means[column] + margins[column]) == pytest.approx(interval)
    assert means[2] == 3
    assert np.isnan(margins[2])


@given(st.lists(st.integers(0, 4), min_size=4, max_size=6), st.lists(st.integers(0, 4), min_size=4, max_size=6))
def test_ties_get_scipys_permutation_test(a, b):
    a, b = np.array(a, float), np.array(b, float)
    expected = stats.mannwhitneyu(a, b, method=stats.PermutationMethod(n_resamples=np.inf))
    assert mann_whitney(a, b) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(("first", "second"), [(9, 9), (20, 20), (31, 12)])
def test_larger_samples_get_scipys_exact_test(first, second):
    rng = np.random.default_rng(first)
    a, b = rng.normal(1, 1, first), rng.normal(0, 1, second)
    assert mann_whitney(a, b) == pytest.approx(tuple(stats.mannwhitneyu(a, b, method="exact")), rel=1e-9)


@pytest.mark.parametrize("replicates", [8, 9, 10, 101])
def test_twenty_treatments_that_do_not_overlap_all_differ(replicates):
    _, p = mann_whitney(np.arange(replicates) + 1000.0, np.arange(replicates) * 1.0)
    assert 190 * p < 0.05
