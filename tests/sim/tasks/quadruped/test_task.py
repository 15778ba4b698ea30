"""The task as the paper gives it, and the effect of each knob, on both engines."""

from math import pi

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from scipy.special import expit

import resources
from benchmarks.wall_accuracy import evolved_walkers
from evolution import api
from sim.cases import Case, Change
from sim.controllers.files import read_controllers
from sim.errors import UserError
from sim.networks.shapes import FeedForward
from sim.tasks.quadruped.body import Body
from sim.tasks.quadruped.task import MOTOR_KNOBS, WallTask

NETWORK = FeedForward()


@pytest.fixture(scope="module")
def walker():
    walkers = evolved_walkers()
    cases = [Case.of(seed, bearing=bearing) for seed in range(3) for bearing in (-0.5, 0, 0.5)]
    return walkers[WallTask().evaluate(NETWORK, walkers, cases).fitness.mean(axis=1).argmax()]


@pytest.fixture(params=["fast", "ode"])
def walk(request, walker):
    def run(*changes, steps=1000, body=None, **knobs):
        task = WallTask(engine=request.param, steps=steps, body=body or Body())
        return task.replay(NETWORK, walker, Case.of(**knobs).changed(*changes))

    return run


def head(replay):
    return replay.frames["bodies"][:, 0]


def test_the_genome_has_the_papers_length():
    task = WallTask()
    assert task.default_network().genes(len(task.sensors), len(task.actuators)) == 336


def test_the_hundred_walls_run_from_1_to_100_mm():
    assert [case.at_start()["wall_height"] for case in WallTask().graded_cases()] == [i / 1000 for i in range(1, 101)]


def test_sensors_are_table_3(walk):
    frames = walk(steps=120, bearing=0.3).frames
    axes = Rotation.from_quat(frames["bodies"]["orientation"][:, 0], scalar_first=True).as_matrix()
    to_target = 2 * np.array([np.cos(0.3), np.sin(0.3)]) - frames["bodies"]["position"][:, 0, :2]
    right, left = (np.linalg.norm(to_target - side * axes[:, :2, 1], axis=1) for side in (-0.1, 0.1))
    phase = 2 * pi * 0.02 * np.arange(1, 122)
    expected = np.column_stack([np.sin(phase), np.cos(phase), np.arccos(axes[:, 2, 2]), (right - left) / 0.2])
    np.testing.assert_allclose(frames["sensors"], np.hstack([expected, frames["angles"]]), atol=2e-4)


@pytest.mark.parametrize("capped", [True, False])
def test_torque_is_equation_1(walk, capped):
    frames = walk(steps=80, body=Body(cap_negative_torque=capped)).frames
    lowest = np.array([-pi / 4, 0] * 4 + [0] * 4)
    targets = lowest + pi / 2 * expit(frames["outputs"])
    torques = 0.5 * (targets - frames["angles"]) - 0.5 * np.diff(frames["angles"], axis=0, prepend=0)
    np.testing.assert_allclose(frames["torques"], np.clip(torques, -0.125 if capped else None, 0.125), atol=1e-4)
    assert torques.min() < -0.2


def test_the_papers_five_classes_are_a_column_of_their_own():
    task, walkers = WallTask(), evolved_walkers()[:12]
    scores = [
        task.replace(steps=steps).evaluate(NETWORK, walkers, task.test_cases()[::20]) for steps in (100, 500, 1000)
    ]
    fitness = np.concatenate([each.fitness for each in scores])
    classes = np.concatenate([task.verdicts(each)["paper_class"] for each in scores])
    names = ["reached target", "crossed wall", "stuck on wall", "reached wall", "did not reach wall"]
    assert (
        classes == np.select([fitness == 0, fitness >= -0.2, fitness >= -0.6, fitness >= -1], names[:4], names[4])
    ).all()
    assert set(classes.ravel()) == set(names)


@pytest.mark.parametrize("engine", ["fast", "ode"])
def test_an_episode_ends_on_arrival(engine):
    (ace,) = read_controllers(resources.FOLDER / "champions" / "wall-ace.json")
    replay = WallTask(engine=engine).replay(ace.network, ace.genome, ace.task.showcase())
    distances = np.linalg.norm(head(replay)["position"][:, :2] - (2, 0), axis=1)
    assert (replay.fitness, len(distances)) == (0, replay.steps + 1)
    assert distances[-1] <= 0.2 < distances[:-1].min()


