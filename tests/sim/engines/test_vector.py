import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from evolution.api import UserError, load_controllers, vector_env
from sim.cases import Case

COUNT = 19  # it fills no whole number of vectors


@pytest.mark.parametrize("wind", [0, 15])
def test_landers_follow_gymnasiums_own_through_seeding_and_automatic_resets(wind):
    ours = vector_env({"kind": "lander", "wind": wind}, COUNT)
    weather = {"enable_wind": bool(wind), "wind_power": wind, "turbulence_power": 0}
    theirs = gymnasium.make_vec("LunarLander-v3", COUNT, "sync", **weather)
    assert isinstance(ours, VectorEnv)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert ours.metadata["autoreset_mode"] is theirs.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
    np.testing.assert_allclose(ours.reset(seed=40)[0], theirs.reset(seed=40)[0], atol=1e-4)
    in_step, ended, restarts, errors = np.ones(COUNT, bool), np.zeros(COUNT, bool), 0, []
    for actions in np.random.default_rng(0).integers(4, size=(160, COUNT)):
        (seen, reward, done, _, _), (their_seen, their_reward, their_done, _, _) = (
            ours.step(actions),
            theirs.step(actions),
        )
        np.testing.assert_allclose(seen[ended & in_step, :6], their_seen[ended & in_step, :6], atol=1e-4)
        assert not reward[ended].any()
        restarts += (ended & in_step).sum()
        in_step &= done == their_done  # a crash may come one step apart
        errors += np.abs(reward - their_reward)[in_step].tolist()
        ended = done
    assert restarts > COUNT / 2
    assert np.percentile(errors, 90) < 0.01


def test_a_seed_repeats_and_no_seed_goes_on():
    landers = vector_env("lander", 3)
    first, _ = landers.reset(seed=7)
    assert not np.allclose(landers.reset()[0], first)
    np.testing.assert_array_equal(landers.reset(seed=[9, 8, 7])[0], first[::-1])


def test_a_pilots_actions_earn_its_score_and_the_limit_truncates():
    [pilot] = load_controllers("heuristic")
    replay = pilot.task.replay(pilot.network, pilot.genome, Case(seed=1))
    for steps, ending in ((1000, (True, False)), (50, (False, True))):
        landers = RecordEpisodeStatistics(vector_env({"kind": "lander", "steps": steps}, 1))
        landers.reset(seed=1)
        for frame in replay.frames[: min(steps, replay.steps)]:
            *_, terminated, truncated, info = landers.step([int(frame["action"])])
        assert (terminated[0], truncated[0]) == ending
        expected = replay.frames["score"]["reward"][min(steps, replay.steps)]
        assert info["episode"]["r"][0] == pytest.approx(expected, abs=0.05)


def test_a_walkers_targets_give_its_walk():
    [walker] = load_controllers("wall-ace")
    replay = walker.task.replay(walker.network, walker.genome, Case.of(wall_height=0.1))
    walkers, gained = vector_env({"kind": "wall", "walls": 1}, 2), 0
    seen, _ = walkers.reset(seed=0)
    for frame in replay.frames[:40]:
        np.testing.assert_allclose(seen[1], frame["sensors"], atol=2e-3)
        seen, reward, *_ = walkers.step(np.tile(np.tanh(frame["outputs"] / 2), (2, 1)))
        gained += reward[1]
    assert gained == pytest.approx(np.diff(replay.frames["score"]["fitness"][[0, 40]])[0], abs=1e-3)


def test_misuse_is_explained():
    for task, count, message in (("gymnasium", 2, "fast engine"), ("lander", 0, "count is 0"), ("moon", 1, "one of")):
        with pytest.raises(UserError, match=message):
            vector_env(task, count)
    landers = vector_env("lander", 2)
    with pytest.raises(gymnasium.error.ResetNeeded):
        landers.step([0, 0])
    landers.reset()
    for actions in ([0], [0, 4], [-1, 0], [0.5, 1]):
        with pytest.raises(UserError, match="action"):
            landers.step(actions)
