"""The shipped pilots, on stock seeds that they never trained on."""

import numpy as np
import pytest

from evolution.studies.design.design import Design
from evolution.studies.evaluation import load_controllers
from sim.cases import Case


def score(name, engine, seeds, **knobs):
    (pilot,) = load_controllers(name)
    task = pilot.task.stock().replace(engine=engine)
    scores = task.evaluate(pilot.network, [pilot.genome], [Case.of(seed, **knobs) for seed in range(seeds)])
    return scores.fitness.mean(), np.mean(scores.outcome == 0)


@pytest.mark.parametrize(("engine", "seeds"), [("fast", 1000), ("gymnasium", 100)])
def test_the_ace_scores_280_and_lands_99_times_in_100(pilot, engine, seeds):
    reward, landed = score("lander-ace", engine, seeds)
    assert reward >= 280
    assert landed >= 0.99


@pytest.mark.parametrize("thruster", ["thruster_left", "thruster_right"])
def test_training_with_faults_saves_most_of_the_landings_that_a_weak_thruster_costs(pilot, thruster):
    plain, hardened = (score(name, "fast", 500, **{thruster: 0.35})[1] for name in ("lander-ace", "lander-ace-faults"))
    assert 1 - hardened < (1 - plain) / 4


@pytest.mark.parametrize("name", ["lander-ace", "lander-ace-faults"])
def test_a_champion_has_the_task_and_network_of_its_preset(name):
    (champion,), (treatment,) = load_controllers(name), Design.load(name).treatments
    assert (champion.task, champion.network) == (treatment.task, treatment.network)
