import json
import subprocess
import sys

import numpy as np
import pytest

from benchmarks.lander_accuracy import DEMO_PILOT
from examples import fly_exported_pilot
from sim.cases import Case
from sim.controllers.controller import Controller
from sim.controllers.files import controller_to_json, read_controllers
from sim.networks.graph import Graph
from sim.networks.shapes import FeedForward, GraphNetwork, Linear, Lstm, Rnn
from sim.tasks.lander.task import LanderTask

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
