"""What every task keeps to, on each of its engines."""

import threading

import numpy as np
import pytest

from benchmarks.wall_accuracy import evolved_walkers
from sim.cases import Case, Change, PreparedCases
from sim.episodes import Episodes
from sim.errors import UserError
from sim.networks.shapes import FeedForward, Rnn
from sim.task import Task
from sim.tasks.quadruped.task import WallTask
from sim.tasks.robot.task import RobotTask
from sim.workers import Workers

NETWORK = Rnn(layers=(6,), activation="tanh")
TASKS = [Task.members()[kind](engine=engine) for kind, engine in
         [("wall", "fast"), ("wall", "ode"), ("lander", "fast"), ("lander", "gymnasium")]]  # fmt: skip
TASKS += [
    RobotTask(steps=40),
    RobotTask(steps=40, engine="mujoco"),
    RobotTask(model="biped", body={"legs_collide": True}, obstacle="stairs", world_scale=0.3, max_tilt=180, steps=40),
]


@pytest.fixture(params=TASKS, ids=lambda task: f"{task.engine}-{task.label}")
def task(request):
    return request.param.replace(steps=60) if request.param.kind == "wall" else request.param


def genomes_for(task, count, network=NETWORK):
    genes = network.genes(len(task.sensors), len(task.actuators))
    size = 0.4 if task.kind == "robot" else 1  # its joints' speeds would saturate the network
    return np.random.default_rng(5).uniform(-size, size, (count, genes)).astype(np.float32)


def fly(task, *changes):
    return task.replay(NETWORK, genomes_for(task, 1)[0], task.test_cases()[3].changed(*changes))


def test_a_score_depends_on_no_lane_neighbour_or_worker_and_a_replay_repeats_it(task):
    genomes, cases = genomes_for(task, 7), task.test_cases()[:3]
    together = task.evaluate(NETWORK, genomes, cases)
    with Workers(3 if task.engine == "fast" else 2) as workers:
        backwards = task.evaluate(NETWORK, genomes[::-1], cases[::-1], workers)
        recorded = task.replay(NETWORK, genomes[2], cases[1], workers)
    alone = [[task.replay(NETWORK, genome, case).fitness for case in cases] for genome in genomes]
    assert together.fitness.tolist() == backwards.fitness[::-1, ::-1].tolist() == alone
    assert (recorded.fitness, recorded.steps) == (together.fitness[2, 1], together.steps[2, 1])
    assert len(np.unique(alone)) > 7


def test_episodes_that_share_their_approach_to_the_wall_score_as_they_do_alone():
    task, walkers = WallTask(), evolved_walkers()[:20]
    cases = [
        *task.graded_cases()[::24],
        Case.of(),
        Case.of(wall_height=0.05, gravity=1),
        Case.of(wall_height=0, gravity=1),
    ]
    for network, genomes in ((FeedForward(), walkers), (NETWORK, genomes_for(task, 20))):
        near = [case.changed(Change(knob="wall_position", value=1 if genomes is walkers else 0.3)) for case in cases]
        shared = task.evaluate(network, genomes, near)
        alone = [task.evaluate(network, genomes, [case]) for case in near]
        assert (shared.fitness == np.hstack([scores.fitness for scores in alone])).all()
        assert (shared.steps == np.hstack([scores.steps for scores in alone])).all()
        assert (shared.fitness[:, 0] != shared.fitness[:, 4]).any()


def test_a_change_leaves_the_steps_before_it_identical(task):
    plain = fly(task).frames
    for knob in task.knobs.values():
        if not knob.start_only:
            low, high = knob.usual or (knob.low, knob.high)
            changed = fly(task, Change(knob=knob.name, value=low if high == knob.neutral else high, step=20)).frames
            assert (changed[:20] == plain[:20]).all(), knob.name
            assert changed["knobs"][knob.name][20] != plain["knobs"][knob.name][20]


def test_neutral_changes_change_nothing(task):
    knobs = [knob for knob in task.knobs.values() if not knob.start_only]
    start = task.test_cases()[3].at_start()
    neutral = [
        Change(knob=knob.name, value=start.get(knob.name, knob.neutral), step=step) for knob in knobs for step in (0, 9)
    ]
    assert (fly(task, *neutral).frames == fly(task).frames).all()


def test_sensor_noise_has_the_size_asked_for_and_repeats(task):
    plain = fly(task).frames["sensors"]
    noisy = [fly(task, Change(knob="sensor_noise", value=0.3, step=step)).frames["sensors"][step] for step in range(25)]
    noise = np.array(noisy) - plain[:25]
    assert noise.std() == pytest.approx(0.3, rel=0.2)
    assert abs(noise.mean()) < 0.08
    assert (fly(task, Change(knob="sensor_noise", value=0.3)).frames["sensors"][0] == noisy[0]).all()


