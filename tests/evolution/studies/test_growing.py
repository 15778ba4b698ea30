"""Extending, branching, merging and copying."""

import numpy as np
import pytest

from evolution.studies.branching import branch_runs
from evolution.studies.copying import save_copy
from evolution.studies.creating import Shard, create_study, extend_study
from evolution.studies.design.changing import changed
from evolution.studies.finalists import finalist
from evolution.studies.hosts.estimate import _time as timed
from evolution.studies.hosts.estimate import estimate
from evolution.studies.hosts.runner import Runner
from evolution.studies.merging import Merged, merge_studies
from evolution.studies.study import Study
from sim.errors import UserError
from sim.tasks.quadruped.task import WallTask
from sim.workers import Workers
from tests.evolution import tiny


def outline(study):
    return [(run.treatment, run.replicate, run.generations) for run in study.runs()]


def test_an_extended_study_equals_one_that_never_stopped(study):
    extend_study(study.path, generations=11, replicates=3)
    Runner(study.path, workers=1).run()
    assert outline(study) == [(name, replicate, 11) for name in "AB" for replicate in (1, 2, 3)]
    tiny.assert_undisturbed(study)


def test_extending_never_moves_a_schedule_even_for_new_replicates(tmp_path):
    staged = tiny.treatment(task={"kind": "lander", "steps": 10, "validation_starts": 2})
    study = tiny.finished(tmp_path / "s.study", tiny.design(staged))
    extend_study(study.path, generations=9, replicates=2)
    Runner(study.path, workers=1).run()
    assert [list(study.history(run)["stage"]) for run in study.runs()] == [[1, 1, 2, 2, 3, 3, 3, 3, 3]] * 2


def test_smaller_totals_remove_nothing(study):
    before = study.runs()
    extend_study(study.path, generations=2, replicates=1)
    assert study.runs() == before


def test_a_shard_gains_only_its_own_share_of_new_replicates(tmp_path):
    two = tiny.treatment("A"), tiny.treatment("B")
    for index in (1, 2, 3):
        grown = create_study(tmp_path / f"grown{index}", tiny.design(*two), Shard(index=index, of=3))
        extend_study(grown.path, replicates=5)
        born = create_study(tmp_path / f"born{index}", tiny.design(*two, replicates=5), Shard(index=index, of=3))
        assert outline(grown) == outline(born)


def test_a_branch_shares_its_past_and_leaves_its_run_alone(study):
    old = study.treatment("A")
    (same,) = branch_runs(study, study.runs()[:1], changed(old, {"name": "Same", "generations": 10}))
    (other,) = branch_runs(study, study.runs()[:1], changed(old, {"name": "Long", "generations": 10, "steps": 60}))
    Runner(study.path, workers=1).run()
    assert outline(study)[0] == ("A", 1, 6)
    assert study.runs()[-1].origin == "A, replicate 1, generation 6"
    assert study.champion(other).task.steps == 60
    extend_study(study.path, generations=10, replicates=3)
    Runner(study.path, workers=1).run()
    trunk, same, other = (study.history(run)["mean_fitness"] for run in (1, same, other))
    assert list(trunk == same) == [True] * 10
    assert list(trunk == other) == [True] * 6 + [False] * 4
    assert outline(study)[-2:] == [("Same", 1, 10), ("Long", 1, 10)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"name": "B", "generations": 9}, "already has a treatment"),
        ({"name": "C"}, "larger total"),
        ({"name": "C", "generations": 9, "layers": [3]}, "must keep the network"),
    ],
)
def test_an_impossible_branch_changes_nothing(study, changes, message):
    before = study.path.read_bytes()
    with pytest.raises(UserError, match=message):
        branch_runs(study, study.runs()[:2], changed(study.treatment("A"), changes))
    assert study.path.read_bytes() == before


def test_merging_twice_adds_nothing(study, tmp_path):
    out = tmp_path / "out.study"
    assert merge_studies([study.path, study.path], out) == Merged(added=4, known=4)
    assert merge_studies([study.path, out], out) == Merged(known=4)
    assert Study(out).runs() == study.runs()


def test_merging_keeps_the_longer_copy_of_a_run(study, finished_once, tmp_path):
    extend_study(study.path, generations=8)
    Runner(study.path, workers=1).run()
    merged = merge_studies([finished_once.path, study.path, finished_once.path], out := tmp_path / "out.study")
    assert merged == Merged(added=4, lengthened=4, known=4)
    assert outline(Study(out)) == outline(study)
    tiny.assert_undisturbed(Study(out))


