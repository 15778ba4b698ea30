import json
import subprocess
import sys
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

from benchmarks.lander_accuracy import DEMO_PILOT
from evolution import api
from examples import fly_exported_pilot
from sim.cases import Case
from sim.controllers.controller import Controller
from sim.controllers.files import controller_to_json, read_controllers
from sim.networks.graph import Graph, GraphActivation
from sim.networks.shapes import FeedForward, GraphNetwork, Linear, Lstm, Network, Rnn
from sim.tasks.lander.task import LanderTask

DATA = Path(__file__).parents[1] / "data"
NETWORKS = [
    Lstm(),
    Rnn(activation="tanh"),
    FeedForward(layers=(5, 7), activation="relu"),
    Linear(),
    GraphNetwork(activation="tanh"),
]


@pytest.mark.parametrize("network", NETWORKS, ids=lambda network: network.kind)
def test_every_kind_of_network_acts_as_it_does_in_evoyard(network):
    task, rng = LanderTask(), np.random.default_rng(5)
    if isinstance(network, GraphNetwork):
        links = [(int(rng.integers(12)), int(rng.integers(6, 11)), rng.normal(0, 0.1)) for _ in range(30)]
        genome = Graph(inputs=6, activation="tanh", biases=rng.normal(0, 0.1, 6).tolist(), links=links)
    else:
        genome = rng.uniform(-0.5, 0.5, network.genes(6, 4)).astype(np.float32)
    pilot = fly_exported_pilot.new_pilot(json.loads(controller_to_json(Controller("", task, network, genome))))
    frames = task.replay(network, genome, Case.of(0, sensor_noise=3)).frames[:-1]
    assert len(set(frames["action"])) > 1
    assert [pilot(sensors) for sensors in frames["sensors"]] == frames["action"].tolist()


def test_the_script_lands_a_pilot_without_evoyard(tmp_path):
    blocked = "import sys, runpy; sys.modules.update(sim=None, evolution=None, numba=None); sys.argv.pop(0)"
    command = [sys.executable, "-c", f"{blocked}; runpy.run_path(sys.argv[0], run_name='__main__')"]
    arguments = [fly_exported_pilot.__file__, DEMO_PILOT, "3"]
    printed = subprocess.run([*command, *arguments], capture_output=True, text=True, check=True, cwd=tmp_path).stdout
    rewards = np.loadtxt(printed.splitlines(), delimiter=",", skiprows=1)[:, 1]
    pilot = read_controllers(DEMO_PILOT)[0]
    task = pilot.task.stock().replace(engine="gymnasium")
    expected = task.evaluate(pilot.network, [pilot.genome], [Case(seed=seed) for seed in range(3)]).fitness[0]
    np.testing.assert_allclose(rewards, expected, atol=0.01)
    assert rewards.min() > 200


def flown_by_the_script(file, seeds):
    content = json.loads(file.read_text())
    environment = fly_exported_pilot.new_environment(fly_exported_pilot.part(content["task"]))
    return [fly_exported_pilot.fly(environment, fly_exported_pilot.new_pilot(content, seed), seed)[0] for seed in seeds]


@pytest.mark.parametrize("engine", ["fast", "gymnasium"])
def test_saturated_outputs_are_ranked_as_in_neat_python(engine):
    [here] = api.evaluate(DATA / "saturated.json", seeds=[0], engine=engine, workers=1)["fitness"]
    assert [here, *flown_by_the_script(DATA / "saturated.json", [0])] == pytest.approx([-393.82] * 2, abs=0.05)


def test_a_file_may_leave_its_defaults_out():
    here = api.evaluate(DATA / "defaults-left-out.json", seeds=[0], engine="gymnasium", workers=1)["fitness"]
    assert flown_by_the_script(DATA / "defaults-left-out.json", [0]) == pytest.approx(here, abs=0.01)


def test_the_scripts_defaults_are_evoyards():
    for kind, defaults in fly_exported_pilot.NETWORK_DEFAULTS.items():
        own = Network.model_validate(kind).model_dump(mode="json")
        assert {name: own.get(name, []) for name in defaults} == defaults


@pytest.mark.parametrize("activation", get_args(GraphActivation))
@pytest.mark.parametrize("choice", ["largest", "sampled"])
def test_feed_forward_graphs_and_sampled_actions_act_as_they_do_in_evoyard(activation, choice):
    task, rng = LanderTask(action_choice=choice, steps=40), np.random.default_rng(1)
    links = [
        (source, target, rng.normal(0, 0.3))
        for target in range(6, 12)
        for source in (*range(6), *range(target + 1, 12))
    ]
    genome = Graph(inputs=6, activation=activation, biases=rng.normal(0, 0.3, 6).tolist(), links=links)
    controller = Controller("", task, GraphNetwork(activation=activation, recurrent=False), genome)
    pilot = fly_exported_pilot.new_pilot(json.loads(controller_to_json(controller)), seed=4)
    frames = api.replay(controller, Case.of(4, sensor_noise=0.5)).frames[:-1]
    assert [pilot(sensors) for sensors in frames["sensors"]] == frames["action"].tolist()


def test_a_graph_has_one_activation_wherever_it_is_given(tmp_path):
    def load(network, graph):
        content = json.loads((DATA / "activation-conflict.json").read_text())
        content |= {"network": {"kind": "graph"} | network, "graph": content["graph"] | graph}
        (tmp_path / "pilot.json").write_text(json.dumps(content))
        return api.load_controllers(tmp_path / "pilot.json")[0], fly_exported_pilot.new_pilot(content)

    for places in (({"activation": "tanh"}, {}), ({}, {"activation": "tanh"})):
        controller, pilot = load(*places)
        frame = api.replay(controller).frames[0]
        assert frame["action"] == pilot(frame["sensors"]) == 2  # with ReLU all four would tie at 0
    with pytest.raises(api.UserError, match="Make them the same, or leave one out"):
        load({"activation": "tanh"}, {"activation": "relu"})
