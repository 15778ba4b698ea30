"""Each knob's effect, on both engines."""

import numpy as np
import pytest

from sim.cases import Case, Change
from sim.networks.activity import layout
from sim.networks.shapes import Lstm
from sim.tasks.lander.craft import LEG, PAD_HEIGHT, place
from sim.tasks.lander.piloting import ANGLE, LEFT, MAIN, NOTHING, RIGHT, SPIN, X_VELOCITY, Y_VELOCITY
from sim.tasks.lander.task import LanderTask
from sim.tasks.lander.terrain import terrain

SETTLED = 30  # steps, after which the legs rest against their stops
MASS = 4.816667 + 2 * 0.071111  # kg
LIVE_KNOBS = [knob for knob in LanderTask(leg_inputs=True).knobs.values() if not knob.start_only]


def drift(fly, action=NOTHING, steps=20, **knobs):
    """How the observation changes in some steps of one action, after a weightless start."""
    changes = [Change(knob=knob, value=value, step=SETTLED) for knob, value in {"manual": action, **knobs}.items()]
    case = Case.of(2, manual=NOTHING, gravity=0).changed(*changes)
    seen = fly(case, steps=SETTLED + steps).frames["observation"]
    return seen[-1] - seen[SETTLED]


def test_neutral_changes_change_nothing(fly):
    knobs = LanderTask(leg_inputs=True).knobs.values()
    changes = [Change(knob=knob.name, value=knob.neutral, step=0 if knob.start_only else 40) for knob in knobs]
    assert fly(Case(seed=1, changes=changes)).frames.tobytes() == fly(Case(seed=1)).frames.tobytes()


@pytest.mark.parametrize("knob", [knob for knob in LIVE_KNOBS if knob.name != "wipe_memory"], ids=lambda k: k.name)
def test_a_change_leaves_the_steps_before_it_and_alters_those_after(fly, knob):
    value = 0 if knob.name.startswith(("thruster", "dead")) else 2
    plain, changed = (
        fly(Case(seed=0, changes=changes), steps=70).frames
        for changes in ((), [Change(knob=knob.name, value=value, step=2)])
    )
    assert changed[:2].tobytes() == plain[:2].tobytes()
    np.testing.assert_array_equal(changed["poses"][2], plain["poses"][2])
    assert not np.array_equal(changed["poses"][-1], plain["poses"][-1])


@pytest.mark.parametrize(
    ("name", "action", "sensor", "sign"),
    [("left", LEFT, SPIN, 1), ("main", MAIN, Y_VELOCITY, 1), ("right", RIGHT, SPIN, -1)],
)
def test_a_weak_thruster_pushes_in_proportion_and_spares_the_others(fly, name, action, sensor, sign):
    full = drift(fly, action, steps=3)[sensor]
    assert sign * full > 0.05
    assert drift(fly, action, steps=3, **{f"thruster_{name}": 0.35})[sensor] == pytest.approx(0.35 * full, rel=0.02)
    others = {f"thruster_{other}": 0 for other in ("left", "main", "right") if other != name}
    assert drift(fly, action, steps=3, **others)[sensor] == full


def test_wiped_memory_makes_a_pilot_answer_as_if_it_had_just_started(pilot, engine):
    task, genome = LanderTask(engine=engine, steps=30), np.random.default_rng(0).uniform(-1, 1, 7040).astype(np.float32)
    plain, wiped = (
        task.replay(Lstm(), genome, Case(changes=[Change(knob="wipe_memory", value=value, step=20)]))
        for value in (0, 1)
    )
    first_layer = layout(Lstm(), genome, 6, 4)[0]
    admit, candidate, cell = (wiped.activity[20, first_layer[part]] for part in ("input gate", "candidate", "cell"))
    np.testing.assert_allclose(cell, admit * candidate, atol=1e-6)
    assert wiped.frames[:20].tobytes() == plain.frames[:20].tobytes()
    assert not np.allclose(wiped.frames["outputs"][20], plain.frames["outputs"][20])


def test_frames_show_the_power_that_each_thruster_delivers(fly):
    frames = fly(Case.of(0, thruster_left=0.25, thruster_right=1.5)).frames
    expected = np.array([(0, 0, 0), (0.25, 0, 0), (0, 1, 0), (0, 0, 1.5)])[frames["action"].astype(int)]
    assert set(frames["action"]) == {0, 1, 2, 3}
    np.testing.assert_array_equal(frames["power"], expected)


def test_gravity_is_the_acceleration_of_a_free_fall(fly):
    assert drift(fly, gravity=4)[Y_VELOCITY] * 7.5 == pytest.approx(-4 * 20 * 0.02, rel=0.01)


def test_wind_pushes_sideways_with_at_most_its_force(fly):
    gentle, strong = (drift(fly, steps=5, wind=force) - drift(fly, steps=5) for force in (10, 20))
    assert 0.01 < abs(gentle[X_VELOCITY] * 5) < 10 / MASS * 5 * 0.02
    assert strong[X_VELOCITY] == pytest.approx(2 * gentle[X_VELOCITY], rel=0.01)
    assert abs(gentle[Y_VELOCITY]) < 0.01 * abs(gentle[X_VELOCITY])


def test_turbulence_twists_and_does_not_push(fly):
    gentle, strong = (drift(fly, steps=5, turbulence=torque) - drift(fly, steps=5) for torque in (1, 2))
    assert abs(gentle[SPIN]) > 0.002
    assert strong[SPIN] == pytest.approx(2 * gentle[SPIN], rel=0.01)
    assert abs(gentle[X_VELOCITY]) < 0.02 * abs(gentle[SPIN])


def test_a_start_angle_turns_the_whole_craft_and_costs_no_reward(fly):
    upright, tilted = (fly(Case.of(0, start_angle=angle, manual=NOTHING), steps=1) for angle in (0, 0.7))
    turns = tilted.frames["poses"][0, :, 2] - upright.frames["poses"][0, :, 2]
    np.testing.assert_allclose(turns, 0.7, atol=0.01)
    assert tilted.frames["observation"][0, ANGLE] == pytest.approx(0.7, abs=0.01)
    assert abs(tilted.extras["reward"]) < 3


@pytest.mark.parametrize("knobs", [{}, {"terrain": 5}, {"roughness": 0}, {"roughness": 2}])
def test_a_falling_lander_meets_the_terrain_that_the_view_draws(fly, knobs):
    case = Case.of(0, manual=NOTHING, gravity=2, **knobs)
    frames = fly(case).frames
    first = frames[frames["observation"][:, 6:].any(axis=1).argmax()]
    x, y = np.vstack([place(LEG, pose) for pose in first["poses"][1:]]).T
    assert (y - np.interp(x, *terrain(case).T)).min() == pytest.approx(0.01, abs=0.03)
    assert x.min() > 13  # clear of the pad, which no knob moves


def test_terrain_knobs_swap_and_scale_the_hills():
    np.testing.assert_array_equal(terrain(Case.of(0, terrain=5)), terrain(Case(seed=5)))
    hills = terrain(Case(seed=0))[:, 1] - PAD_HEIGHT
    np.testing.assert_allclose(terrain(Case.of(0, roughness=0.5))[:, 1] - PAD_HEIGHT, hills / 2, atol=1e-12)
