"""The standard robots against stock Gymnasium."""

import json

import gymnasium
import numpy as np
import pytest

from evolution.api import load_controllers, vector_env
from examples.run_exported_robot import new_environment, play
from sim.cases import Case
from sim.controllers.files import controller_to_json
from sim.networks.shapes import Linear
from sim.tasks.robot.standard import STANDARD
from sim.tasks.robot.task import RobotTask


def stock(model):
    return gymnasium.make(STANDARD[model].id, **STANDARD[model].options)


@pytest.mark.parametrize("engine", RobotTask.engines)
@pytest.mark.parametrize("model", STANDARD)
def test_observations_rewards_and_starts_are_gymnasiums(model, engine):
    task, environment = RobotTask(model=model, engine=engine, steps=12), stock(model)
    genome = np.random.default_rng(1).normal(0, 0.1, Linear().genes(len(task.sensors), len(task.actuators)))
    frames = task.replay(Linear(), genome, Case(seed=7)).frames
    observations, rewards, space = [environment.reset(seed=7)[0]], [0], environment.action_space
    for outputs in frames["outputs"][:-1]:
        observation, reward, *_ = environment.step(outputs.clip(space.low, space.high))
        observations.append(observation)
        rewards.append(reward)
    tolerance = 1e-5 if engine == "mujoco" else 0.02
    np.testing.assert_allclose(frames["sensors"], observations, atol=tolerance)
    np.testing.assert_allclose(frames["score"]["fitness"], np.cumsum(rewards), atol=max(1e-4, tolerance / 4))
    assert task.time_step == pytest.approx(environment.unwrapped.dt)


@pytest.mark.parametrize("model", ["hopper", "walker2d", "ant", "humanoid"])
def test_an_episode_ends_when_gymnasiums_does(model):
    task, environment, ended = RobotTask(model=model, engine="mujoco", steps=150), stock(model), 0
    for seed in range(6):
        genome = np.random.default_rng(seed).normal(0, 0.5, Linear().genes(len(task.sensors), len(task.actuators)))
        replay, space = task.replay(Linear(), genome, Case(seed=seed)), environment.action_space
        environment.reset(seed=seed)
        steps = [environment.step(each.clip(space.low, space.high)) for each in replay.frames["outputs"][:-1]]
        fell = task.outcomes[replay.outcome].name == "fell over"
        assert [step[2] for step in steps] == [False] * (replay.steps - 1) + [fell]
        assert replay.fitness == pytest.approx(sum(step[1] for step in steps), abs=0.01)
        ended += fell
    assert ended


@pytest.mark.parametrize("model", ["hopper", "ant"])
def test_the_vector_environment_is_gymnasiums_through_resets(model):
    settings = {"kind": "robot", "model": model, "steps": 9}
    ours, options = vector_env(settings, 19), STANDARD[model].options
    theirs = gymnasium.make_vec(STANDARD[model].id, 19, "sync", max_episode_steps=9, **options)
    assert ours.single_action_space == theirs.single_action_space
    np.testing.assert_allclose(ours.reset(seed=3)[0], theirs.reset(seed=3)[0], atol=1e-6)
    for actions in np.random.default_rng(0).uniform(-1, 1, (25, *ours.action_space.shape)).astype(np.float32):
        mine, stocks = ours.step(actions)[:4], theirs.step(actions)[:4]
        assert np.percentile(abs(mine[0] - stocks[0]), 90) < 0.01
        assert np.percentile(abs(mine[1] - stocks[1]), 80) < 0.01
        assert (mine[2] == stocks[2]).all()
        assert (mine[3] == stocks[3]).all()


@pytest.mark.parametrize(
    ("model", "least"), [("half-cheetah", 6700), ("ant", 5000), ("hopper", 3500), ("walker2d", 6200)]
)
def test_a_champion_keeps_its_score_in_stock_gymnasium(model, least):
    [champion] = load_controllers(f"{model}-ace")
    file = json.loads(controller_to_json(champion))
    real = [reward for reward, _ in play(file, new_environment(file), range(3))]
    fast = champion.task.evaluate(champion.network, [champion.genome], [Case(seed=seed) for seed in range(32)])
    assert np.median(real) > least
    assert np.median(real) == pytest.approx(np.median(fast.fitness), rel=0.04)
