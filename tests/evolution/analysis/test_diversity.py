"""Maps, fronts and lineages, as a study gives them."""

import csv
import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from scipy.special import kv

from evolution import api
from evolution.analysis import recovery
from evolution.analysis.canvas import Canvas
from evolution.analysis.catalogue import cohorts_of
from evolution.analysis.colours import Look
from evolution.analysis.content import Options
from evolution.analysis.exhibits import fronts, maps, pasts
from evolution.runs.advance import Until, advance
from evolution.runs.run import Run
from evolution.studies.maps import archive_of
from sim.workers import Workers
from tests.evolution import tiny

AXES = {"measures": "mean_height; mean_tilt; energy", "ranges": [[0.15, 0.25], [0, 0.2], [0, 2]], "cells": [8, 6, 2]}


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    treatments = (
        tiny.treatment("GA"),
        tiny.treatment("Map").replace(algorithm={"kind": "map-elites", "population": 8, "floor": -3} | AXES),
        tiny.treatment("Front", "nsga2", objective="fitness; -energy"),
        tiny.treatment("ES", "es"),
    )
    return tiny.finished(tmp_path_factory.mktemp("varied") / "s.study", tiny.design(*treatments, replicates=2))


def exhibits(study):
    [cohort] = cohorts_of(study)
    return {each.key: each for module in (maps, fronts, pasts) for each in module.exhibits(cohort, Options())}


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_the_export_has_a_standard_lineage_and_every_elite(varied, tmp_path):
    out = api.export(varied, tmp_path / "out")
    born, lineage = {}, rows_of(out / "lineage.csv")
    for row in lineage:
        run = row["treatment"], row["replicate"]
        parents = [] if row["ancestor_list"] == "[none]" else json.loads(row["ancestor_list"])
        assert (row["origin_time"] == "1") == (not parents)
        assert all(born[run, parent] < int(row["origin_time"]) for parent in parents)
        assert (run, int(row["id"])) not in born
        born[run, int(row["id"])] = int(row["origin_time"])
    assert {row["treatment"] for row in lineage} == {"GA", "Map", "Front"}
    assert len(lineage) == len(api.lineage_table(varied)["id"]) == 2 * (48 + 48 + 56)
    elites = [row for row in rows_of(out / "archive.csv") if row["replicate"] == "1"]
    history = varied.history(next(run for run in varied.runs() if run.treatment == "Map"))
    assert len(elites) / 96 == history["coverage"][-1]
    assert sum(float(row["objective"]) + 3 for row in elites) == pytest.approx(history["qd_score"][-1])
    assert all(int(row["index_2"]) == min(5, int(float(row["mean_tilt"]) / 0.2 * 6)) for row in elites)


def test_a_compact_copy_has_none_of_them_and_says_so(varied, tmp_path):
    out = api.export(varied, tmp_path / "out")
    compact = api.copy(varied, tmp_path / "compact.study", compact=10)
    api.export(compact, out, overwrite=True)
    assert (exhibits(compact), sorted(path.name for path in out.glob("*.csv"))) == ({}, ["generations.csv", "runs.csv"])
    with pytest.raises(api.UserError, match="compact"):
        api.ancestors(compact, 1)


def test_a_run_from_before_a_metric_was_recorded_merges_with_its_twin(varied, tmp_path):
    older = api.copy(varied, tmp_path / "older.study")
    with closing(sqlite3.connect(older.path)) as db, db:
        db.execute("DELETE FROM metrics WHERE name = 'behavioural_diversity'")
    assert len(api.merge([varied], older.path).runs()) == 8


def test_every_figure_is_drawn_and_leads_to_the_controller_that_it_shows(varied):
    with Workers(1) as workers:
        made = {key: each.make(workers) for key, each in exhibits(varied).items()}
    assert list(made) == ["archives", "behaviour-maps", "pareto-front", "descent", "cases-over-time"]
    assert [row[:2] for row in made["behaviour-maps"].tables[0].rows] == [(n, 2) for n in ("GA", "Map", "Front", "ES")]
    for key, content in made.items():
        canvas = Canvas(content, Look(), dpi=40)
        assert canvas.pixels().std() > 5
        assert canvas.linked == (key != "cases-over-time")
    assert canvas.figure.axes[0].get_ylim() == pytest.approx((0.0125, 0.1125))  # the four walls
    canvas = Canvas(made["archives"], Look())
    targets = {t.text: t for x in np.linspace(0, 1, 40) for y in np.linspace(0, 1, 20) if (t := canvas.find(x, y))}
    assert len(targets) in [row[2] for row in made["archives"].tables[1].rows]
    for text, target in targets.items():
        controller = target.controller
        replay = controller.task.replay(controller.network, controller.genome, target.case)
        assert f"mean_height {replay.extras['mean_height']:.3g}," in text  # these episodes never reach a wall


def test_any_population_can_be_placed_on_any_axes(varied):
    found, population = api.behaviour_map(varied, 1, "energy", [(0, 2)], [10]), api.population(varied, 1)
    scores = found.task.evaluate(found.network, [each.genome for each in population.controllers], population.cases)
    cells = (scores.extras["energy"].mean(axis=1) * 5).astype(int).clip(max=9)
    best = [max(population.combined[cells == cell], default=np.nan) for cell in range(10)]
    np.testing.assert_allclose(found.picture(), [best])
    assert np.all(api.ancestors(varied, 1)[-1].genome == varied.champion(1).genome)
    with pytest.raises(api.UserError, match="several objectives"):
        api.pareto_front(varied, 1)


def test_the_posterior_is_a_conditioned_matern_process():
    rng = np.random.default_rng(0)
    points, values = 0.2 * rng.random((9, 3)), rng.normal(size=4)
    scaled = 5**0.5 * (np.linalg.norm(points[:, None] - points, axis=2) + 1e-9) / recovery.REACH
    joint = scaled**2.5 * kv(2.5, scaled) / (2**1.5 * 0.75 * np.pi**0.5) + np.diag([0] * 5 + [recovery.NOISE] * 4)
    precision = np.linalg.inv(joint)
    covariance = np.linalg.inv(precision[:5, :5])
    expected = -covariance @ precision[:5, 5:] @ values, covariance.diagonal() ** 0.5
    np.testing.assert_allclose(recovery.posterior(points[:5], points[5:], values), expected, atol=1e-6)


def test_a_few_trials_on_the_map_make_up_for_weak_thrusters():
    (treatment,) = api.Design.load("lander-map").treatments
    found = archive_of(Run.load(treatment, advance(treatment, 1, 1, None, Until(150)).checkpoint), "")
    [intact] = api.recover(found, api.Case(seed=52))
    assert intact.score == found.scores.max()
    gains = []
    for thruster in ("left", "right", "main"):
        for power in (0.3, 0.45, 0.6):
            trials = api.recover(found, case := api.Case.of(52, **{f"thruster_{thruster}": power}))
            best = max(trials, key=lambda trial: trial.score)
            assert found.task.replay(found.network, best.controller.genome, case).fitness == best.score
            assert len({trial.elite for trial in trials}) == len(trials) <= 12
            gains.append(best.score - trials[0].score)
    assert np.mean(gains) > 40
