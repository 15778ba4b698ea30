"""Obstacles, the optional sensors, measures and outcomes: judged by PyODE, and by the recorded frames."""

import numpy as np
import ode
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from benchmarks.wall_accuracy import evolved_walkers, one_step_errors
from evolution import api
from sim.cases import Case, Change
from sim.networks.shapes import FeedForward
from sim.tasks.quadruped.body import GROUND_AHEAD, LEGS
from sim.tasks.quadruped.footfalls import contact_points
from sim.tasks.quadruped.ode_engine import scenery
from sim.tasks.quadruped.task import WallTask
from sim.terrain.pieces import OUTLINES, Piece

COURSE = [{"kind": "trench", "position": 0.5, "height": 0.5}, {"kind": "slope"}, {"kind": "trench", "position": 1.55}]
TASKS = {kind: WallTask(obstacle=kind) for kind in OUTLINES} | {"course": WallTask(course=COURSE)}
NETWORK = FeedForward()
pieces = st.builds(
    Piece,
    kind=st.sampled_from(list(OUTLINES)),
    position=st.floats(0, 2),
    height=st.floats(0.1, 2),
    length=st.floats(0.5, 2),
)


@pytest.fixture(scope="module")
def ace():
    return api.load_controllers("wall-ace")[0]


def ground_of(task, height):
    return task.ground({name: knob.neutral for name, knob in task.knobs.items()} | {"wall_height": height})


def depth_to(shapes, x):
    ray = ode.GeomRay(None, 10)
    ray.set((x, 0.1, 5), (0, 0, -1))
    return min(hit.getContactGeomParams()[2] for shape in shapes for hit in ode.collide(ray, shape))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(pieces, min_size=1, max_size=8), st.floats(0.001, 1))
def test_the_grounds_height_is_where_a_ray_meets_odes_shapes(course, height):
    ground = ground_of(WallTask(course=course), height)
    shapes, places = scenery(ground), np.random.default_rng(0).uniform(-1, 3, 30).tolist()
    np.testing.assert_allclose(
        [ground.height_at(x) for x in places], [5 - depth_to(shapes, x) for x in places], atol=1e-5
    )


@pytest.mark.parametrize("name", OUTLINES)
def test_one_size_gives_the_height_or_the_depth_and_the_way_is_level_on_both_sides(name):
    heights = [ground_of(TASKS[name], 0.07).height_at(x) for x in np.linspace(0, 2, 401)]
    assert max(heights, key=abs) == pytest.approx(-0.07 if name == "trench" else 0.07)
    assert not any(heights[:110] + heights[-110:])
    assert not ground_of(TASKS[name], 0).blocks


@pytest.mark.parametrize("name", TASKS)
def test_contacts_are_where_odes_colliders_put_them(name):
    task, rng, count = TASKS[name], np.random.default_rng(0), 300
    first = task.replace(steps=1).replay(NETWORK, evolved_walkers()[0], Case.of(wall_height=0.08)).frames[:1]
    frames, ground = np.repeat(first, count), ground_of(task, 0.08)
    shins, x = frames["bodies"][:, 2], rng.uniform(ground.near - 0.05, ground.far + 0.05, count)
    shins["position"] = np.column_stack(
        [x, 0 * x, [ground.height_at(each) for each in x] + rng.uniform(0.02, 0.045, count)]
    )
    shins["orientation"] = Rotation.random(count, rng).as_quat(scalar_first=True)
    box, shapes, agree = ode.GeomBox(None, task.body.sizes[2]), scenery(ground), []
    for shin, points, bodies in zip(shins, *contact_points(task, frames), strict=True):
        box.setPosition(shin["position"].tolist())
        box.setQuaternion(shin["orientation"].tolist())
        theirs, ours = [c.getContactGeomParams()[0] for s in shapes for c in ode.collide(box, s)], points[bodies == 2]
        if len(theirs) or len(ours):
            agree.append(len(ours) == len(theirs) and all(abs(ours - point).sum(1).min() < 2e-4 for point in theirs))
    assert len(agree) > 150
    assert np.mean(agree) > 0.97


@pytest.mark.parametrize("name", [name for name in TASKS if name != "wall"])
def test_one_step_matches_ode_at_each_obstacle(name):
    walkers = evolved_walkers()[:4]
    errors = one_step_errors(TASKS[name].replace(steps=700), walkers, [0.02, 0.04, 0.06, 0.1])["at the obstacle"]
    assert len(errors) > 300
    assert np.median(errors) <= 0.005
    assert np.percentile(errors, 90) <= 0.05


@pytest.mark.parametrize("sensing", [False, True])
def test_an_episode_is_the_same_alone_and_among_other_obstacles_and_heights(sensing):
    task = WallTask(obstacle=["course", *OUTLINES], course=COURSE, walls=3, steps=450, ground_sensors=sensing)
    genome = np.zeros(NETWORK.genes(len(task.sensors), 12), np.float32)
    genome[: 16 * 12], genome[-144:] = np.split(evolved_walkers()[0], [16 * 12])
    genome[16 * 12 : -144] = 0.3
    together = task.evaluate(NETWORK, [genome], cases := task.graded_cases())
    assert len(set(together.fitness[0])) > 15
    for index, case in enumerate(cases):
        alone = task.replay(NETWORK, genome, case)
        assert (alone.fitness, alone.outcome) == (together.fitness[0, index], together.outcome[0, index])
        assert alone.extras == {name: values[0, index] for name, values in together.extras.items()}


