"""Further tests: in a design, added later, in Results, in the commands and in the API."""

import csv
import io
import shutil

import numpy as np
import pytest
from scipy import stats

from evolution import api
from evolution.analysis.canvas import Canvas
from evolution.analysis.catalogue import exhibits_of
from evolution.analysis.colours import Look
from evolution.analysis.content import Options
from evolution.studies.design.design import Design
from evolution.studies.study import Study
from sim.errors import UserError
from tests.evolution import tiny
from tests.evolution.analysis.examples import HOSTILE, make, rows

NEAR = {"knob": "wall_position", "value": 0.1}  # so that a short walk meets the obstacle
TESTS = [
    {"name": "Stairs", "obstacle": "stairs", "conditions": [NEAR]},
    {"name": HOSTILE, "conditions": [{"knob": "motor_*", "value": 0}], "task": {"body": {"head_mass": 1}}},
]


def treatment(name, obstacle="wall", **changes):
    return tiny.treatment(
        name, generations=2, task={"kind": "wall", "steps": 70, "walls": 4, "obstacle": obstacle}, **changes
    )


@pytest.fixture(scope="module")
def tested_once(tmp_path_factory):
    design = tiny.design(
        treatment("A"), treatment("B", "stairs", algorithm="es", conditions=[NEAR]), replicates=4, tests=TESTS
    )
    return tiny.finished(tmp_path_factory.mktemp("tests") / "tested.study", design)


@pytest.fixture
def tested(tested_once, tmp_path):
    return Study(shutil.copy(tested_once.path, tmp_path / "tested.study"))


def test_the_matrix_holds_what_evaluate_gives_in_each_world(tested):
    table = api.evaluate(tested, cases="test", obstacle="stairs", knobs={"wall_position": 0.1}, workers=1)
    own = {name: table["fitness"][table["treatment"] == name].reshape(4, -1).mean(axis=1) for name in "AB"}
    content = make(tested, "transfer")
    matrix = rows(content, "scores")
    assert [row["Stairs"] for row in matrix] == pytest.approx([own["A"].mean(), own["B"].mean()])
    assert len({matrix[0][test] for test in ("Usual test", "Stairs", HOSTILE)}) == 3
    [pair] = rows(make(tested, "test-1"), "pairs")
    assert pair["U-test p"] == pytest.approx(stats.mannwhitneyu(own["A"], own["B"], method="exact").pvalue)
    assert api.statistics_table(tested, test="Stairs", workers=1)["u_p"].item() == pair["U-test p"]
    assert api.scores_table(tested, test="Stairs", workers=1)["test_score"] == pytest.approx([*own["A"], *own["B"]])

    [axes, _] = (canvas := Canvas(content, Look())).figure.axes
    assert [patch.get_center() for patch in axes.patches] == [pytest.approx((0, 0)), pytest.approx((1, 1))]
    x, y = canvas.figure.transFigure.inverted().transform(axes.transData.transform((1, 0)))
    target = canvas.find(x, 1 - y)
    assert (target.controller.name[0], target.controller.task.obstacle) == ("A", "stairs")
    assert target.case.at_start()["wall_position"] == 0.1


def test_tests_are_added_to_a_finished_study_and_go_with_its_copies(tested, evoyard, tmp_path):
    before = tested.runs()
    out = evoyard("tests", tested.path, "--name", "Tall", "--knob", "wall_height=0.1:0.2", "--remove", "Stairs").out
    table = list(csv.DictReader(io.StringIO(out)))
    assert [row["test"].lstrip("'") for row in table[::8]] == ["Usual test", HOSTILE, "Tall"]
    api.add_tests(tested, [{"obstacle": "trench"}, {"name": "Tall", "task": {"max_wall": 0.3}}])
    copy = api.copy(tested, tmp_path / "copy.study", compact=1)
    api.merge([copy.path], tmp_path / "merged.study")
    for study in (tested, copy, Study(tmp_path / "merged.study")):
        assert [test.describe() for test in study.tests()[1:]] == ["max_wall 0.3", "obstacle trench"]
    assert tested.runs() == before


def test_without_tests_the_worlds_of_training_are_the_tests(tested):
    api.remove_tests(tested, "Stairs", HOSTILE)
    assert list(rows(make(tested, "transfer"), "scores")[0]) == [
        *("Treatment", "obstacle wall", "obstacle stairs, wall_position 0.1")
    ]


@pytest.mark.parametrize(
    ("tests", "words"),
    [
        ([{"obstacle": "moat"}], "must be 'wall'"),
        ([{"task": {"wind": 3}}], '"wind" does not apply'),
        ([{"task": {"foot_sensors": True}}], "other sensors"),
        ([{"conditions": [{"knob": "gravity", "value": 99}]}], "from 0 to 10"),
        ([{"name": "x"}, {"name": "x"}], '2 tests are named "x"'),
        ([{"name": str(n)} for n in range(51)], "50"),
    ],
)
def test_a_bad_test_is_refused_and_changes_nothing(tested, tests, words):
    with pytest.raises(UserError, match=words):
        api.add_tests(tested, tests)
    with pytest.raises(UserError, match=words):
        Design.from_table({"treatments": [{}], "tests": tests}, "design")
    assert tested.tests() == list(tested.design.tests)


def test_a_design_keeps_its_tests_through_toml(tested):
    assert Design.from_toml(tested.design.to_toml()).tests == tuple(tested.tests())
    assert len(tested.tests()) == 2


@pytest.mark.parametrize("shared", [True, False])
def test_test_scores_follow_an_objective_only_if_every_treatment_has_it(tmp_path, shared):
    treatments = (
        treatment("A", objective="fitness - energy"),
        treatment("B", objective="Fitness-energy" if shared else "final_x; 1"),
    )
    study = tiny.finished(tmp_path / "own.study", tiny.design(*treatments))
    table = api.evaluate(study, cases="test", objective="fitness - energy", workers=1)
    np.testing.assert_allclose(table["objective"], table["fitness"] - table["energy"])
    means = {name: table[name].reshape(2, -1).mean(axis=1) for name in ("objective", "fitness", "final_x")}
    scores = api.scores_table(study, workers=1)
    np.testing.assert_allclose(scores["test_score"], means["objective" if shared else "fitness"])
    np.testing.assert_allclose(scores["fitness"], means["fitness"])
    assert scores["objective"][1] == pytest.approx(means["objective"][1] if shared else means["final_x"][1] + 1)
    assert [row["Mean"] for row in rows(make(study, "champions"), "summary")] == scores["test_score"].tolist()
    titles = [each.title for each in exhibits_of(study, Options())]
    assert {"Best objective over time", "Task's own fitness over time", "Measures and objectives"} <= set(titles)


@pytest.mark.parametrize(
    ("task", "maps"),
    [
        ({"goal": "turn"}, []),
        ({"goal": "both", "obstacle": ["trench", "wall"]}, ["walls-trench", "walls"]),
        ({"obstacle": "none"}, []),
    ],
)
def test_each_kind_of_obstacle_has_maps_of_its_own(tmp_path, task, maps):
    own = tiny.treatment(generations=1, task={"kind": "wall", "steps": 5, "walls": 3} | task)
    study = tiny.finished(tmp_path / "kinds.study", tiny.design(own))
    assert [each.key for each in exhibits_of(study, Options()) if each.key.startswith("walls")] == maps
    for key in maps:
        assert [round(row["wall_mm"]) for row in rows(make(study, key), "cells")] == [33, 67, 100]
