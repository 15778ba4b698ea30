"""The fast engine against MuJoCo itself."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.robot_accuracy import flailing_states, step_errors, stepped
from benchmarks.robot_trees import ROOTS, random_robot
from sim.cases import Case, Change
from sim.engines.compiled.engine import simulator_of
from sim.networks.shapes import Linear
from sim.tasks.robot.choosing import NAMED
from sim.tasks.robot.model.reading import source_of_text
from sim.tasks.robot.task import RobotTask

SEEDS = st.integers(0, 10_000)


def errors_in_contact(task, *cases):
    assert task.engine == "fast"
    errors, touched = step_errors(task, np.concatenate([flailing_states(task, case) for case in cases]))
    return errors[touched]


@pytest.mark.parametrize("model", NAMED)
def test_a_named_robot_steps_as_in_mujoco(model):
    errors = errors_in_contact(RobotTask(model=model, steps=60), *(Case(seed=seed) for seed in range(6)))
    assert len(errors) > 20
    assert np.median(errors) < 1e-4
    assert np.percentile(errors, 90) < 2e-3


@pytest.mark.parametrize("integrator", ["Euler", "implicitfast", "RK4"])
@pytest.mark.parametrize("root", ROOTS)
@settings(max_examples=5)
@given(seed=SEEDS, friction=st.floats(0.3, 2), mass=st.floats(0.5, 2), motor=st.floats(0, 2))
def test_a_random_tree_steps_as_in_mujoco(root, integrator, seed, friction, mass, motor):
    task = random_robot(seed, root, integrator, steps=50)
    knob = next(name for name in task.knobs if name.startswith("motor_"))
    case = Case.of(seed, friction=friction, mass=mass, gravity=7, **{knob: motor})
    states = flailing_states(task, case)
    states["knobs"]["shove_x"][::2], states["knobs"]["shove_z"][::3] = 0.5, -0.3
    errors, _ = step_errors(task, states)
    assert simulator_of(task).mechanism["planar"] == (root == "planar")
    assert np.median(errors) < 1e-4
    assert np.percentile(errors, 80) < 2e-3


@pytest.mark.parametrize("shape", ["sphere", "capsule", "box"])
@pytest.mark.parametrize("obstacle", ["wall", "stairs", "slope", "trench"])
def test_each_shape_meets_each_obstacle_as_in_mujoco(shape, obstacle):
    errors, unaware = [], []
    for seed, position in enumerate([0.1, 0.3, -0.1, 0.2]):
        task = random_robot(seed, ("free", "planar")[seed % 2], "Euler", (shape,), steps=50, obstacle=obstacle)
        states = flailing_states(task, Case.of(seed, wall_height=0.15, wall_position=position))
        errors += list(step_errors(task, states)[0])
        flat = states.copy()
        flat["knobs"]["wall_height"] = 0
        unaware += list(abs(stepped(task, flat)["qvel"] - stepped(task, states)["qvel"]).max(axis=1) > 1e-3)
    errors = np.array(errors)[unaware]
    assert len(errors) > 30
    assert np.median(errors) < 1e-3
    assert np.percentile(errors, 80) < 1e-2


@pytest.mark.parametrize("root", ROOTS)
def test_both_engines_record_the_same_frames(root):
    task = random_robot(
        3, root, "RK4", ("capsule",), steps=25, foot_sensors=True, ground_sensors=True, obstacle="slope"
    )
    genome = np.random.default_rng(0).normal(0, 0.02, Linear().genes(len(task.sensors), len(task.actuators)))
    case = Case.of(1, wall_position=0.3).changed(Change(knob="wall_height", value=0.05, step=4))
    fast, real = (task.replace(engine=engine).replay(Linear(), genome, case) for engine in task.engines)
    for name in ("qpos", "qvel", "sensors", "controls", "torques", "feet"):
        np.testing.assert_allclose(fast.frames[name], real.frames[name], atol=0.02, err_msg=name)
    for name in fast.frames.dtype["trunk"].names:
        np.testing.assert_allclose(fast.frames["trunk"][name], real.frames["trunk"][name], atol=0.02, err_msg=name)
    assert fast.extras == pytest.approx(real.extras, abs=0.01)
    assert fast.extras["energy"] > 0


def test_a_robot_that_has_run_far_steps_as_it_does_at_the_start():
    task = RobotTask(model="ant", steps=40)
    states = flailing_states(task, Case(seed=0))
    far = states.copy()
    far["qpos"][:, :2] += 3000
    assert (stepped(task, far)["qvel"] == stepped(task, states)["qvel"]).all()


def test_more_contacts_within_a_robot_than_there_is_room_for_end_it_as_diverged():
    def outcome(balls):
        ball = '<body pos="0 {} 0"><joint type="slide" damping="1"/><geom size="0.1"/></body>'
        bodies = "".join(ball.format(i / 100) for i in range(balls))
        text = f'<mujoco><worldbody><body><geom size="0.01"/>{bodies}</body></worldbody></mujoco>'
        task = RobotTask(model="balls.xml", source=source_of_text(text, "balls.xml"), steps=1, max_tilt=180)
        genome = np.zeros(Linear().genes(len(task.sensors), balls))
        return task.outcomes[task.replay(Linear(), genome, Case()).outcome].name

    assert (outcome(5), outcome(6)) == ("made no headway", "diverged")
