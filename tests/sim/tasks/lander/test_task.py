from math import pi

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sim.cases import Case
from sim.errors import UserError
from sim.networks.shapes import Lstm, Rnn
from sim.parsing import parse
from sim.tasks.lander.frame import Knobs
from sim.tasks.lander.task import LanderTask

seeds = st.integers(0, 2**32)


def test_the_default_networks_have_the_papers_genome_lengths():
    task = LanderTask()
    shape = len(task.sensors), len(task.actuators)
    assert (task.default_network().genes(*shape), Lstm().genes(*shape), Rnn().genes(*shape)) == (7040, 7040, 1835)


def test_every_knob_has_a_place_in_the_frame():
    assert set(LanderTask().knobs) == set(Knobs.dtype().names)


@given(seeds, st.sampled_from([("quarter turns", pi / 2), ("radians", 1)]))
def test_fourteen_starts_are_six_left_two_middle_and_six_right(seed, unit):
    cases = LanderTask(angle_unit=unit[0]).draw_cases(np.random.default_rng(seed), 14)
    angles = np.array([case.at_start()["start_angle"] for case in cases]) / unit[1]
    assert np.histogram(angles, [-0.53, -0.2, 0.2, 0.53])[0].tolist() == [6, 2, 6]


@given(seeds)
def test_faults_fall_on_their_share_of_starts_and_evenly_on_the_thrusters(seed):
    task = LanderTask(start_angles="upright", fault_share=0.5, faulty_thruster="any", fault_power=0.2)
    starts = [case.at_start() for case in task.draw_cases(np.random.default_rng(seed), 12)]
    assert [starts.count({f"thruster_{name}": 0.2}) for name in ("left", "main", "right")] == [2, 2, 2]
    assert starts.count({}) == 6


@given(seeds)
def test_drawn_cases_are_valid_and_equal_to_their_saved_form(seed):
    task = LanderTask(side_angle=2, fault_share=0.5)
    for case in task.draw_cases(np.random.default_rng(seed), 5):
        task.check(case)
        assert Case.model_validate_json(case.model_dump_json()) == case


def test_training_validation_test_and_typed_seeds_never_meet():
    task = LanderTask(validation_starts=10_000)
    uses = task.validation_cases(), task.test_cases(), task.draw_cases(np.random.default_rng(0), 1000)
    validation, test, training = ([case.seed for case in cases] for cases in uses)
    assert 10**9 < min(validation) <= max(validation) < min(test) <= max(test) < min(training)


def test_only_gated_behavioural_fitness_unlocks_in_stages():
    tasks = LanderTask(), LanderTask(last_stage=4), LanderTask(fitness="ungated"), LanderTask(fitness="reward")
    assert [task.stages for task in tasks] == [3, 4, 1, 1]
    assert all(task.at_stage(task.stages) == task for task in tasks)
    assert LanderTask().at_stage(1).last_stage == 1


def test_side_starts_inside_the_middle_are_refused():
    with pytest.raises(UserError, match=r"side_angle is 0\.1, but must be at least middle_angle"):
        parse(LanderTask, {"side_angle": 0.1})
