import signal
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from evolution import api
from evolution.studies.hosts import slices
from tests.evolution import tiny


def test_tables_hold_every_generation_and_run(study):
    table = api.generations_table(study.path)
    assert list(table["treatment"]) == ["A"] * 12 + ["B"] * 12
    assert list(table["generation"]) == [1, 2, 3, 4, 5, 6] * 4
    np.testing.assert_equal(table["best_fitness"][6:12], study.history(2)["best_fitness"])
    assert list(np.isnan(table["species"])) == [True] * 12 + [False] * 12
    assert list(api.generations_table(study, ["steps"])) == ["treatment", "replicate", "generation", "steps"]
    assert list(api.runs_table(study)["status"]) == ["done"] * 4
    with pytest.raises(api.UserError, match='Did you mean "diversity"'):
        api.generations_table(study, ["diversty"])


def test_evaluate_gives_a_row_for_each_episode(study):
    champion = study.champion(1)
    table = api.evaluate(champion, walls=np.array([0.01, 0.02]), workers=1)
    cases = [api.Case.of(wall_height=wall) for wall in (0.01, 0.02)]
    assert list(table["fitness"]) == list(champion.task.evaluate(champion.network, [champion.genome], cases).fitness[0])


def test_a_failed_run_raises_and_can_be_resumed(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(slices, "advance_together", lambda *_: 1 / 0)
        with pytest.raises(api.UserError, match="1 of its runs failed"):
            api.run(tiny.design(), tmp_path / "s.study")
    tiny.assert_undisturbed(api.resume(tmp_path / "s.study", generations=8))


def test_ctrl_c_reaches_the_caller_after_saving(tmp_path):
    def report(progress):
        if progress.share and progress.phase == "running":
            signal.raise_signal(signal.SIGINT)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        api.run(tiny.design(tiny.treatment(generations=tiny.ENDLESS)), tmp_path / "s.study", report=report)
    signal.signal(signal.SIGINT, usual)
    tiny.assert_undisturbed(api.Study(tmp_path / "s.study"))


def test_tables_have_swept_values_as_columns_and_agree_with_scipy(tmp_path):
    sweep = api.Sweep(treatment="A", setting="fuzz", values=[1.0, 1.5])
    design = tiny.design(
        tiny.treatment("A"), tiny.treatment("B"), tiny.treatment("C", "es"), sweeps=[sweep], replicates=4
    )
    study, path = api.run(design, tmp_path / "s.study"), "algorithm.selection.fuzz"
    scores = api.scores_table(study)
    for table, each in (
        (scores, 1),
        (api.runs_table(study), 1),
        (api.generations_table(study), 6),
        (api.evaluate(study, walls=[0, 0.1]), 2),
    ):
        np.testing.assert_equal(table[path], np.repeat([1, 1.5, 1.1, np.nan], 4 * each))
        np.testing.assert_equal(table["replicate"], np.tile(np.repeat([1, 2, 3, 4], each), 4))
    pairs = api.statistics_table(study)
    first, last = scores["test_score"][:4], scores["test_score"][-4:]
    assert (pairs["first"][2], pairs["second"][2], pairs[f"first.{path}"][2]) == ("A, fuzz 1", "C", 1)
    assert pairs["t_p"][2] == pytest.approx(stats.ttest_ind(first, last, equal_var=False).pvalue)


def test_a_matrix_of_genomes_scores_as_their_controllers_do(study):
    population = api.population(study, 1)
    genomes = [member.genome for member in population.controllers]
    np.testing.assert_array_equal(
        api.score_genomes(study.treatment("A"), genomes, population.cases).fitness, population.fitness
    )
    assert len(api.selection_events(study, 1)) == 16
    with pytest.raises(api.UserError, match="takes 56 weights"):
        api.score_genomes(study.treatment("A"), np.zeros((2, 5)))


def test_seeds_keep_a_controllers_own_wind_and_say_so():
    [calm] = api.load_controllers("heuristic")
    windy = replace(calm, task=calm.task.replace(wind=15))
    with pytest.warns(UserWarning, match="own wind 15"):
        blown = api.evaluate(windy, seeds=[0])["fitness"]
    assert blown == api.replay(windy, api.Case(seed=0)).fitness != api.evaluate(calm, seeds=[0])["fitness"]
    assert api.evaluate(windy, seeds=[0], settings={"wind": 0})["fitness"] == api.evaluate(calm, seeds=[0])["fitness"]
