"""The fast engine, judged by PyODE and by the authors' simulator."""

import numpy as np
import ode
import pytest
from numba import njit
from scipy.spatial.transform import Rotation

from benchmarks.wall_accuracy import DATA, authors_scores, evolved_walkers, one_step_errors
from sim.cases import Case
from sim.controllers.files import read_controllers
from sim.lanes import Vec3, allocate, opener
from sim.networks.shapes import FeedForward
from sim.tasks.quadruped.body import Body
from sim.tasks.quadruped.fast.dynamics import gyroscopic_momentum
from sim.tasks.quadruped.footfalls import contact_points
from sim.tasks.quadruped.state import Inertia
from sim.tasks.quadruped.task import WallTask
from sim.workers import Workers

NETWORK = FeedForward()


@pytest.fixture(scope="module")
def authors():
    return read_controllers(DATA / "authors-2022-population.txt")


def test_one_step_matches_ode_on_the_ground_and_at_the_wall():
    walkers = evolved_walkers()[::2]
    for errors in one_step_errors(WallTask(), walkers, np.linspace(0.004, 0.1, len(walkers)).tolist()).values():
        assert len(errors) > 2000
        assert np.median(errors) <= 0.005
        assert np.percentile(errors, 90) <= 0.03


@pytest.mark.parametrize(
    "task",
    [
        WallTask(body=Body(variant="authors-2022")),
        WallTask(body=Body(cap_negative_torque=False)),
        WallTask(body=Body(head_size=0.15, head_mass=1, segment_length=0.1, segment_width=0.04, knee_travel=1)),
        WallTask(gravity=0.8, friction=0.5, erp=0.4, cfm=1e-5),
    ],
    ids=["authors", "uncapped", "resized", "other world"],
)
def test_other_bodies_and_worlds_follow_ode_too(task):
    errors = one_step_errors(task.replace(steps=300), evolved_walkers()[:3], [0.02] * 3)["on the ground"]
    assert np.median(errors) <= 0.005


def test_a_spinning_segment_precesses_as_in_ode():
    body, mass = ode.Body(world := ode.World()), ode.Mass()
    mass.setBoxTotal(0.5, 0.075, 0.05, 0.05)
    body.setMass(mass)
    body.setAngularVel((3, 4, 5))
    world.step(0.02)
    inertia, open_inertia = np.diag(mass.I), opener(Inertia)

    @njit
    def momentum(memory):
        after = gyroscopic_momentum(open_inertia(memory), Vec3(1, 0, 0), Vec3(3, 4, 5))
        return after.x[0], after.y[0], after.z[0]

    memory = allocate(3)
    memory.T[:] = mass.mass, inertia[1], inertia[0] - inertia[1]
    np.testing.assert_allclose(momentum(memory) / inertia, body.getAngularVel(), rtol=1e-5)


def test_contacts_are_where_odes_colliders_put_them():
    task, rng, count = WallTask(), np.random.default_rng(0), 400
    frames = np.repeat(task.replay(NETWORK, evolved_walkers()[0], Case.of(wall_height=0.06)).frames[:1], count)
    shins = frames["bodies"][:, 2]
    shins["position"] = rng.uniform([0.92, -0.2, 0.03], [1.08, 0.2, 0.11], (count, 3))
    shins["orientation"] = Rotation.random(count, rng).as_quat(scalar_first=True)
    box, wall = ode.GeomBox(None, task.body.sizes[2]), ode.GeomBox(None, (0.05, 5, 0.06))
    ground = ode.GeomPlane(None, (0, 0, 1), 0)
    wall.setPosition((1, 0, 0.03))
    agree = []
    for shin, points, bodies in zip(shins, *contact_points(task, frames), strict=True):
        box.setPosition(shin["position"].tolist())
        box.setQuaternion(shin["orientation"].tolist())
        theirs = [each.getContactGeomParams()[0] for other in (ground, wall) for each in ode.collide(box, other)]
        ours = points[bodies == 2]
        if len(theirs) or len(ours):
            agree.append(len(ours) == len(theirs) and all(abs(ours - point).sum(1).min() < 1e-4 for point in theirs))
    assert len(agree) > 150
    assert np.mean(agree) > 0.97  # the rest rest on a face of the box that is within a hair of parallel to the wall


@pytest.mark.parametrize("engine", ["fast", "ode"])
def test_the_first_steps_match_the_authors_simulator(authors, engine):
    task, published = authors[0].task.replace(engine=engine, steps=25), authors_scores()[:, 0]
    heads = np.array([task.replay(NETWORK, each.genome, Case()).frames["bodies"]["position"][:, 0] for each in authors])
    for step in (10, 25):
        misses = abs(heads[:, step] - np.column_stack([published[f"{axis}{step}"] for axis in "xyz"]))
        assert np.median(misses) < 0.0005
        assert misses.max() < 0.0025


def test_the_authors_population_scores_as_it_did_on_their_simulator(authors):
    published = authors_scores()
    walls = [Case.of(wall_height=wall) for wall in published["wall_m"][0]]
    scores = authors[0].task.evaluate(NETWORK, [each.genome for each in authors], walls)
    assert scores.fitness.mean() == pytest.approx(published["fitness"].mean(), abs=0.04)
    assert np.mean(scores.outcome == 0) == pytest.approx(np.mean(published["fitness"] == 0), abs=0.04)


def test_walkers_evolved_on_the_fast_engine_do_as_well_on_ode():
    task, walkers = WallTask(), evolved_walkers()[::3]
    with Workers() as workers:
        on_ode = task.replace(engine="ode").evaluate(NETWORK, walkers, task.test_cases()[4::10], workers).fitness
    on_fast = task.evaluate(NETWORK, walkers, task.test_cases()[4::10]).fitness
    difference = on_fast - on_ode
    assert abs(difference.mean()) < 0.03 + 2 * difference.std() / np.sqrt(difference.size)
