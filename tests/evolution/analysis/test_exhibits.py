import csv
import re
import shutil
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats
from scipy.signal import savgol_filter

from evolution.analysis.canvas import Canvas
from evolution.analysis.catalogue import standing
from evolution.analysis.colours import SERIES, Look
from evolution.analysis.content import readable
from evolution.analysis.exhibits.reference_scores import ranking
from evolution.runs.latest import latest_population
from evolution.studies.copying import save_copy
from evolution.studies.creating import create_study, extend_study
from evolution.studies.design.design import Design
from evolution.studies.design.sweeps import Sweep
from evolution.studies.hosts.runner import Runner
from evolution.studies.merging import merge_studies
from evolution.studies.study import Study
from sim.cases import Case, Change
from sim.task import Task
from tests.evolution import tiny
from tests.evolution.analysis.examples import HOSTILE, landers, make, rows, walls


def mean_score(controller, cases, task=None):
    return (task or controller.task).evaluate(controller.network, [controller.genome], cases).fitness.mean()


def champions(study, treatment):
    return [study.champion(run) for run in study.runs() if run.treatment == treatment]


def place(canvas, axes, x, y):
    canvas.pixels()
    across, up = canvas.figure.transFigure.inverted().transform(axes.transData.transform((x, y)))
    return across, 1 - up


def test_champions_are_reported_on_the_test_cases():
    study = walls()
    expected = [mean_score(champion, champion.task.test_cases()) for champion in study.champions()]
    assert [row["test_score"] for row in rows(make(study, "champions"), "replicates")] == pytest.approx(expected)
    first = rows(make(study, "statistics"), "pairs")[0]
    assert first["U-test p"] == pytest.approx(stats.mannwhitneyu(expected[:4], expected[4:8]).pvalue)
    assert first["t-test p"] == pytest.approx(stats.ttest_ind(expected[:4], expected[4:8], equal_var=False).pvalue)


def test_treatments_trained_on_different_fitnesses_are_scored_alike():
    study = landers()
    content, staged = make(study, "champions"), study.task("Staged")
    expected = [mean_score(champion, staged.test_cases(), staged) for champion in study.champions()]
    assert [row["test_score"] for row in rows(content, "replicates")] == pytest.approx(expected)
    assert '"Reward"' in content.caption


def test_two_replicates_give_a_statement_and_no_p_value():
    content = make(landers(), "statistics")
    assert "too few replicates" in content.caption
    assert content.tables[0].header == ("First", "Second", "Verdict", "Difference")


def test_the_papers_score_is_the_last_populations_best_on_the_exact_walls(tmp_path):
    study = walls()
    run = study.runs()[5]
    members = latest_population(study.treatment(run.treatment), study.checkpoint(run)).controllers
    exact = members[0].task.graded_cases()
    row = rows(make(study, "yardsticks"), "replicates")[5]
    assert row["Paper's score"] == pytest.approx(max(mean_score(member, exact) for member in members))
    assert row["Exact starts"] == pytest.approx(mean_score(study.champion(run), exact))
    save_copy(study.path, tmp_path / "once.study", compact=4)
    merge_studies([tmp_path / "once.study"], tmp_path / "merged.study")
    save_copy(tmp_path / "merged.study", tmp_path / "compact.study", compact=8)
    compact = rows(make(Study(tmp_path / "compact.study"), "yardsticks"), "replicates")[5]
    assert compact == row


def test_the_reference_engine_scores_the_same_champions(study):
    pytest.importorskip("ode")
    champion = study.champions()[0]
    on_ode = mean_score(champion, champion.task.test_cases(), champion.task.replace(engine="ode"))
    row = rows(make(study, "yardsticks", reference=True), "replicates")[0]
    assert row["On ode"] == on_ode != row["Test score"]