@pytest.mark.parametrize(("engine", "jitter", "least"), [("fast", 10, 0.8), ("ode", 1, 0.72)])
def test_the_ace_arrives_four_times_in_five(engine, jitter, least):
    """ODE is slow, so its bound allows three standard errors of 100 episodes."""
    assert (api.evaluate("wall-ace", engine=engine, jitter=jitter, seed=11)["fitness"] == 0).mean() >= least


def test_the_ace_has_the_papers_body_and_its_presets_network():
    (ace,), (treatment,) = api.load_controllers("wall-ace"), api.Design.load("wall-ace").treatments
    assert ace.task.replace(validation_starts=20) == WallTask()
    assert ace.network == treatment.network


def test_a_jittered_start_moves_by_at_most_1_mm_and_a_hundredth_of_a_radian(walker):
    starts = np.array([head(WallTask(steps=1).replay(NETWORK, walker, Case(seed=seed)))[0] for seed in range(40)])
    assert 0.0007 < np.linalg.norm(starts["position"] - (0, 0, 0.4), axis=1).max() <= 0.001
    assert 0.008 < Rotation.from_quat(starts["orientation"], scalar_first=True).magnitude().max() <= 0.01


@pytest.mark.parametrize("position", [0.6, 1.0])
def test_a_tall_wall_stops_the_robot_where_it_stands(walk, position):
    assert position - 0.3 < head(walk(wall_height=0.6, wall_position=position))["position"][:, 0].max() < position


def test_the_robot_steers_toward_the_target(walk):
    left, right = (head(walk(steps=600, bearing=bearing))["position"][-1, 1] for bearing in (0.5, -0.5))
    assert left > 0.15 > -0.15 > right


def centre_velocity(replay):
    return np.average(replay.frames["bodies"]["velocity"], axis=1, weights=[2] + [0.5] * 8)


def test_without_friction_the_robot_cannot_push_itself_along(walk):
    assert abs(centre_velocity(walk(steps=150, friction=0))[:, :2]).max() < 0.01
    assert abs(centre_velocity(walk(steps=150))[:, :2]).max() > 0.1


@pytest.mark.parametrize("gravity", [0, 1.2, 3])
def test_the_robot_falls_at_the_given_gravity(walk, gravity):
    assert centre_velocity(walk(steps=10, gravity=gravity))[-1, 2] == pytest.approx(-gravity * 0.2, abs=1e-3)


@pytest.mark.parametrize("axis", range(3))
def test_a_shove_adds_its_momentum_once(walk, axis):
    velocity = centre_velocity(walk(Change(knob=f"shove_{'xyz'[axis]}", value=3, step=4), steps=9, gravity=0))
    np.testing.assert_allclose(velocity, np.outer(np.arange(10) > 4, np.eye(3)[axis] * 3 / 6), atol=2e-3)


@pytest.mark.parametrize("joint", range(12))
def test_each_motors_strength_scales_its_own_torque(walk, joint):
    healthy, weak = walk(steps=60).frames, walk(steps=60, **{MOTOR_KNOBS[joint]: 0.25}).frames
    np.testing.assert_allclose(weak["torques"][0], healthy["torques"][0] * np.where(np.arange(12) == joint, 0.25, 1))
    assert abs(weak["angles"] - healthy["angles"])[:, joint].max() > 0.01


def test_a_flung_robot_is_a_counted_outcome_with_the_worst_score(walk):
    replay = walk(*(Change(knob="shove_x", value=-20, step=step) for step in range(20)))
    assert (WallTask.outcomes[replay.outcome].name, replay.fitness) == ("diverged", -10)


def test_a_missing_engine_is_an_error(monkeypatch, walker):
    monkeypatch.setattr("sim.tasks.quadruped.task.find_spec", lambda name: None)
    with pytest.raises(UserError, match="needs PyODE"):
        WallTask(engine="ode", steps=77).evaluate(NETWORK, [walker], [Case()])
