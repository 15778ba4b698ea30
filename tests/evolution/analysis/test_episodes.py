from dataclasses import replace

import numpy as np
import pytest

from evolution.analysis.robustness import robustness, sweep_of
from evolution.analysis.scoring import paired_starts
from evolution.analysis.wiring import node_values, wiring
from evolution.papers.lander.flights import Behaviour, behaviour, flight
from sim.cases import Case, Change
from sim.controllers.controller import Controller
from sim.controllers.files import read_controllers
from sim.networks.graph import Graph
from sim.networks.shapes import FeedForward, GraphNetwork, Linear, Lstm, Rnn
from sim.tasks.lander.heuristic import heuristic
from sim.tasks.lander.task import LanderTask
from sim.workers import Workers, in_turn
from tests.evolution.tiny import ROOT

WALKER = read_controllers(ROOT / "tests/data/walker.json")[0]
PILOT = heuristic()


@pytest.fixture
def workers():
    with Workers(1) as cores:
        yield cores


def replay(controller, case):
    return controller.task.replay(controller.network, controller.genome, case)


def drawn_at_random(network):
    genome = np.random.default_rng(0).uniform(-0.5, 0.5, network.genes(6, 4)).astype(np.float32)
    return Controller("random", LanderTask(steps=30), network, genome)


def weighted_sums(controller, gate=0):
    """What the drawn links feed each node with at step 10, and the values that the engine really had."""
    links, played = wiring(controller), replay(controller, Case(seed=1))
    before, now = node_values(controller, played)[9:11]
    onward = links.columns[links.sources] < links.columns[links.targets]
    if isinstance(controller.genome, Graph):
        onward = links.sources < len(links.sensors)
    sent = np.where(onward, now[links.sources], before[links.sources]) * links.weights[:, gate]
    return np.bincount(links.targets, sent, len(now)), now, played


@pytest.mark.parametrize("network", [Linear(bias=False), FeedForward(layers=(5, 3), activation="identity")])
def test_the_drawn_links_reproduce_a_networks_values(network):
    sums, values, _ = weighted_sums(drawn_at_random(network))
    assert sums[6:] == pytest.approx(values[6:], abs=1e-5)


def without_biases(controller):
    for block in controller.network.split(controller.genome, 6, 4)[:-1]:
        block[-2:] = 0
    return controller


def test_the_drawn_links_include_an_rnns_own():
    sums, values, _ = weighted_sums(without_biases(drawn_at_random(Rnn(layers=(5, 3), activation="identity"))))
    assert sums[6:] == pytest.approx(values[6:], abs=1e-5)


def test_each_lstm_gate_has_its_own_links():
    sums, _, played = weighted_sums(without_biases(drawn_at_random(Lstm(layers=(5,), activation="identity"))), gate=1)
    assert 1 / (1 + np.exp(-sums[6:11])) == pytest.approx(played.activity[10, 5:10], abs=1e-4)  # the forget gate


def test_a_graph_is_drawn_in_order_of_depth():
    links = ((1, 11, 0.5), (11, 10, -1.0), (10, 8, 2.0), (10, 10, 0.3), (8, 12, 1.0), (0, 6, 1.0))
    graph = Graph(inputs=6, activation="identity", biases=(0,) * 7, links=links)
    controller = Controller("graph", LanderTask(steps=30), GraphNetwork(activation="identity"), graph)
    sums, values, _ = weighted_sums(controller)
    assert sums[6:] == pytest.approx(values[6:], abs=1e-5)
    assert wiring(controller).columns.tolist() == [0] * 6 + [2, 1, 1] + [3] * 4


def test_every_point_of_a_curve_is_the_episode_that_it_stands_for(workers):
    case = Case.of(3, wind=5.0).changed(Change(knob="thruster_main", value=0.1, step=60))
    trial = replace(sweep_of(PILOT, case, "thruster_main", step=20, starts=2), values=(0.2, 1.0))
    [curve] = robustness(PILOT.task, {"pilot": [PILOT]}, trial, workers)
    for row, power in enumerate(trial.values):
        for column, seed in enumerate((3, PILOT.task.test_cases()[0].seed)):
            played = replay(PILOT, Case.of(seed, wind=5.0).changed(Change(knob="thruster_main", value=power, step=20)))
            assert (curve.fitness[0, row, column], curve.outcome[0, row, column]) == (played.fitness, played.outcome)
    assert curve.success.tolist() == [0, 1]


def test_controllers_trained_on_other_fitnesses_are_marked_alike(workers):
    other = replace(PILOT, task=LanderTask(leg_inputs=True))
    trial = replace(sweep_of(PILOT, Case(seed=0), "wind", starts=3), values=(0.0,))
    first, second = robustness(PILOT.task, {"reward": [PILOT], "behavioural": [other]}, trial, workers)
    assert first.fitness.tolist() == second.fitness.tolist()


@pytest.mark.parametrize("controller", [WALKER, PILOT], ids=["wall", "lander"])
def test_every_knob_gives_a_trial_that_the_task_accepts(controller):
    task = controller.task
    for name, knob in task.knobs.items():
        trial = sweep_of(controller, task.showcase(), name, step=50)
        assert knob.choices or len(trial.values) == 100
        for case in replace(trial, values=(trial.values[0], trial.values[-1])).cases(task):
            task.check(case)
    assert sweep_of(WALKER, Case(), "dead_neuron").values == tuple(range(-1, 12))


def test_starts_are_all_different_however_few_test_cases_there_are():
    starts = paired_starts(WALKER.task.replace(walls=2), Case.of(wall_height=0.03), 6)
    assert len({start.seed for start in starts}) == 6
    assert {start.at_start()["wall_height"] for start in starts} == {0.03}


def test_progress_is_shared_between_parts():
    seen = []
    for _, half in in_turn("ab", Workers(1, seen.append)):
        for _, quarter in in_turn("cd", half):
            quarter.watch(1.0)
    assert seen == [0, 0, 0.25, 0.25, 0.5, 0.5, 0.5, 0.75, 0.75, 1]


def test_a_falling_lander_accelerates_at_gravity():
    fall = flight(PILOT.task, replay(PILOT, Case.of(0, manual=0, gravity=7.0)))
    assert fall.acceleration[25] == pytest.approx((0, -7), abs=0.05)
    assert Behaviour([fall]).action_shares.tolist() == [1, 0, 0, 0]


def test_shares_and_recoveries_count_steps_and_climbs(workers):
    [flown] = behaviour(PILOT, [Case(seed=0)], workers).flights
    made_up = replace(flown, states=np.array([0, 1, 0, 3, 2, 3, 1, 2, 2]), actions=np.array([2, 2, 1, 3, 0]))
    counted = Behaviour([made_up, made_up])
    assert counted.recoveries.tolist() == [0, 1, 2, 2]
    assert (8 * counted.state_shares).tolist() == [1, 2, 3, 2]
    assert (4 * counted.action_shares).tolist() == [0, 1, 2, 1]