@pytest.mark.parametrize(
    ("on_ode", "said"),
    [
        ([0, 5, 6, 7], "The treatments rank the same on ode."),
        ([1, 0, 6, 7], "reversed in 1 of 6 pairs of treatments, whose test scores differ by at most 0.250."),
        ([2, 1, 0, 7], "reversed in 3 of 6 pairs of treatments, whose test scores differ by at most 1.50."),
    ],
)
def test_the_reference_engines_ranking_is_put_in_words(on_ode, said):
    own, reference = (
        {name: np.array([mean - 1, mean + 1]) for name, mean in zip("abcd", means, strict=True)}
        for means in ([1, 1.25, 2.5, 9], on_ode)
    )
    assert ranking(own, reference, "ode").endswith(said)


@pytest.mark.parametrize("smooth", [False, True])
def test_a_curve_is_the_mean_over_replicates(smooth):
    study = walls()
    series = np.array([study.history(run)["diversity"] for run in study.runs()[:4]])
    series = savgol_filter(series, 15, 3) if smooth else series
    curve = [row for row in rows(make(study, "diversity", smooth=smooth), "curves") if row["treatment"] == HOSTILE]
    assert [row["mean"] for row in curve] == pytest.approx(series.mean(axis=0))
    assert [row["high"] for row in curve] == pytest.approx(stats.ttest_1samp(series, 0).confidence_interval().high)


def test_only_lexicase_has_tiebreaks_and_each_treatment_keeps_its_colour():
    canvas = Canvas(make(walls(), "tiebreaks"), Look())
    assert [line.get_color() for line in canvas.figure.axes[0].lines] == list(SERIES[1:3])


@pytest.mark.parametrize(("key", "x", "y", "name"), [("walls", 76, 3.2, "3"), ("forgetting", 9, 74, "generation 8")])
def test_a_cell_leads_to_the_episode_that_it_shows(key, x, y, name):
    canvas = Canvas(make(walls(), key), Look(), dpi=50)
    target = canvas.find(*place(canvas, canvas.figure.axes[1], x, y))
    controller = target.controller
    assert controller.name.startswith("Lexicase, fuzz 1, replicate")
    assert controller.name.endswith(name)
    assert target.case == controller.task.test_cases()[2]
    assert f"75 mm: {readable(mean_score(controller, [target.case]))} m" in target.text
    assert canvas.find(0.001, 0.001) is None


def test_table_one_averages_each_stages_generations():
    study = landers()
    best = np.array([study.history(run)["best_fitness"] for run in study.runs()[:2]])
    staged, _, reward, _ = rows(make(study, "stages"), "training")
    assert [staged[f"Stage {stage}"] for stage in (1, 2, 3)] == pytest.approx(best.reshape(2, 3, 2).mean(axis=(0, 2)))
    assert (staged["Peak"], staged["Peak SD"]) == pytest.approx((best.max(axis=1).mean(), best.max(axis=1).std(ddof=1)))
    assert np.isnan(reward["Stage 1"])


def test_each_side_thruster_is_weakened_on_the_same_starts():
    study = landers()
    intact, *weak = rows(make(study, "weak-thruster"), "means")[:3]
    for row, side in zip(weak, ("left", "right"), strict=True):
        cases = [c.changed(Change(knob=f"thruster_{side}", value=0.35)) for c in study.task("Staged").test_cases()]
        expected = np.mean([mean_score(champion, cases) for champion in champions(study, "Staged")])
        assert (row["Test score"], row["Change"]) == pytest.approx((expected, expected - intact["Test score"]))
    assert weak[0]["Test score"] != weak[1]["Test score"]


def test_a_growing_study_is_scored_again_only_where_a_champion_changed(tmp_path, monkeypatch):
    study, memory, scored, evaluate = Study(shutil.copy(landers().path, tmp_path)), {}, [], Task.evaluate
    make(study, "champions", memory)
    extend_study(study.path, replicates=3)
    assert "4 of 6" in standing(study)
    assert len(rows(make(study, "champions", memory), "replicates")) == 4
    Runner(study.path, workers=1).run()
    monkeypatch.setattr(Task, "evaluate", lambda *given: scored.append(given) or evaluate(*given))
    assert len(rows(make(study, "champions", memory), "replicates")) == 6
    assert len(scored) == 2


