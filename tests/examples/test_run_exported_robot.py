import json
import subprocess
import sys

import numpy as np
import pytest

from examples import run_exported_robot as example
from sim.cases import Case
from sim.controllers.controller import Controller
from sim.controllers.files import controller_to_json
from sim.networks.graph import Graph
from sim.networks.shapes import FeedForward, GraphNetwork, Linear, Lstm
from sim.tasks.robot.standard import STANDARD
from sim.tasks.robot.task import RobotTask


def saved(task, network):
    inputs, outputs, rng = len(task.sensors), len(task.actuators), np.random.default_rng(0)
    if isinstance(network, GraphNetwork):
        links = tuple((i, inputs + i % outputs, 0.3) for i in range(inputs))
        genome = Graph(inputs=inputs, biases=(0.1,) * outputs, links=links, activation="tanh")
    else:
        genome = rng.normal(0, 0.2, network.genes(inputs, outputs)).astype(np.float32)
    return genome, controller_to_json(Controller("x", task, network, genome))


@pytest.mark.parametrize(
    ("model", "network"),
    list(zip(STANDARD, [Linear(), FeedForward(), Lstm(), GraphNetwork(activation="tanh"), Linear()], strict=True)),
)
def test_its_policy_gives_evoyards_controls(model, network):
    task = RobotTask(model=model, steps=10)
    genome, text = saved(task, network)
    frames, file = task.replay(network, genome, Case(seed=0)).frames, json.loads(text)
    policy = example.new_policy(file, example.new_environment(file))
    np.testing.assert_allclose([policy(sensors) for sensors in frames["sensors"]], frames["controls"], atol=1e-4)


def test_the_script_scores_as_evoyard_does_without_it(tmp_path):
    task = RobotTask(model="hopper", engine="mujoco")
    genome, text = saved(task, Linear())
    (tmp_path / "hopper.json").write_text(text)
    command = [sys.executable, "-E", example.__file__, "hopper.json", "3"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path).stdout
    scores = task.evaluate(Linear(), [genome], [Case(seed=seed) for seed in range(3)])
    table = np.loadtxt(printed.splitlines(), delimiter=",", skiprows=1)
    np.testing.assert_allclose(table[:, 1:].T, [scores.fitness[0], scores.steps[0]], atol=0.01)


@pytest.mark.parametrize("settings", [{"model": "hexapod"}, {"foot_sensors": True}, {"model": "ant", "goal": "target"}])
def test_it_refuses_a_controller_that_gymnasium_cannot_run(settings):
    with pytest.raises(ValueError, match="Gymnasium"):
        example.new_environment(json.loads(saved(RobotTask(**settings), Linear())[1]))
