"""MuJoCo robots in the view and in Inspect, checked against MuJoCo itself."""

from dataclasses import replace
from pathlib import Path

import mujoco
import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRectF, Qt

from app.kit.theme import theme
from app.replay.scene import Shot
from app.tasks.robot.panels import RobotGait
from app.tasks.robot.scene import RobotScene
from evolution.analysis.gait import OBSTACLE
from sim.cases import Case
from sim.controllers.controller import Controller
from sim.results import Replay
from sim.tasks.robot.posing import limbs_of
from sim.tasks.robot.task import RobotTask
from sim.terrain.task import SHAPING_KNOBS
from sim.workers import Workers
from tests.app.pages.inspect.conftest import inspecting, settle  # noqa: F401
from tests.app.pages.inspect.panels.conftest import opening  # noqa: F401
from tests.app.tasks.test_scenes import PAINT, RECT, differing, draw, painted

SHAPES = str(Path(__file__).parents[2] / "data" / "every-shape.xml")


def twitching(model, **settings):
    task = RobotTask(model=model, steps=150, **settings)
    network = task.default_network()
    genome = np.random.default_rng(0).normal(0, 0.1, network.genes(len(task.sensors), len(task.actuators)))
    return Controller(model, task, network, genome.astype("f4"))


def posed(task, poses):
    """A shot of the robot in these poses, on level ground."""
    knobs = [(name, "f4") for name in (*SHAPING_KNOBS, "obstacle")]
    trunk = [("position", "3f4"), ("orientation", "4f4")]
    frames, data = np.zeros(len(poses), [("qpos", "f4", len(poses[0])), ("trunk", trunk), ("knobs", knobs)]), None
    for frame, pose in zip(frames, poses, strict=True):
        (data := mujoco.MjData(task.mj_model)).qpos = frame["qpos"] = pose
        mujoco.mj_kinematics(task.mj_model, data)
        frame["trunk"]["position"] = data.xpos[task.anatomy.trunk]
    return Shot("", task, Replay(Case(), 0, 0, len(poses) - 1, {}, frames, np.zeros((0, 0))), None, PAINT), data


@pytest.mark.parametrize("side_on", [False, True])
@pytest.mark.parametrize("model", ["ant", "half-cheetah", "biped", SHAPES], ids=lambda model: Path(model).stem)
def test_a_robot_covers_the_pixels_whose_rays_mujoco_says_hit_it(monkeypatch, model, side_on):
    task, scene = RobotTask(model=model), RobotScene()
    pose = task.anatomy.rest + np.random.default_rng(1).uniform(-0.2, 0.2, task.mj_model.nq)
    pose[2 if task.anatomy.root == "free" else 1] += 0.15
    (shot, data), scene.side_on = posed(task, [pose]), side_on
    solid = scene.robot

    def all_painted(*args):
        (solids := solid(*args))["colour"] = 1, 0, 1, 1
        return solids

    monkeypatch.setattr(scene, "robot", all_painted)
    lens, drawn = scene._lens(RECT, shot, 0), painted(draw(scene, shot, 0))[2::5, 2::5]
    y, x = (np.mgrid[2:420:5, 2:720:5] + 0.5 - np.reshape((210, 360), (2, 1, 1))) / (lens.scale * lens.distance)
    rays, hit = np.stack((x, -y, np.ones_like(x)), axis=-1) @ lens.axes, np.zeros(1, np.int32)

    def strikes(ray):
        mujoco.mj_ray(task.mj_model, data, lens.eye, ray, None, 1, -1, hit)
        return hit[0] >= 0 and task.mj_model.geom_type[hit[0]] != 0

    struck = np.array([[strikes(ray) for ray in line] for line in rays])
    assert struck.sum() > 100
    assert (struck & drawn).sum() / (struck | drawn).sum() > 0.85


def test_the_view_is_the_same_after_seven_hundred_metres():
    task, scene, pictures = RobotTask(model="half-cheetah"), RobotScene(), []
    for start in (0, 700):
        shot, _ = posed(task, [np.r_[start + 0.4 * step, np.zeros(8)] for step in range(40)])
        pictures.append([draw(scene, shot, step) for step in (0, 20, 39)])
        for step, picture in zip((0, 20, 39), pictures[-1], strict=True):
            assert abs(scene.handle(RECT, shot, step).center().x() - 360) < 2
            assert painted(picture).sum() > 1000
    changed = [differing(near, far).mean() for near, far in zip(*pictures, strict=True)]
    assert 0 < min(changed) <= max(changed) < 0.012  # the distances that are written on the ground


