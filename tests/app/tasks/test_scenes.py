from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QColor
from scipy.spatial.transform import Rotation

from app.kit.theme import theme
from app.replay.picture import Picture
from app.replay.scene import Shot, drawable
from app.replay.world.solids import compose, rotate, turns_along
from app.tasks.lander import scene as lander
from app.tasks.quadruped.panels import QuadrupedGait
from app.tasks.quadruped.scene import QuadrupedScene
from evolution.analysis.gait import AIR, GROUND, OBSTACLE
from sim.cases import Case
from sim.controllers.files import read_controllers
from sim.tasks.lander.heuristic import heuristic
from sim.terrain.pieces import OBSTACLES
from sim.workers import Workers

SIZE = QSize(720, 420)
RECT = QRectF(0, 0, 720, 420)
PAINT = "#ff00ff"  # a colour that nothing else has


def shoot(controller, case, ghost=None):
    replay, ghost = (c and controller.task.replay(controller.network, controller.genome, c) for c in (case, ghost))
    return Shot("", controller.task, replay, ghost, PAINT)


def draw(scene, shot, step):
    image = Picture(scene, (shot,), results=False).image(SIZE, step)
    return np.array(image.constBits()).reshape(SIZE.height(), SIZE.width(), 4)[..., 2::-1].astype(int)


def painted(picture):
    return np.minimum(picture[..., 0], picture[..., 2]) - picture[..., 1] > 70


def orange(picture):
    return (picture[..., 0] - picture[..., 2] > 60) & (picture[..., 1] > picture[..., 2] + 15)


def differing(one, other):
    return np.abs(one - other).max(axis=-1) > 8


@pytest.fixture(scope="module")
def walker():
    return read_controllers(Path(__file__).parents[2] / "data" / "walker.json")[0]


@pytest.fixture(params=["3D", "side"])
def scene(request, monkeypatch):
    if request.param == "side":
        monkeypatch.setattr("app.replay.world.scene.renderer", lambda: "there is none")
    made = QuadrupedScene()
    assert bool(made.notice) == (request.param == "side"), made.notice
    return made


def test_vectors_turn_as_in_scipy():
    turns, vectors = Rotation.random(20, random_state=0), np.random.default_rng(0).normal(size=(20, 3))
    assert rotate(turns.as_quat(scalar_first=True), vectors) == pytest.approx(turns.apply(vectors))
    others = Rotation.random(20, random_state=1)
    both = compose(turns.as_quat(scalar_first=True), others.as_quat(scalar_first=True))
    assert rotate(both, vectors) == pytest.approx((turns * others).apply(vectors))
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    assert rotate(turns_along(vectors), (1, 0, 0)) * lengths == pytest.approx(vectors)


@pytest.mark.parametrize("following", [True, False])
def test_the_robot_is_drawn_where_the_mouse_can_take_it(scene, walker, following):
    shot, scene.following = shoot(walker, Case.of(wall_height=0.02)), following
    for step in (0, 200, shot.replay.steps):
        rows, columns = np.nonzero(painted(draw(scene, shot, step)))
        assert scene.handle(RECT, shot, step).contains(np.median(columns), np.median(rows))


def test_the_wall_grows_with_its_height_and_never_hides_the_robot(scene, walker):
    pictures = [draw(scene, shoot(walker, Case.of(wall_height=h, wall_position=0.45)), 0) for h in (0, 0.05, 0.2)]
    none, low, high = (orange(picture).sum() for picture in pictures)
    assert none == 0 < low < high / 2
    assert painted(draw(scene, shoot(walker, Case.of(wall_height=1, wall_position=-0.3)), 0)).sum() > 2000


def on(obstacle, **knobs):
    return Case.of(obstacle=OBSTACLES.index(obstacle), **knobs)


def pixels_at(scene, shot, step, points):
    x, y = scene._lens(RECT, shot, step).project(points).T.astype(int)
    return draw(scene, shot, step)[y, x]