def test_a_large_mixed_study_is_split_by_task_and_by_sweep(tmp_path):
    lander = tiny.treatment("Lander", "es", 1, task={"kind": "lander", "steps": 5})
    wider = tiny.treatment("Wider", generations=1)
    sweeps = [
        Sweep(setting="cases.count", values=(1, 2, 3, 4), treatment="Wider"),
        Sweep(setting="algorithm.selection.fuzz", values=(1.0, 1.1, 1.5), treatment="Tiny"),
        Sweep(setting="cases.count", values=(1, 2, 3), treatment="Tiny"),
    ]
    study = tiny.finished(
        tmp_path / "a.study", tiny.design(tiny.treatment(generations=1), wider, lander, sweeps=sweeps)
    )
    titles = [f"Tiny, fuzz {fuzz}" for fuzz in (1, 1.1, 1.5)] + ["Wider"]
    for key, expected in (
        ("wall-sweep-1", titles),
        ("wall-diversity", ["Each sweep's best on the test cases", *titles]),
    ):
        assert [axes.get_title("left") for axes in Canvas(make(study, key), Look()).figure.axes] == expected
    assert [row["Treatment"] for row in rows(make(study, "lander-champions"), "summary")] == ["Lander"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("key", ["behaviour-1", "weak-thruster"])
def test_a_landers_point_replays_with_its_weak_thruster(key):
    content = make(landers(), key)
    canvas = Canvas(content, Look(), dpi=50)
    axes = canvas.figure.axes[1 if key == "behaviour-1" else 0]
    point = axes.lines[0].get_xydata()[30] if key == "behaviour-1" else axes.collections[2].get_offsets()[0]
    target = canvas.find(*place(canvas, axes, *point))
    assert target.controller.name.startswith("Staged")
    assert target.case.at_start().items() >= Case.of(thruster_left=0.35, thruster_right=1).at_start().items()


@pytest.mark.filterwarnings("error")
def test_a_report_stands_alone_and_keeps_names_as_text(evoyard, tmp_path):
    evoyard("report", walls().path, "--out", "out", "--workers", 1)
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "<script>" not in page
    assert "<b>" not in page
    assert "=1+1 &lt;b&gt;$x^$" in page
    sources = re.findall(r'src="([^"]*)"', page)
    assert len(sources) == len(list((tmp_path / "out/figures").glob("*.pdf"))) == 18
    figure = ElementTree.fromstring(b64decode(sources[0].removeprefix("data:image/svg+xml;base64,")))
    assert {HOSTILE, "Test score (m)"} <= set(figure.itertext())
    assert all((tmp_path / "out" / link).is_file() for link in re.findall(r'href="([^#][^"]*)"', page))
    with (tmp_path / "out/tables/champions-summary.csv").open(encoding="utf-8") as file:
        assert next(csv.DictReader(file))["Treatment"] == f"'{HOSTILE}"
    assert "already exists" in evoyard("report", walls().path, "--out", "out", code=2).err


def test_a_study_that_has_not_started_gets_a_message(evoyard, tmp_path):
    create_study(tmp_path / "new.study", tiny.design())
    assert "nothing to report yet" in evoyard("report", "new.study", "--out", "out", code=2).err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("value", "text"),
    [(-0.0, "0"), (1234.56, "1,235"), (-0.012345, "−0.0123"), (2e-7, "2e-07"), (np.nan, "–"), (5, "5")],
)
def test_numbers_are_shown_to_three_figures(value, text):
    assert readable(value) == text


def test_a_sweep_takes_in_a_treatment_that_fills_a_gap_in_it(tmp_path):
    small = {"replicates": 1, "generations": 1, "population": 6, "steps": 2, "validation_starts": 1}
    study = tiny.finished(tmp_path / "s.study", Design.load("wall-sweep-small").changed(small))
    [axes] = Canvas(make(study, "sweep-2"), Look()).figure.axes
    assert [tick.get_text() for tick in axes.get_xticklabels()] == ["1", "1.05", "1.1", "1.15", "1.5"]
