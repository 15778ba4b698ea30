"""Selection, champions and records follow a treatment's objective and its conditions."""

import numpy as np
import pytest

from evolution import api
from evolution.objectives import WORST, Objective
from evolution.runs.advance import Until, advance
from evolution.runs.latest import latest_population, selection_events
from evolution.runs.treatment import Treatment
from sim.errors import UserError
from sim.parsing import parse
from sim.results import Scores
from sim.tasks.quadruped.task import WallTask
from tests.evolution import tiny

WALK = {"kind": "wall", "steps": 60, "walls": 4, "validation_starts": 5}
FAULTS = [{"knob": "friction", "low": 0.5, "high": 1}, {"knob": "motor_*", "value": 0, "share": 0.2}]


def evolved(generations=25, **changes):
    treatment = tiny.treatment(task=WALK, generations=generations, validation={"every": 5}, **changes)
    return treatment, *advance(treatment, 3, 1, None, Until(generations))


def test_evolution_goes_the_way_that_the_objective_points():
    (*_, thrifty, _), (*_, lavish, _) = evolved(objective="-energy"), evolved(objective="energy")
    assert thrifty[0]["mean_energy"] == lavish[0]["mean_energy"]
    assert lavish[-1]["mean_energy"] > 1.3 * thrifty[-1]["mean_energy"]
    for record in thrifty:
        assert record["mean_fitness"] == pytest.approx(-record["mean_energy"])
        assert -2 < record["task_fitness"] < -1.5


def test_a_champion_is_chosen_by_the_objective_under_the_conditions():
    treatment, _, _, champions = evolved(5, objective="fitness - 0.5 * energy", conditions=FAULTS)
    cases = treatment.validation_cases()
    scores = treatment.task.evaluate(treatment.network, [champions[-1].genome], cases)
    assert champions[-1].fitness == pytest.approx((scores.fitness - 0.5 * scores.extras["energy"]).mean())
    assert all(0.5 <= case.at_start()["friction"] <= 1 for case in cases)
    assert sum(name.startswith("motor_") for case in cases for name in case.at_start()) == 1


def test_each_generation_draws_its_conditions_anew_unless_its_cases_are_held():
    def frictions(cases):
        treatment = tiny.treatment(conditions=FAULTS, cases=cases)
        checkpoints = (advance(treatment, 1, 1, None, Until(count)).checkpoint for count in (1, 2))
        return [[c.at_start()["friction"] for c in latest_population(treatment, each).cases] for each in checkpoints]

    (first, second), (held, again) = frictions({"count": 2}), frictions({"kind": "held", "count": 2})
    assert not set(first) & set(second)
    assert held == again


def test_lexicase_looks_at_each_objective_on_each_case():
    treatment, checkpoint, records, _ = evolved(3, objective=["final_x", "-energy"])
    population = latest_population(treatment, checkpoint)
    genomes = [each.genome for each in population.controllers]
    scores = treatment.task.evaluate(treatment.network, genomes, population.cases)
    np.testing.assert_allclose(population.fitness[:, 0::2], scores.extras["final_x"][:, 0::2])
    np.testing.assert_allclose(population.fitness[:, 1::2], -scores.extras["energy"][:, 1::2])
    assert {event.order[0] for event in selection_events(treatment, checkpoint)} == {0, 1, 2, 3}
    assert records[-1]["mean_fitness"] == pytest.approx(records[-1]["objective_1"] + records[-1]["objective_2"])


def test_every_algorithm_takes_objectives_and_conditions_and_resumes_exactly(tmp_path):
    design = tiny.every_algorithm(2).changed({"objective": "fitness; -0.1 * energy", "conditions": FAULTS})
    study = tiny.finished(tmp_path / "own.study", design)
    api.resume(study, generations=4, workers=1)
    tiny.assert_undisturbed(study)


def test_it_never_pays_to_diverge_or_to_divide_by_zero():
    task = WallTask()
    scores = Scores.pending(3, task.extras)
    scores.outcome[:], scores.extras["energy"][:] = (1, len(task.outcomes) - 1, 1), (4, 0.1, 0)
    assert Objective("1 / energy", task).applied(scores).fitness.tolist() == [0.25, WORST, WORST]


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"objective": "fitness; enrgy"}, 'objective: at character 10, there is no measure "enrgy"'),
        ({"objective": "contact_speed"}, "no measure"),
        ({"objective": " "}, "a formula is missing"),
        ({"objective": "1;" * 9}, "more than 8"),
        ({"objective": "1+" * 10**6}, "at most 600 characters"),
        ({"conditions": [{"knob": "fricton", "value": 1}]}, 'Did you mean "friction"'),
        ({"conditions": [{"knob": "friction", "low": 1}]}, "either a value or both low and high"),
        ({"conditions": [{"knob": "friction", "low": 2, "high": 1}]}, "lower value first"),
        ({"conditions": [{"knob": "friction", "low": 2, "high": 11}]}, "from 0 to 10"),
        ({"conditions": [{"knob": "obstacle", "value": 1, "step": 3}]}, "shapes the start"),
        ({"conditions": [{"knob": "gravity", "value": 1, "step": 1000}]}, "an episode has 1,000 steps"),
    ],
)
def test_a_mistake_is_named(table, words):
    with pytest.raises(UserError, match=words):
        parse(Treatment, table)


def test_an_exported_champion_meets_the_validation_cases_that_chose_it(tmp_path):
    study = tiny.finished(tmp_path / "faults.study", tiny.design(tiny.treatment(task=WALK, conditions=FAULTS)))
    api.save_controller(study.champions()[0], tmp_path / "champion.json")
    table = api.evaluate(tmp_path / "champion.json", cases="validation", workers=1)
    assert table["fitness"].mean() == pytest.approx(api.runs_table(study)["champion_fitness"].item(), abs=1e-9)
    assert table["friction"].max() <= 1
