"""Goals, knobs, measures and settings."""

import subprocess
import sys

import numpy as np
import pytest

from evolution import api
from sim.cases import Case, Change
from sim.errors import UserError
from sim.networks.shapes import Linear
from sim.parsing import parse
from sim.tasks.robot.builder.body import BODIES
from sim.tasks.robot.task import RobotTask

ENGINES = pytest.mark.parametrize("engine", RobotTask.engines)


def play(task, case, output=0.0):
    genome = np.zeros((len(task.sensors) + 1, len(task.actuators)))
    genome[-1] = output
    return task.replay(Linear(), genome.ravel(), case)


def test_the_tasks_load_without_mujoco_or_numba():
    code = "import sys, sim.task; sim.task.Task.members(); assert not {'mujoco', 'numba'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@ENGINES
def test_gravity_mass_and_a_shove_obey_newton(engine):
    task = RobotTask(model="hexapod", engine=engine, steps=10, obstacle="trench", world_scale=30)
    falling = {"wall_height": 1, "wall_position": 0, "gravity": 3, "mass": 2}
    shove = Change(knob="shove_y", value=task.anatomy.mass, step=2)
    velocity = play(task, Case.of(**falling).changed(shove)).frames["trunk"]["velocity"]
    assert velocity[2] == pytest.approx([0, 0, -3 * 2 * task.time_step], abs=1e-4)
    assert velocity[-1, 1] == pytest.approx(0.5, abs=0.05)


@ENGINES
def test_a_motors_knob_scales_its_torque_and_energy_is_its_work(engine):
    task = RobotTask(model="hopper", engine=engine, steps=8)
    replay = play(task, Case.of(motor_thigh_joint=0, motor_leg_joint=0.5), output=-0.2)
    assert replay.frames["torques"][-1] == pytest.approx([0, -20, -40])
    turned = abs(np.diff(replay.frames["qpos"][:, 3:], axis=0)).sum(axis=0)
    assert replay.extras["energy"] == pytest.approx(turned @ [0, 20, 40], rel=1e-4)


@ENGINES
def test_a_shoved_robot_slides_further_with_less_friction(engine):
    task, shove = RobotTask(model="hexapod", engine=engine, steps=80), Change(knob="shove_x", value=5, step=10)
    ends = [play(task, Case.of(friction=friction).changed(shove)).extras["final_x"] for friction in (0.1, 1)]
    assert ends[0] > 3 * ends[1] > 0


def test_foot_and_ground_sensors_read_the_world():
    task = RobotTask(model="hexapod", steps=30, obstacle="platform", foot_sensors=True, ground_sensors=True)
    replay = play(task, Case.of(wall_height=0.07, wall_position=0.7 * task.scale))
    first, last = (dict(zip(task.sensors, replay.frames["sensors"][step], strict=True)) for step in (0, -1))
    assert [last[f"ground {i}"] for i in range(1, 5)] == pytest.approx([0, 0, 0.07, 0.07])
    feet = [name for name in task.sensors if name.endswith("contact")]
    assert ([first[name] for name in feet], [last[name] for name in feet]) == ([0] * 6, [1] * 6)
    shares = [replay.extras[name] for name in task.extras if name.startswith("contact_")]
    assert shares == pytest.approx(replay.frames["feet"][1:].mean(axis=0))


@pytest.mark.parametrize(
    ("knobs", "outcome"),
    [
        ({}, "did not reach obstacle"),
        ({"wall_position": 0.45}, "stopped at obstacle"),
        ({"wall_position": 0.0}, "stuck on obstacle"),
        ({"wall_position": -1}, "passed obstacle"),
        ({"wall_height": 0}, "missed target"),
    ],
)
def test_an_outcome_says_where_the_robot_ended(knobs, outcome):
    task = RobotTask(model="hexapod", goal="target", obstacle="wall", max_wall=0.02, steps=10)
    replay = play(task, Case.of(**knobs))
    assert task.outcomes[replay.outcome].name == outcome
    assert replay.extras["distance"] == pytest.approx(task.target(0)[0], abs=0.02)


def test_a_built_robot_learns_to_reach_a_target_over_stairs_and_does_so_on_mujoco(tmp_path):
    settings = {"model": "hexapod", "body": {"legs": 4}, "obstacle": "stairs", "max_wall": 0.04, "max_bearing": 10}
    treatment = api.Treatment(task=RobotTask(**settings, goal="target", steps=400), generations=60)
    api.run(api.Design(treatments=(treatment,)), tmp_path / "stairs.study", workers=1)
    real = api.load_controllers(str(tmp_path / "stairs.study"))[0].on_engine("mujoco")
    scores = real.task.evaluate(real.network, [real.genome], real.task.test_cases()[::10])
    arrived = real.task.succeeded(scores.outcome)
    assert arrived.mean() >= 0.6
    assert scores.extras["arrival_time"][arrived] == pytest.approx(scores.steps[arrived] * real.task.time_step)


def test_only_training_episodes_are_cut_short():
    task = RobotTask(steps=30, training_steps=10)
    cases = [*task.draw_cases(np.random.default_rng(0), 1), task.validation_cases()[0], task.test_cases()[0]]
    assert [play(task, case).steps for case in cases] == [10, 30, 30]


def test_a_study_sweeps_the_number_of_legs():
    treatment = '[[treatments]]\ntask = { kind = "robot", model = "hexapod" }\n'
    design = api.Design.from_toml(treatment + '[[sweeps]]\nsetting = "legs"\nvalues = [4, 8, 10]')
    tasks = [variant.treatment.task for variant in design.variants()]
    assert [(len(task.actuators), task.engine) for task in tasks] == [(12, "fast"), (24, "fast"), (30, "mujoco")]


def test_another_model_keeps_only_what_was_changed_of_a_body():
    task = RobotTask(model="Hexapod", body={"trunk_mass": 9})
    assert task.replace(model="biped").body == BODIES["biped"].replace(trunk_mass=9)
    assert task.replace(model="ant") == RobotTask(model="ant")
    for settings, message in ({"model": "ant", "body": {}}, "for a built robot"), ({"model": "hoper"}, '"hopper"'):
        with pytest.raises(UserError, match=message):
            parse(RobotTask, settings)


def test_a_resumed_run_is_the_same_as_one_that_never_stopped(tmp_path):
    def history(name, generations):
        treatment = api.Treatment(task=RobotTask(model="hopper", steps=100), generations=generations, horizon=12)
        study = api.run(api.Design(treatments=(treatment,)), tmp_path / name, workers=1)
        api.resume(study, generations=12, workers=2)
        return api.generations_table(study, ["mean_fitness"])["mean_fitness"].tolist()

    assert history("whole.study", 12) == history("cut.study", 5)
