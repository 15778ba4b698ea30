"""What takes results to a paper: styles, LaTeX, the methods paragraph, other scripts and paired tests."""

import shutil
import warnings
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.colors import to_hex
from matplotlib.text import Text
from scipy import stats

from evolution import api
from evolution.analysis.canvas import Canvas
from evolution.analysis.catalogue import exhibits_of
from evolution.analysis.cohort import Cohort
from evolution.analysis.colours import Look
from evolution.analysis.content import Options, Table
from evolution.analysis.exhibits.comparisons import comparison_rows
from evolution.analysis.latex import as_latex
from evolution.analysis.power import replicates_advice, replicates_needed
from evolution.analysis.rank_test import wilcoxon
from evolution.analysis.statistics import compare, compare_paired, corrected
from evolution.studies.study import Study
from evolution.studies.style import Style, store_style
from sim.errors import UserError
from sim.workers import Workers
from tests.evolution import tiny
from tests.evolution.analysis.examples import HOSTILE, make, rows, walls

LOW, HIGH = "Lexicase, fuzz 1", "Lexicase, fuzz 1.004"
STYLE = Style(treatments=[{"name": HIGH, "label": LOW, "colour": "#ff00ff"}, {"name": LOW, "label": "Exact"}])


def test_a_style_renames_reorders_and_recolours_without_changing_a_score():
    plain = {row["Treatment"]: row["Mean"] for row in rows(make(walls(), "champions"), "summary")}
    content = make(walls(), "champions", style=STYLE)
    styled = [(row["Treatment"], row["Mean"]) for row in rows(content, "summary")]
    assert styled == [(LOW, plain[HIGH]), ("Exact", plain[LOW]), (HOSTILE, plain[HOSTILE])]
    medians = [to_hex(line.get_color()) for line in Canvas(content, Look()).figure.axes[0].lines]
    assert medians == ["#ff00ff", Look().colour(1), Look().colour(0)]


def test_every_exhibit_takes_a_stored_style_and_fits_one_column(tmp_path):
    study = Study(shutil.copy(walls().path, tmp_path))
    hidden = {"name": HOSTILE, "hidden": True}
    store_style(study, STYLE.replace(width="one column", font_size=7, treatments=[*STYLE.treatments, hidden]))
    with Workers(1) as workers, warnings.catch_warnings(action="error"):
        contents = [exhibit.make(workers) for exhibit in exhibits_of(study, Options())]
        for content in contents:
            assert HOSTILE not in repr((content.caption, content.tables))
            if content.draw:
                figure = Canvas(content, Look(), dpi=40).figure
                box = figure.get_tightbbox()
                assert (figure.get_figwidth(), box.x0 > -0.05, box.x1 < 3.45) == (3.4, True, True)
                assert max(text.get_fontsize() for text in figure.findobj(Text) if text.get_text()) <= 7
    assert len(contents) > 10


@pytest.mark.parametrize(
    ("treatments", "words"),
    [
        ([{"name": "Lexicase"}], "no treatment"),
        ([{"name": LOW, "label": HIGH}], "its own label"),
        ([{"name": name, "hidden": True} for name in (LOW, HIGH, HOSTILE)], "hides every"),
        ([{"name": LOW, "colour": "red"}], "colour"),
    ],
)
def test_a_style_that_does_not_fit_is_refused(tmp_path, treatments, words):
    with pytest.raises(UserError, match=words):
        api.report(walls(), tmp_path, style={"treatments": treatments})


def test_no_letter_is_drawn_as_a_box():
    style = Style(
        treatments=[{"name": LOW, "label": "壁越え 🤖 Ελληνικά"}, {"name": HIGH, "label": "עברית \U00013000\U0001e900"}]
    )
    for key in ("champions", "diversity"):
        with warnings.catch_warnings(action="error"):  # Matplotlib warns of each letter that its fonts lack
            canvas = Canvas(make(walls(), key, style=style), Look(), dpi=40)
            assert canvas.file("pdf").startswith(b"%PDF")
            assert "Ελληνικά" in canvas.file("svg").decode()


def test_a_name_stays_text_in_latex():
    text = as_latex(Table("t", "50% & more", ("Name", "p"), [(r"[x]\input{a_b} $#^~", -1.5e-7), ("*", 2)]))
    assert r"\caption{50\% \& more}" in text
    assert (
        r"{[}x]\textbackslash{}input\{a\_b\} \$\#\textasciicircum{}\textasciitilde{} & $-$1.5$\times 10^{-7}$ \\"
        in text
    )
    assert r"\begin{tabular}{lr}" in text


def test_the_methods_say_once_what_is_shared_and_then_what_differs():
    text = make(walls(), "methods", paired=True).caption
    assert text.count("steps 40") == text.count("4 replicates of 16 generations, with 16 episodes") == 1
    assert "the algorithm was Genetic algorithm (population 8, selection Tournament (pool size 5)" in text
    assert f'"{HIGH}" had selection Lexicase (pool size 5, tiebreak Random, fuzz factor 1.004), cases 3, and 4' in text
    assert "Wilcoxon" in text


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.integers(-3, 4), min_size=1, max_size=9))
def test_the_signed_rank_test_counts_every_choice_of_signs(gaps):
    kept = np.array([gap for gap in gaps if gap], float)
    ranks = stats.rankdata(abs(kept))
    found, sums = ranks[kept > 0].sum(), np.array([ranks @ signs for signs in product((0, 1), repeat=len(kept))])
    assert wilcoxon(np.array(gaps, float)) == pytest.approx(
        (found, min(1, 2 * min(np.mean(sums <= found), np.mean(sums >= found))))
    )


def test_paired_tests_are_scipys_and_pair_by_seed():
    a, b = np.random.default_rng(0).normal((0.5, 0), 1, (14, 2)).T
    found = compare_paired("a", "b", a, b)
    assert (found.u_p, found.t_p) == pytest.approx((stats.wilcoxon(a, b).pvalue, stats.ttest_rel(a, b).pvalue))
    assert found.first_is_higher
    assert not compare_paired("b", "a", b, a).first_is_higher
    kept = [run for run in walls().runs() if (run.treatment, run.replicate) not in ((HOSTILE, 1), (LOW, 4))]
    with Workers(1) as workers:
        means = (cohort := Cohort(walls(), kept, {})).means(workers)
        (*_, verdict, difference), *_ = (row[:4] for row in comparison_rows(cohort, workers, paired=True))
    assert (verdict, difference) == ("too few replicates", pytest.approx(np.mean(means[HOSTILE][:2] - means[LOW][1:])))
    assert "w_p" in api.statistics_table(walls(), paired=True, workers=1)


@pytest.mark.parametrize(("treatments", "paired"), [(2, False), (5, False), (12, False), (2, True), (5, True)])
def test_the_replicates_that_are_advised_are_the_fewest_with_which_an_outright_win_counts(treatments, paired):
    def best_p(replicates):
        wins = (compare_paired if paired else compare)(
            "a", "b", 99 + 2 * np.arange(replicates), 1.0 * np.arange(replicates)
        )
        return corrected([wins] * (treatments * (treatments - 1) // 2))[0].holm_p

    needed = replicates_needed(treatments, paired)
    assert best_p(needed) < 0.05
    assert not best_p(needed - 1) < 0.05


def test_a_design_hears_of_too_few_replicates():
    design = tiny.design(*map(tiny.treatment, "ABCDE"), replicates=5)
    assert "5 treatments need at least 6 replicates" in replicates_advice(design)
    assert replicates_advice(design.replace(replicates=6)) == replicates_advice(tiny.design()) == ""