def test_a_class_can_pool_runs_from_different_seeds(tmp_path):
    paths = [tiny.finished(tmp_path / f"{seed}.study", tiny.design(seed=seed)).path for seed in (5, 6, 7)]
    out = tmp_path / "out.study"
    assert merge_studies(paths, out) == Merged(added=3, renumbered=2)
    assert merge_studies(paths, out) == Merged(known=3)
    extend_study(out, generations=8, replicates=4)
    Runner(out, workers=1).run()
    assert [(run.replicate, run.seed) for run in Study(out).runs()] == [(1, 5), (2, 6), (3, 7), (4, 5)]
    tiny.assert_undisturbed(Study(out))


@pytest.mark.parametrize("clash", ["settings", "history", "physics"])
def test_a_clash_merges_nothing(study, tmp_path, monkeypatch, clash):
    treatment = tiny.treatment("A", combine="linear" if clash == "settings" else "mean")
    if clash == "history":
        monkeypatch.setattr(WallTask, "draw_cases", lambda task, rng, count: task.test_cases()[:count])
    if clash == "physics":
        monkeypatch.setattr(WallTask, "physics_version", 10**6)
    other = tiny.finished(tmp_path / "other.study", tiny.design(tiny.treatment("New"), treatment))
    before = study.path.read_bytes()
    for out in (study.path, tmp_path / "new.study"):
        with pytest.raises(UserError, match=f"clashes.*{clash}"):
            merge_studies([study.path, other.path], out)
    assert study.path.read_bytes() == before
    assert set(tmp_path.iterdir()) == {study.path, other.path}


def test_a_copy_can_be_resumed(study, tmp_path):
    copy = save_copy(study.path, tmp_path / "copy.study")
    assert (copy.runs(), copy.design) == (study.runs(), study.design)
    tiny.assert_undisturbed(copy)


def test_a_compact_copy_keeps_every_metric_and_the_best_champion(tmp_path):
    study = tiny.finished(tmp_path / "s.study", tiny.design(tiny.treatment(generations=25, validation={"every": 1})))
    copy = save_copy(study.path, tmp_path / "copy.study", compact=10)
    best = [kept.generation for kept in study.kept(1) if kept.leads][-1]
    assert {kept.generation for kept in copy.kept(1)} == {1, 10, 20, 25, best}
    np.testing.assert_equal(copy.history(1), study.history(1))
    np.testing.assert_equal(copy.champion(1).genome, study.champion(1).genome)
    with pytest.raises(UserError, match="no checkpoint"):
        extend_study(copy.path, generations=30)


def test_a_compact_copy_has_a_finalist_for_each_run_that_has_begun(study, tmp_path):
    branch_runs(study, study.runs()[:1], changed(study.treatment("A"), {"name": "Waiting", "generations": 10}))
    copy = save_copy(study.path, tmp_path / "copy.study", compact=10)
    with Workers(1) as workers:
        for run in copy.runs()[:-1]:  # weights, and graphs
            np.testing.assert_equal(finalist(copy, run, workers).genome, finalist(study, run, workers).genome)
    assert copy.runs() == study.runs()


def test_the_estimate_allows_for_walkers_that_stop_sharing_their_approach(monkeypatch):
    def pace(treatment, *arguments):
        return 3.0 if treatment.cases.jitter else 1.0, timed(treatment, *arguments)[1]

    monkeypatch.setattr("evolution.studies.hosts.estimate._time", pace)
    cost = estimate(tiny.design(tiny.treatment(generations=2), replicates=1), cores=1)
    assert (cost.seconds, cost.longest_seconds) == (cost.episodes, 3 * cost.episodes)


def test_the_estimate_counts_the_work_and_foresees_the_size(tmp_path, monkeypatch):
    monkeypatch.setattr("evolution.studies.hosts.estimate.TRIAL_SECONDS", 0.02)
    design = tiny.design(tiny.treatment(generations=60, network="feedforward", validation={"every": 1}), replicates=3)
    cost = estimate(design, cores=2)
    assert (cost.runs, cost.episodes, cost.seconds > 0) == (3, 3 * 60 * 8 * 2, True)
    assert cost.bytes == pytest.approx(tiny.finished(tmp_path / "s.study", design).path.stat().st_size, rel=0.3)