@pytest.mark.parametrize("obstacle", ["wall", "two-walls", "platform", "stairs", "slope", "course"])
def test_an_obstacle_is_drawn_where_the_engines_have_it(scene, walker, obstacle):
    course = [{"kind": "slope", "position": 0.8, "length": 0.5}, {"kind": "platform", "position": 1.4, "height": 2}]
    walker = replace(walker, task=walker.task.replace(course=course, steps=1))
    shot, scene.following = shoot(walker, on(obstacle, wall_height=0.09)), False
    ground, x = shot.task.ground(shot.replay.frames["knobs"][0]), np.arange(0.41, 1.7, 0.01)
    heights = np.array([[ground.height_at(each + shift) for shift in (-0.012, 0, 0.012)] for each in x])
    if scene.notice:
        x, z = np.repeat(x, 20), np.tile(np.linspace(0.01, 0.2, 20), len(x))
        low, high = np.repeat(heights.min(axis=1), 20) - 0.008, np.repeat(heights.max(axis=1), 20) + 0.008
        seen, inside, outside = orange(pixels_at(scene, shot, 0, np.column_stack((x, 0 * x, z)))), z < low, z > high
    else:
        scene.orbit = replace(scene.orbit, yaw=-np.pi / 2, pitch=1.0)
        seen = orange(pixels_at(scene, shot, 0, np.column_stack((x, 0 * x - 0.3, heights[:, 1]))))
        inside, outside = heights.min(axis=1) > 0.005, np.convolve(heights.max(axis=1), np.ones(9), "same") == 0
    assert inside.any()
    assert outside.any()
    assert seen[inside].all()
    assert not seen[outside].any()


def test_a_trench_is_a_hole_in_the_usual_ground(scene, walker):
    walker, scene.following = replace(walker, task=walker.task.replace(steps=1)), False
    scene.orbit = replace(scene.orbit, yaw=-np.pi / 2)
    level, dug = (shoot(walker, on("trench", wall_height=depth)) for depth in (0, 0.1))
    changed = differing(draw(scene, level, 0), draw(scene, dug, 0))
    assert 0.004 < changed.mean() < 0.1
    inside, beside, below = (1, -0.3, -0.05), (0.73, -0.33, 0), (0.95, -0.3, -0.14)
    x, y = scene._lens(RECT, dug, 0).project([inside, beside, below]).T.astype(int)
    assert changed[y, x].tolist() == [True, False, not scene.notice]


def test_the_robots_shadow_falls_on_a_platform(walker):
    scene, shot = QuadrupedScene(), shoot(walker, on("platform", wall_height=0.05, wall_position=0, obstacle_length=4))
    head = shot.replay.frames["bodies"]["position"][0, 0]
    under_the_sun = head - np.array((0.52, -0.3, 0.8)) / 0.8 * (head[2] - 0.05)
    shaded, sunny = pixels_at(scene, shot, 0, [under_the_sun, (0.53, -0.13, 0.05)])
    assert shaded[0] < 0.75 * sunny[0]
    assert shaded[0] > shaded[2] + 40  # it is the platform that is darker, and not the floor drawn over it


def test_ground_sensors_are_marked_on_the_ground_that_they_see(scene, walker):
    shot = shoot(walker, on("platform", wall_height=0.08, wall_position=0.7))
    sensing = replace(shot, task=shot.task.replace(ground_sensors=True))
    rows, columns = np.nonzero(differing(draw(scene, shot, 0), draw(scene, sensing, 0)))
    spots = scene._lens(RECT, shot, 0).project([(0.2, 0, 0), (0.35, 0, 0), (0.5, 0, 0.08)])
    assert (np.hypot(columns - spots[:, :1], rows - spots[:, 1:]).min(axis=1) < 4).all()
    assert spots[0, 0] - 14 < columns.min() < columns.max() < spots[2, 0] + 14


def test_the_gait_tells_the_obstacle_from_the_ground(walker):
    def gait(case):
        played = shoot(walker, case).replay
        return QuadrupedGait.find_gait(walker.task, played, Workers(1)), played.frames["bodies"]["position"][:, 0]

    found, head = gait(Case.of(wall_height=0.04))
    assert (found.touching[:10] == AIR).all()  # it starts by dropping
    offsets = found.points[:, :2] - head[found.steps, :2]
    early = [offsets[(found.parts == leg) & (found.steps < 100)].mean(axis=0) for leg in range(4)]
    assert np.sign(early).tolist() == [[1, -1], [-1, -1], [-1, 1], [1, 1]]
    for found, head in (gait(Case.of(wall_height=0.04)), gait(on("trench", wall_height=0.04))):
        on_it = (found.touching == OBSTACLE).any(axis=1)
        assert on_it.any()
        assert np.abs(head[on_it, 0] - 1).max() < 0.35
    assert gait(Case())[0].touching.max() == GROUND


