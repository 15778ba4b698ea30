import numpy as np
from scipy import stats

from app.pages.watch.curves import thinned

X = np.arange(1.0, 1001)


def test_the_band_is_students_interval_over_the_runs_that_have_got_so_far():
    ys = np.random.default_rng(1).normal(size=(4, 1000))
    curves = thinned({run: (X[:length], ys[run, :length]) for run, length in enumerate((1000, 600, 600, 200))}, 1000)
    for at, runs in ((100, 4), (500, 3)):
        interval = stats.ttest_1samp(ys[:runs, at], 0).confidence_interval()
        assert np.allclose(curves.mean[at] + curves.margin[at] * np.array([-1, 1]), interval)
    assert curves.mean[900] == ys[0, 900]
    assert np.isnan(curves.margin[900])


def test_a_long_history_is_averaged_and_a_sparse_one_keeps_its_places():
    dense = thinned({1: (X, 3 * X)}, 100)
    assert len(dense.x) <= 100
    assert np.allclose(dense.mean, 3 * dense.x)
    sparse = thinned({1: (X, np.where(X % 250, np.nan, X))}, 100)
    assert sparse.x.tolist() == sparse.mean.tolist() == [250, 500, 750, 1000]
    assert thinned({1: (X, X * np.nan)}, 100) is None