def test_several_kinds_share_the_cases_from_the_lowest_to_the_tallest():
    task = WallTask(obstacle=["Stairs", "trench"], walls=2)
    kinds = task.knob("obstacle").choices
    starts = [{"obstacle": task.knob("obstacle").neutral} | case.at_start() for case in task.graded_cases()]
    assert [(kinds[int(start["obstacle"])], start["wall_height"]) for start in starts] == [
        *(("stairs", 0.05), ("trench", 0.05), ("stairs", 0.1), ("trench", 0.1))
    ]


@pytest.mark.parametrize("engine", ["fast", "ode"])
def test_an_obstacle_can_rise_in_mid_walk(ace, engine):
    task = ace.task.replace(obstacle="platform", engine=engine, steps=600)
    replay = task.replay(ace.network, ace.genome, Case().changed(Change(knob="wall_height", value=0.5, step=50)))
    assert 0.45 < replay.frames["bodies"]["position"][:, 0, 0].max() < 0.75


@pytest.mark.parametrize("engine", ["fast", "ode"])
@pytest.mark.parametrize("feet", [False, True])
def test_the_optional_sensors_read_the_feet_and_the_ground_ahead(engine, feet):
    task = WallTask(engine=engine, course=COURSE, steps=500, foot_sensors=feet, ground_sensors=True)
    genome = np.insert(evolved_walkers()[0], 16 * 12, np.zeros(12 * (len(task.sensors) - 16)))
    frames = task.replay(NETWORK, genome, Case.of(wall_height=0.02)).frames
    ground, head = ground_of(task, 0.02), frames["bodies"][:, 0]
    facing = Rotation.from_quat(head["orientation"], scalar_first=True).apply((1, 0, 0))
    ahead = head["position"][:, :1] + np.outer(facing[:, 0] / np.hypot(*facing.T[:2]), (0, *GROUND_AHEAD))
    heights = np.vectorize(ground.height_at, otypes=[float])(ahead)
    np.testing.assert_allclose(frames["sensors"][:, -3:], 10 * (heights[:, 1:] - heights[:, :1]), atol=1e-4)
    assert frames["sensors"][:, -3:].min() < -0.05 < 0.05 < frames["sensors"][:, -3:].max()
    if feet:
        _, bodies = contact_points(task, frames[:-1])
        touched = (bodies[..., None] == [2, 4, 6, 8]).any(axis=1)
        assert (frames["sensors"][1:, 16:20] == touched).mean() > 0.998
        assert 0.1 < touched.mean() < 0.9


@pytest.mark.parametrize("engine", ["fast", "ode"])
@pytest.mark.parametrize("steps", [300, 1000])
def test_measures_are_those_of_the_recorded_frames(ace, engine, steps):
    replay = ace.task.replace(engine=engine, steps=steps).replay(ace.network, ace.genome, Case.of(wall_height=0.03))
    frames, head = replay.frames, replay.frames["bodies"][:, 0]
    up = Rotation.from_quat(head["orientation"], scalar_first=True).apply((0, 0, 1))
    shares = frames["touching"][1:].mean(axis=0)
    expected = {
        "energy": abs(frames["torques"][:-1] * np.diff(frames["angles"], axis=0)).sum(),
        "final_x": head["position"][-1, 0],
        "final_y": head["position"][-1, 1],
        "distance": np.linalg.norm(head["position"][-1, :2] - (2, 0)),
        "arrival_time": 0.02 * replay.steps,
        "mean_height": head["position"][:, 2].mean(),
        "mean_tilt": np.arccos(up[:, 2].clip(max=1)).mean(),
        **{"contact_" + leg.replace(" ", "_"): share for leg, share in zip(LEGS, shares, strict=True)},
    }
    assert replay.extras == pytest.approx(expected, rel=1e-3)
    assert (replay.outcome == 0) == (steps == 1000)


@pytest.mark.parametrize("engine", ["fast", "ode"])
@pytest.mark.parametrize(
    ("outcome", "steps", "knobs"),
    [
        ("passed obstacle", 200, {"wall_height": 0.001, "wall_position": 0.25}),
        ("stopped at obstacle", 500, {"wall_height": 0.6, "wall_position": 0.7}),
        ("stuck on obstacle", 60, {"wall_height": 0.02, "wall_position": 0}),
        ("did not reach obstacle", 60, {"wall_height": 0.02}),
        ("missed target", 60, {}),
    ],
)
def test_outcomes_say_what_happened_where_the_paper_sees_no_difference(ace, engine, outcome, steps, knobs):
    task = ace.task.replace(engine=engine, steps=steps)
    verdicts = task.verdicts(task.evaluate(ace.network, [ace.genome], [Case.of(**knobs)]))
    assert (verdicts["outcome"].item(), verdicts["paper_class"].item()) == (outcome, "did not reach wall")


def test_a_robot_on_its_side_has_fallen_over(ace):
    task = ace.task.replace(steps=400)
    cases = [Case.of(wall_height=0.05).changed(Change(knob="shove_y", value=v, step=80)) for v in np.linspace(1, 6, 11)]
    replays = [task.replay(ace.network, ace.genome, case) for case in cases]
    fallen = [task.outcomes[replay.outcome].name == "fell over" for replay in replays]
    assert fallen == [replay.frames["sensors"][-1, 2] > 1.42 for replay in replays]
    assert any(fallen)
