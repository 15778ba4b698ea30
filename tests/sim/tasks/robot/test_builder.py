"""Built robots, as MuJoCo itself reads and moves them."""

from random import Random

import mujoco
import numpy as np
import pytest

from sim.errors import UserError
from sim.parsing import parse
from sim.tasks.robot.builder.body import BODIES, Body
from sim.tasks.robot.builder.mjcf import built_from, mjcf


def load(body):
    model = mujoco.MjModel.from_xml_string(mjcf(body))
    mujoco.mj_forward(model, data := mujoco.MjData(model))
    return model, data


def random_body(seed):
    random = Random(seed)
    sizes = {name: random.uniform(0.05, 0.8) for name in ("trunk_length", "trunk_width", "trunk_height")}
    return Body(
        **sizes,
        trunk=random.choice(("box", "capsule", "sphere")),
        planar=random.random() < 0.3,
        legs=random.choice((2, 4, 6, 8)),
        stance=random.choice(("sprawled", "upright")),
        segments=[random.uniform(0.02, 0.4) for _ in range(random.randint(1, 4))],
        leg_radius=random.uniform(0.005, 0.05),
        bend=random.uniform(-1, 1),
        foot_length=random.choice((0, 0.15)),
        lift_travel=random.choice((0, 0.5)),
        motors=random.choice(("servo", "torque")),
        stiffness=random.choice((0, 15, 2000)),
        leg_mass=random.uniform(0.05, 3),
    )


@pytest.mark.parametrize("name", BODIES)
@pytest.mark.parametrize("motors", ["servo", "torque"])
def test_the_shipped_bodies_stand_still(name, motors):
    model, data = load(BODIES[name].replace(motors=motors))
    start = data.qpos.copy()
    mujoco.mj_step(model, data, 1000)
    assert data.qpos == pytest.approx(start, abs=0.15)
    assert data.qpos[2] > 0.88 * start[2]
    assert np.abs(data.qvel).max() < 0.02


@pytest.mark.parametrize("seed", range(40))
def test_any_body_has_its_mass_and_motors_starts_just_clear_and_is_stable(seed):
    model, data = load(body := random_body(seed))
    assert model.body_mass.sum() == pytest.approx(body.trunk_mass + body.legs * body.leg_mass, rel=0.02)
    assert model.nu == body.legs * len(body.leg_joints)
    gaps = [mujoco.mj_geomDistance(model, data, 0, geom, 10, None) for geom in range(1, model.ngeom)]
    assert min(gaps) == pytest.approx(0.01, abs=1e-4)
    data.ctrl = np.random.default_rng(seed).uniform(-1, 1, model.nu)
    mujoco.mj_step(model, data, 200)
    assert not data.warning.number.any()


@pytest.mark.parametrize("seed", range(15))
def test_equal_angles_keep_left_and_right_mirror_images(seed):
    model, data = load(body := random_body(seed))
    angles = np.random.default_rng(seed).uniform(-0.5, 0.5, (body.legs // 2, len(body.leg_joints)))
    data.qpos[-model.nu :] = angles.repeat(2, axis=0).ravel()
    mujoco.mj_forward(model, data)
    for name in (name for geom in range(model.ngeom) if "left" in (name := model.geom(geom).name)):
        assert data.geom(name).xpos * (1, -1, 1) == pytest.approx(data.geom(name.replace("left", "right")).xpos)


def test_a_saved_file_gives_its_settings_back_unless_it_was_edited():
    text = mjcf(body := random_body(3))
    assert built_from(text) == built_from(text.replace("\n", "\r\n")) == body
    assert built_from(text.replace('timestep="0.005"', 'timestep="0.002"')) is None
    assert built_from("<mujoco/>") is built_from("not XML") is None


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"legs": 5}, "must be even"),
        ({"legs": 16, "foot_length": 0.1}, "64 motors"),
        ({"segments": [0.1], "swing_travel": 0, "lift_travel": 0}, "no joint"),
    ],
)
def test_a_body_that_cannot_be_built_is_refused(settings, cause):
    with pytest.raises(UserError, match=cause):
        parse(Body, settings)