def test_the_ghost_shows_once_the_two_have_parted(scene, walker):
    shot = shoot(walker, Case.of(friction=0), ghost=Case())
    at_start, later = (differing(draw(scene, shot, t), draw(scene, replace(shot, ghost=None), t)) for t in (0, 200))
    assert at_start.sum() < 100 < 2000 < later.sum()


def test_contacts_are_marked_once_the_robot_has_landed(scene, walker):
    shot, marker = shoot(walker, Case()), QColor(theme.colours.bad).getRgb()[:3]
    falling, walking = (
        sum((~differing(draw(scene, shot, t), marker)).sum() for t in steps) for steps in ([5], range(100, 110, 3))
    )
    assert falling == 0 < walking


def test_the_robot_casts_a_shadow_and_leaves_a_trail(walker):
    scene, shot = QuadrupedScene(), shoot(walker, Case())
    scene.following = False
    start, end = draw(scene, shot, 0), draw(scene, shot, shot.replay.steps)
    shade = (start.sum(axis=-1) < 0.8 * end.sum(axis=-1)) & (start[..., 1] > start[..., 0])
    assert shade.sum() > 300
    assert not painted(start)[:, 330:390].any()
    assert painted(end)[:, 330:390].any(axis=0).mean() > 0.8


def test_each_theme_has_its_own_sky(scene, walker):
    shots = (scene, shoot(walker, Case())), (lander.LanderScene(), shoot(heuristic(), Case(seed=0)))
    assert all(draw(*shot, 0).mean() > 180 for shot in shots)
    theme.apply(dark=True)
    assert all(draw(*shot, 0).mean() < 80 for shot in shots)


def test_a_diverged_episode_stays_on_its_last_finite_frame(scene, walker):
    shot = shoot(walker, Case())
    shot.replay.frames["bodies"]["position"][41:] = np.nan
    shot = replace(shot, replay=drawable(shot.replay))
    assert shot.replay.steps == 40
    assert painted(draw(scene, shot, 500)).sum() > 2000


@pytest.mark.parametrize(
    ("thruster", "action", "direction"), [("left", 1, (1, 0)), ("main", 2, (0, 1)), ("right", 3, (-1, 0))]
)
def test_a_flame_is_as_long_as_its_power_and_leaves_its_nozzle(thruster, action, direction):
    scene, lengths = lander.LanderScene(), []
    scene.zoom(5)
    for power in (0.5, 1):
        shot = shoot(heuristic(), Case.of(0, manual=action, **{f"thruster_{thruster}": power}))
        lit = draw(scene, shot, 0)
        shot.replay.frames["power"] = 0
        flame = np.argwhere(differing(lit, draw(scene, shot, 0)))[:, ::-1]
        hull = scene.world_to_view(RECT, shot.replay, 0).map(QPointF(*shot.replay.frames["poses"][0, 0, :2]))
        along = (flame - hull.toTuple()) @ direction
        assert along.min() > 0
        lengths.append(np.ptp(along))
    assert lengths[1] / lengths[0] == pytest.approx(2, rel=0.15)


def test_the_path_has_the_colour_of_each_steps_state():
    scene, shot = lander.LanderScene(), shoot(heuristic(), Case(seed=0))
    frames = shot.replay.frames
    frames["state"] = np.arange(len(frames)) // 15 % 4
    picture, view = draw(scene, shot, shot.replay.steps), scene.world_to_view(RECT, shot.replay, 0)
    for state, colour in enumerate(lander.LIGHT.states):
        x, y = view.map(QPointF(*frames["poses"][15 * state + 7, 0, :2])).toTuple()
        assert picture[int(y), int(x)] == pytest.approx(QColor(colour).getRgb()[:3], abs=30)


def test_a_lander_that_climbs_stays_in_view():
    shot = shoot(heuristic(), Case.of(1, gravity=0, manual=2, thruster_main=2))
    step = int(np.argmax(shot.replay.frames["poses"][:, 0, 1] > 20))
    assert step
    assert painted(draw(lander.LanderScene(), shot, step)).sum() > 50