def test_a_dead_sensor_reads_zero_and_a_dead_neuron_gives_zero(task):
    replay = fly(task, Change(knob="dead_sensor", value=1, step=5), Change(knob="dead_neuron", value=4, step=8))
    assert ((replay.frames["sensors"][:20, 1] == 0) == (np.arange(20) >= 5)).all()
    assert ((replay.activity[:20, 4] == 0) == (np.arange(20) >= 8)).all()
    assert (replay.frames["outputs"][5] != fly(task).frames["outputs"][5]).any()


def test_wiping_memory_makes_the_network_act_as_on_its_first_step(task):
    replay = fly(task, Change(knob="wipe_memory", value=1, step=10))
    weights = NETWORK.split(genomes_for(task, 1)[0], len(task.sensors), len(task.actuators))[0][:, 0]
    fresh = np.tanh(replay.frames["sensors"] @ weights[: len(task.sensors)] + weights[-2:].sum(axis=0))
    assert list(np.flatnonzero(abs(replay.activity - fresh).max(axis=1)[:20] < 1e-4)) == [0, 10]


def test_an_overflowing_network_is_counted_as_diverged_and_harms_no_neighbour(task):
    network = Rnn(layers=(6,), activation="relu")
    genomes, cases = genomes_for(task, 3, network) * 0.3, task.test_cases()[:2]
    healthy = task.evaluate(network, genomes, cases)
    genomes[1] = 1000
    scores = task.evaluate(network, genomes, cases)
    assert [task.outcomes[index].name for index in scores.outcome[1]] == ["diverged"] * 2
    assert np.isfinite(scores.fitness).all()
    assert scores.fitness[1].max() < healthy.fitness.min()
    assert (scores.fitness[::2] == healthy.fitness[::2]).all()


def test_dropped_work_raises_and_leaves_no_thread(task):
    class Dropped(Exception):
        pass

    def drop(share):
        assert 0 <= share < 1
        raise Dropped

    before = set(threading.enumerate())
    with pytest.raises(Dropped), Workers(2, drop) as workers:
        task.evaluate(
            NETWORK, genomes_for(task, 20_000 if task.engine == "fast" else 100), task.test_cases()[:50], workers
        )
    for thread in set(threading.enumerate()) - before:
        thread.join(5)
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (Change(knob="wal_height", value=0), 'Did you mean "wall_height"'),
        (Change(knob="wall_height", value=50), "wall_height is 50, but must be from 0 to 1 m"),
        (Change(knob="dead_sensor", value=1.5), "whole number"),
    ],
)
def test_a_bad_change_is_refused_with_its_cause(change, message):
    with pytest.raises(UserError, match=message):
        fly(WallTask(), change)


@pytest.mark.parametrize("cores", [1, 3])
def test_followers_do_not_wait_for_a_leader_that_diverged_before_the_wall(cores):
    task, network = WallTask(steps=60), Rnn(layers=(6,), activation="relu")
    genomes, cases = genomes_for(task, 9, network) * 0.3, task.graded_cases()[::20]
    genomes[::4] = 1000
    with Workers(cores) as workers:
        shared = task.evaluate(network, genomes, cases, workers)
    alone = np.hstack([task.evaluate(network, genomes, [case]).fitness for case in cases])
    assert (shared.outcome[::4] == len(task.outcomes) - 1).all()
    assert (shared.fitness == alone).all()


def test_prepared_cases_are_laid_out_once_for_each_task_and_score_as_plain_cases_do(task):
    genomes, cases, other = genomes_for(task, 2), task.test_cases()[:3], task.replace(gravity=2.0)
    course = PreparedCases(cases)
    task.open_engine().lay_out(course)
    layout = course.layouts[task]
    fitness = [each.evaluate(NETWORK, genomes, course).fitness.tolist() for each in (task, other, task)]
    assert fitness == [each.evaluate(NETWORK, genomes, cases).fitness.tolist() for each in (task, other, task)]
    assert fitness[0] != fitness[1]
    assert course.layouts[task] is layout


@pytest.mark.parametrize(("cores", "expected"), [(1, []), (2, ["done"])])
def test_prefetches_run_only_beside_another_core_and_one_that_fails_harms_nothing(cores, expected):
    task, done = WallTask(steps=5), []
    with Workers(cores) as workers:
        prefetch = [lambda: 1 / 0, lambda: done.append("done")]
        scores = task.open_engine().score(
            Episodes.grid(NETWORK, genomes_for(task, 2), task.test_cases()[:2]), workers, prefetch
        )
        assert done == expected
    assert (scores.steps == 5).all()