@pytest.mark.parametrize("model", ["hexapod", "half-cheetah"])
def test_the_gait_agrees_with_the_measures_and_finds_the_obstacle(kernels, model):
    robot = twitching(model, obstacle="platform")
    case = Case.of(0, wall_height=0.005, wall_position=0.25 * robot.task.scale)  # under its front half
    replay = robot.task.replay(robot.network, robot.genome, case)
    gait = RobotGait.find_gait(robot.task, replay, Workers(1))
    shares = [value for name, value in replay.extras.items() if name.startswith("contact_")]
    assert gait.duty[:-1] == pytest.approx(shares, abs=0.02)
    front, rear = (
        next(i for i, name in enumerate(gait.names) if name.startswith(s)) for s in ("front", ("rear", "back"))
    )
    assert (gait.touching[:15, front] == OBSTACLE).any()
    assert not (gait.touching[:15, rear] == OBSTACLE).any()


@pytest.mark.parametrize(
    "model", ["ant", "hopper", "walker2d", "humanoid", "biped", SHAPES], ids=lambda m: Path(m).stem
)
def test_every_motor_belongs_to_one_limb(model):
    limbs = limbs_of(task := RobotTask(model=model))
    assert sorted(motor for limb in limbs.values() for motor in limb) == list(range(len(task.actuators)))
    assert max(map(len, limbs.values())) <= 4


def test_a_servos_joint_is_plotted_with_its_target(opening):  # noqa: F811
    panel = opening(twitching("hexapod"), "Joints")
    panel.leg.setCurrentText("Middle right")
    frames, task = panel.inspection.replay.frames, panel.inspection.controller.task
    plotted = {}
    for plot, series, _, value in panel.table()[1]:
        plotted.setdefault((plot, series), []).append(value)
    knee = task.mj_model.joint("middle right knee").qposadr[0]
    assert len(plotted) == 6
    assert plotted["Knee (rad)", "angle"] == frames["qpos"][:, knee].tolist()
    assert plotted["Knee (rad)", "target"] == pytest.approx(
        frames["controls"][:, task.actuators.index("middle right knee")]
    )


def test_dragging_a_planar_robot_shoves_it_in_its_plane(qtbot, inspecting, settle):  # noqa: F811
    cheetah = twitching("half-cheetah")
    page = inspecting(replace(cheetah, genome=0 * cheetah.genome))
    view, inspection = page.viewport, page.inspection
    inspection.clock.seek(40)
    trunk = view.picture.scene.handle(QRectF(view.rect()), view.picture.shots[0], 40).center().toPoint()
    qtbot.mousePress(view, Qt.MouseButton.LeftButton, pos=trunk)
    qtbot.mouseRelease(view, Qt.MouseButton.LeftButton, pos=trunk + QPoint(200, -30))
    settle(page)
    assert [(change.knob, change.step) for change in inspection.changes] == [("shove_x", 40)]
    assert inspection.replay.frames["qvel"][41, 0] > inspection.ghost.frames["qvel"][41, 0] + 0.3


def test_another_body_drops_the_changes_and_the_ghost_that_do_not_fit_it(inspecting, settle, pixels):  # noqa: F811
    page = inspecting(twitching("hexapod"))
    page.inspection.set_knobs({"motor_middle_left_knee": 0, "gravity": 5})
    settle(page)
    page.inspection.pin(page.inspection.episode)
    inspecting(twitching("biped"))
    assert ([change.knob for change in page.inspection.changes], page.inspection.pinned) == (["gravity"], None)
    assert "motor_left_ankle" in page.perturb.controls
    assert pixels.count(page.viewport, theme.series(0), 40) > 500


def test_a_robot_without_geoms_is_drawn_by_its_inertia(tmp_path):
    inertia = '<inertial pos="0 0 0" mass="12" diaginertia="0.13 0.1 0.05"/>'  # a box of 0.1 by 0.2 by 0.3 m
    trunk = f'<body pos="0 0 1"><freejoint/>{inertia}<body><joint/>{inertia}</body></body>'
    (path := tmp_path / "bare.xml").write_text(f"<mujoco><worldbody>{trunk}</worldbody></mujoco>")
    task, scene = RobotTask(model=str(path)), RobotScene()
    shot, _ = posed(task, [task.anatomy.rest])
    assert scene.robot(task, shot.replay.frames[0], (1, 0, 1, 1))["reach"][0] == pytest.approx([0.05, 0.1, 0.15])
    assert draw(scene, shot, 0).any()
