import csv
import io

import gymnasium
import pytest
from gymnasium.envs.box2d.lunar_lander import heuristic as gymnasium_pilot

from evolution.papers.shorthands import trial_of
from evolution.studies import evaluation
from evolution.studies.perturbations import save_case
from sim.cases import Case, Change
from sim.controllers.files import read_controllers
from tests.evolution.tiny import ROOT

WALKER = ROOT / "tests" / "data" / "walker.json"


@pytest.fixture
def evaluate(evoyard):
    return lambda *arguments: list(csv.DictReader(io.StringIO(evoyard("evaluate", *arguments, "--workers", 1).out)))


def column(rows, name):
    return [row[name] for row in rows]


def test_seeds_are_the_stock_episodes(evaluate):
    rows = evaluate("heuristic", "--seeds", "1:3")
    assert (column(rows, "outcome"), column(rows, "on_pad")) == (["landed"] * 2, ["1"] * 2)
    world = gymnasium.make("LunarLander-v3")
    for seed, row in zip((1, 2), rows, strict=True):
        observation, total, over = world.reset(seed=seed)[0], 0.0, False
        while not over:
            observation, reward, over, *_ = world.step(gymnasium_pilot(world, observation))
            total += reward
        assert float(row["fitness"]) == pytest.approx(total, abs=3)


def test_a_thruster_can_be_weakened(evaluate):
    rows = evaluate("heuristic", "--seeds", "0:3", "--thruster", "Main=0", "--thruster", "left=0.35")
    assert set(column(rows, "thruster_left")) == {"0.35"}
    assert "landed" not in column(rows, "outcome")


def test_rows_come_by_controller_then_by_wall_then_by_start(evaluate, study, monkeypatch):
    rows = evaluate(study.path, "--walls", "0.05, 0", "--jitter", 2)
    assert list(zip(column(rows, "controller"), column(rows, "wall_height"), strict=True)) == [
        (run.name, wall) for run in study.runs() for wall in ("0.05", "0.05", "0", "0")
    ]
    assert len(set(column(rows, "seed"))) == 4
    monkeypatch.setattr(evaluation, "BATCH", 1)
    assert evaluate(study.path, "--walls", "0.05,0", "--jitter", 2) == rows
    assert column(evaluate(study.path, "--walls", "0.05,0", "--jitter", 2, "--seed", 1), "seed") != column(rows, "seed")


def test_the_default_is_the_papers_walls_whatever_the_controller_trained_on(evaluate, study):
    assert [float(wall) for wall in column(evaluate(study.path), "wall_height")[:100]] == [
        millimetres / 1000 for millimetres in range(1, 101)
    ]


def test_validation_cases_give_the_recorded_score(evaluate, study):
    scores = [float(score) for score in column(evaluate(study.path, "--cases", "validation"), "fitness")[:20]]
    assert sum(scores) / 20 == pytest.approx(max(kept.fitness for kept in study.kept(1)), abs=1e-12)


def test_a_saved_perturbation_gives_the_score_of_its_replay(evaluate, tmp_path):
    case = Case.of(5, wall_height=0.03).changed(Change(knob="gravity", value=3, step=100))
    save_case(case, tmp_path / "p.toml")
    (walker,) = read_controllers(WALKER)
    (row,) = evaluate(WALKER, "--perturbation", "p.toml")
    assert float(row["fitness"]) == walker.task.replay(walker.network, walker.genome, case).fitness
    assert column(evaluate(WALKER, "--perturbation", "p.toml", "--walls", "0"), "case") == [
        "wall_height=0 gravity=3@100"
    ]


def test_engine_and_body_can_be_chosen():
    (walker,) = read_controllers(WALKER)
    task, _ = trial_of(engine="ODE", body="authors-2022").plan(walker.task)
    assert (task.engine, task.body.variant) == ("ode", "authors-2022")


def test_a_missing_engine_is_an_error(evoyard, monkeypatch, tmp_path):
    monkeypatch.setattr("sim.tasks.quadruped.task.find_spec", lambda name: None)
    for command in (("evaluate", WALKER, "--engine", "ode"), ("run", "wall-demo", "--out", "s", "--set", "engine=ode")):
        answer = evoyard(*command, code=2)
        assert (answer.out, "needs PyODE" in answer.err) == ("", True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("controller", "options", "message"),
    [
        ("heuristik", "", 'nearest champion is "heuristic"'),
        ("heuristic", "--walls 0.1", '"walls" does not apply'),
        ("heuristic", "--jitter 2", '"jitter" does not apply'),
        ("heuristic", "--body paper", '"body" does not apply'),
        ("heuristic", "--engine ode", "'fast' or 'gymnasium'"),
        ("heuristic", "--seeds 5:5", "--seeds"),
        ("heuristic", "--seeds 5", "--seeds"),
        ("heuristic", f"--seeds 0:{10**30}", "100,000"),
        ("heuristic", "--thruster top=1", "left, main, right"),
        ("heuristic", "--thruster left=35", "thruster_left is 35, but must be from 0 to 2"),
        ("heuristic", "--thruster left=35%", "number"),
        (WALKER, "--walls 20", "They are in metres"),
        (WALKER, "--walls nan", "from 0 to 1"),
        (WALKER, "--walls 0.1;0.2", "--walls"),
        (WALKER, "--seeds 0:5", '"seeds" does not apply'),
        (WALKER, "--jitter 1000000000", "from 0 to 1,000"),
        (WALKER, "--knob gravty=1", 'Did you mean "gravity"?'),
        (WALKER, "--perturbation none.json", "none.json"),
        (ROOT / "LICENSE", "", "neither a controller file"),
        (ROOT, "", "directory"),
    ],
)
def test_bad_input_names_its_cause_and_prints_no_row(evoyard, controller, options, message):
    answer = evoyard("evaluate", controller, *options.split(), code=2)
    assert message in answer.err
    assert answer.out == ""
