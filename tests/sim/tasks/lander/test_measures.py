"""A flight's measures, judged by the stock environment under the same actions."""

import gymnasium
import numpy as np
import pytest

from sim.cases import Case


@pytest.mark.parametrize(
    ("seed", "knobs"),
    [(1, {}), (2, {}), (3, {"manual": 0}), (4, {"manual": 2}), *((seed, {"manual": 1}) for seed in range(5, 9))],
)
def test_they_are_those_of_the_stock_episode(fly, engine, seed, knobs):
    replay, world = fly(Case.of(seed, **knobs)), gymnasium.make("LunarLander-v3").unwrapped
    world.reset(seed=seed)
    actions, seen, speeds = replay.frames["action"][:-1].astype(int).tolist(), [], []
    for action in actions:
        seen.append(world.step(action)[0])
        speeds.append(world.lander.linearVelocity.length)
        if seen[-1][6:].any() or world.game_over:
            break
    aloft = len(seen) - bool(seen[-1][6:].any() or world.game_over)
    x, y, _, _, angle = seen[aloft - 1][:5]
    expected = {
        "energy": sum([0, 0.03, 0.3, 0.03][action] for action in actions),
        "contact_time": 0.02 * aloft,
        "contact_x": 10 * x,
        "contact_y": 20 / 3 * y,
        "contact_angle": angle,
        "contact_speed": speeds[aloft - 1],
        "impact_x": seen[-1][0],
        "impact_vy": seen[-1][3] if seen[-1][6:].any() else np.min(seen, axis=0)[3],
        "final_x": 10 * replay.frames["observation"][-1, 0],
    }
    if engine == "fast" and world.game_over and seen[-1][6:].any():
        del expected["impact_vy"]  # the manual's exception: a leg and the hull strike in one step
    assert {name: replay.extras[name] for name in expected} == pytest.approx(expected, abs=0.015, rel=1e-3)
