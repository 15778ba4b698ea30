import signal

import numpy as np
import pytest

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
        patch.setattr(slices, "advance", lambda *_: 1 / 0)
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
