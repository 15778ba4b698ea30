"""Behavioural fitness, against the paper's description written out step by step."""

from itertools import pairwise
from math import hypot

import numpy as np
import pytest

from sim.cases import Case

FLIGHTS = [Case(seed=0), Case.of(3, start_angle=1.4), Case.of(4, start_angle=-0.7, thruster_main=0.5)]


def papers_bonuses(frames, gated, level):
    """Each step's three bonuses and behavioural state."""
    for before, after in pairwise(frames):
        (x, y, _, climb, angle, *_), action = after["observation"].tolist(), before["action"]
        bonuses, state = [0, 0, 0], 0
        if -0.8 <= climb <= 0:
            bonuses[0], state = 0.5, 1
        elif climb < -0.8 and action == 2:
            bonuses[0] = 0.1
        if state == 1 or not gated:
            if abs(angle) <= level:
                bonuses[1], state = 0.5, 2 * state
            else:
                bonuses[1] = 0.1 if action == (3 if angle > 0 else 1) else -0.1
        if state == 2 or not gated:
            bonuses[2] = 100 * max(0, hypot(*before["observation"][:2]) - hypot(x, y))
        yield *bonuses, state + (state == 2 and bonuses[2] > 0)


@pytest.mark.parametrize("case", FLIGHTS)
@pytest.mark.parametrize("fitness", ["behavioural", "ungated"])
def test_stage_bonuses_follow_the_paper(fly, case, fitness):
    frames = fly(case, fitness=fitness, level_angle=0.3, angle_unit="radians", steps=60).frames[:-1]
    expected = np.array(list(papers_bonuses(frames, fitness == "behavioural", 0.3)))
    paid = np.column_stack([frames["score"][name][1:] for name in ("stage_1", "stage_2", "stage_3", "fitness")])
    totals = expected[:, :3].cumsum(axis=0)
    np.testing.assert_allclose(paid, np.column_stack((totals, totals.sum(axis=1))), atol=2e-3)
    np.testing.assert_array_equal(frames["state"][1:], expected[:, 3])


@pytest.mark.parametrize("last_stage", [1, 2, 3, 4])
def test_fitness_counts_only_the_unlocked_stages(fly, last_stage):
    replay = fly(Case(seed=0), fitness="behavioural", last_stage=last_stage)
    bonuses = [replay.extras[f"stage_{stage}"] for stage in (1, 2, 3, 4)]
    assert min(bonuses) > 10
    assert replay.fitness == pytest.approx(sum(bonuses[:last_stage]))


def test_the_landing_stage_pays_more_than_hovering_could_and_only_for_a_landing(fly):
    landed, crashed = (fly(Case.of(0, manual=action), fitness="behavioural", last_stage=4) for action in (-1, 0))
    assert (landed.extras["on_pad"], landed.extras["stage_4"]) == (1, 1000 - landed.steps + 500)
    assert (crashed.extras["on_pad"], crashed.extras["stage_4"]) == (0, 0)


def test_on_pad_means_at_rest_between_the_flags(fly):
    blind = [fly(Case.of(seed, dead_sensor=0, roughness=0, start_angle=0.6)) for seed in range(8)]
    between = [8 < replay.frames["poses"][-1, 0, 0] < 12 for replay in blind if replay.outcome == 0]
    assert set(between) == {True, False}
    assert [replay.extras["on_pad"] for replay in blind if replay.outcome == 0] == between


def test_a_pilot_without_leg_inputs_senses_the_first_six_observations(pilot, engine):
    task = pilot.task.replace(engine=engine, leg_inputs=False, steps=5)
    network = task.default_network()
    frames = task.replay(network, np.zeros(network.genes(6, 4), np.float32), Case(seed=0)).frames
    np.testing.assert_array_equal(frames["sensors"], frames["observation"][:, :6])
