"""The gymnasium engine, and what both engines share, against a Gymnasium that Evoyard has not touched."""

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.box2d.lunar_lander import heuristic

from sim.cases import Case
from sim.tasks.lander.craft import HULL, LEG
from sim.tasks.lander.fast import constants
from sim.tasks.lander.terrain import terrain

WINDY = {"wind": 15, "turbulence": 1.5, "gravity": 8}, {"enable_wind": True, "gravity": -8.0}


def stock_episode(seed, **options):
    env = gymnasium.make("LunarLander-v3", **options)
    observations, actions, rewards, over = [env.reset(seed=seed)[0]], [], [], False
    while not over:
        actions.append(heuristic(env, observations[-1]))
        observation, reward, ended, timed_out, _ = env.step(actions[-1])
        observations.append(observation)
        rewards.append(reward)
        over = ended or timed_out
    return np.array(observations), actions, rewards


@pytest.mark.parametrize(
    ("seed", "settings", "options", "outcome"),
    [
        (0, {}, {}, "landed"),
        (54, {}, {}, "crashed"),
        (152, {}, {}, "out of bounds"),
        (33, {}, {}, "timed out"),
        (1, *WINDY, None),
    ],
)
def test_a_plain_case_is_the_stock_episode_with_its_actions_and_rewards(pilot, seed, settings, options, outcome):
    observations, actions, rewards = stock_episode(seed, **options)
    task = pilot.task.replace(engine="gymnasium", **settings)
    replay = task.replay(pilot.network, pilot.genome, Case(seed=seed))
    assert replay.frames["action"][:-1].tolist() == actions
    np.testing.assert_allclose(replay.frames["observation"], observations, atol=1e-6)
    np.testing.assert_allclose(replay.frames["score"]["reward"][1:], np.cumsum(rewards), atol=2e-3)
    assert outcome in (None, task.outcomes[replay.outcome].name)


def test_seed_zero_starts_with_the_published_observation(fly):
    expected = [0.005706, 1.399034, 0.577965, -0.528300, -0.006605, -0.130918, 0, 0]
    np.testing.assert_allclose(fly(Case(seed=0), steps=1).frames["observation"][0], expected, atol=2e-6)


def test_the_craft_and_terrain_are_gymnasiums():
    env = gymnasium.make("LunarLander-v3").unwrapped
    env.reset(seed=7)
    np.testing.assert_allclose(terrain(Case(seed=7)), [env.sky_polys[0][0], *(poly[1] for poly in env.sky_polys)])
    hull, leg = env.lander, env.legs[0]
    for body, outline in ((hull, HULL), (leg, LEG)):
        np.testing.assert_allclose(sorted(body.fixtures[0].shape.vertices), sorted(outline), atol=1e-6)
    centre = hull.localCenter.y
    np.testing.assert_allclose(
        (constants.HULL_MASS, constants.HULL_CENTRE, constants.HULL_INERTIA, constants.LEG_MASS, constants.LEG_INERTIA),
        (hull.mass, centre, hull.inertia - hull.mass * centre**2, leg.mass, leg.inertia),
        rtol=1e-5,
    )
