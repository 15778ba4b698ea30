"""Whole lander runs beside Gymnasium with the same network in Python. `python -m benchmarks.lander_speed [--all]`"""

import json
import sys
from collections.abc import Callable
from time import process_time
from typing import Any

import gymnasium
import numpy as np
from neat.nn import RecurrentNetwork
from threadpoolctl import threadpool_limits

from benchmarks.whole_runs import print_scaling, print_timings, time_run
from evolution.runs.driver import drive
from evolution.runs.run import Run
from evolution.runs.treatment import Treatment
from examples.fly_exported_pilot import fly, new_pilot
from sim.controllers.controller import Controller
from sim.controllers.files import controller_to_json
from sim.lanes.numbers import VECTOR_BITS
from sim.networks.graph import Graph

Pilot = Callable[[np.ndarray], int]
PEER_GENERATIONS = 20  # the peer flies a population this old
ES: dict[str, Any] = {"task": "lander", "algorithm": "es"}

# Each with its generations, which keep it to a few seconds.
MAIN: dict[str, tuple[dict[str, Any], int]] = {
    "ES + LSTM": (ES, 200),
    "NEAT": (ES | {"algorithm": "neat"}, 200),
    "SSGA + LSTM": (ES | {"algorithm": "ssga"}, 50),
}
OTHERS: dict[str, tuple[dict[str, Any], int]] = {
    "ES + RNN": (ES | {"network": "rnn"}, 200),
    "ES + LSTM, population 7": (ES | {"algorithm": {"population": 7}}, 300),
    "ES + LSTM, population 13": (ES | {"algorithm": {"population": 13}}, 200),
    "ES + LSTM, population 300": (ES | {"algorithm": {"population": 300}}, 15),
}


def neat_python_pilot(graph: Graph) -> Pilot:
    links: dict[int, list[tuple[int, float]]] = {}
    for source, target, weight in graph.links:
        links.setdefault(target, []).append((source, weight))
    nodes = [(i, lambda z: max(z, 0.0), sum, graph.biases[i - graph.inputs], 1.0, into) for i, into in links.items()]
    network = RecurrentNetwork(range(graph.inputs), range(graph.inputs, graph.inputs + 4), nodes)

    def pilot(observation: np.ndarray) -> int:
        outputs = network.activate(observation[: graph.inputs].tolist())
        return outputs.index(max(outputs))

    return pilot


def time_peer(settings: dict[str, Any]) -> float:
    """CPU seconds for a step of stock Gymnasium and a NumPy or neat-python network, resets included."""
    treatment = Treatment(**settings)
    run = Run.begin(treatment, 1, 1)
    for _ in range(PEER_GENERATIONS):
        drive([run.step()], None)
    pilots = [
        neat_python_pilot(genome)
        if isinstance(genome, Graph)
        else new_pilot(json.loads(controller_to_json(Controller("", treatment.task, treatment.network, genome))))
        for genome in list(run.genomes())[:30] * 4
    ]
    env = gymnasium.make("LunarLander-v3")
    with threadpool_limits(1), np.errstate(all="ignore"):  # a ReLU loop may overflow
        start = process_time()
        steps = sum(fly(env, pilot, seed)[1] for seed, pilot in enumerate(pilots))
        return (process_time() - start) / steps


def main() -> None:
    print(f"Fast engine: {VECTOR_BITS}-bit vectors")
    rows = {}
    for name, (settings, generations) in (MAIN | OTHERS if "--all" in sys.argv else MAIN).items():
        peer = time_peer(settings)
        print(f"The peer of {name}: {peer * 1e6:.1f} µs a step")
        rows[name] = time_run(settings, generations), peer
    print_timings(rows)
    print_scaling(*MAIN["ES + LSTM"])


if __name__ == "__main__":
    main()
