"""Fly an exported pilot in stock Gymnasium, with NumPy alone: python fly_exported_pilot.py PILOT.json [EPISODES]"""

import argparse
import json
import math
from collections.abc import Callable, Iterator
from graphlib import TopologicalSorter
from itertools import count
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

Step = Callable[[np.ndarray], np.ndarray]  # from inputs to outputs; it remembers whatever the network does


def sigmoid(x: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * x)


ACTIVATIONS: dict[str, Step] = {
    "tanh": np.tanh,
    "sigmoid": sigmoid,
    "relu": lambda x: np.maximum(x, 0),
    "identity": lambda x: x,
}


# A graph's are neat-python's.
NODE_ACTIVATIONS: dict[str, Callable[[float], float]] = {
    "tanh": lambda z: math.tanh(2.5 * z),
    "sigmoid": lambda z: 1 / (1 + math.exp(-within(5 * z, 60))),
    "relu": lambda z: max(z, 0),
    "identity": lambda z: z,
    "clamped": lambda z: within(z, 1),
    "sin": lambda z: math.sin(within(5 * z, 60)),
    "gauss": lambda z: math.exp(-5 * within(z, 3.4) ** 2),
    "elu": lambda z: z if z > 0 else math.expm1(z),
    "lelu": lambda z: z if z > 0 else 0.005 * z,
    "selu": lambda z: 1.0507009873554805 * (z if z > 0 else 1.6732632423543772 * math.expm1(z)),
    "softplus": lambda z: 0.2 * math.log1p(math.exp(within(5 * z, 60))),
    "inv": lambda z: 1 / z if z else 0,
    "log": lambda z: math.log(max(z, 1e-7)),
    "exp": lambda z: math.exp(within(z, 60)),
    "abs": abs,
    "hat": lambda z: max(1 - abs(z), 0),
    "square": lambda z: z * z,
    "cube": lambda z: z * z * z,
}
TANH_TERMS = (1, 990, 135135, 4729725, 34459425), (45, 13860, 945945, 16216200, 34459425)
SINGLE_PRECISION: dict[str, Callable[[float], float]] = {  # Evoyard's own, which saturate sooner
    "tanh": lambda z: single_tanh(2.5 * z),
    "sigmoid": lambda z: float(np.float32(0.5 + 0.5 * single_tanh(2.5 * z))),
}
NETWORK_DEFAULTS: dict[str, dict[str, Any]] = {  # for what a file leaves out
    "feedforward": {"layers": [12], "activation": "tanh", "bias": False},
    "linear": {"layers": [], "bias": True},
    "rnn": {"layers": [20, 25], "activation": "tanh"},
    "lstm": {"layers": [20, 25], "activation": "relu"},
    "graph": {"recurrent": True, "precision": "double"},
}


def within(z: float, limit: float) -> float:
    return min(max(z, -limit), limit)


def single_tanh(z: float) -> float:
    x = within(z, 6.297)
    above, below = (np.polyval(terms, x * x) for terms in TANH_TERMS)
    return float(np.float32(x * above / below))


def part(value: str | dict[str, Any]) -> dict[str, Any]:
    """A task or a network, which may be just its kind's name. Choices may be in any letter case."""
    table = {"kind": value} if isinstance(value, str) else value
    return {key: item.strip().lower() if isinstance(item, str) else item for key, item in table.items()}


def layer(kind: str, block: np.ndarray, inputs: int, units: int, activation: Step) -> Step:
    """A block's rows are the weights of the inputs, then of the layer's last output if it is recurrent, then biases."""
    sources = inputs + units * (kind in ("rnn", "lstm"))
    weights, bias = block[:sources], block[sources:].sum(axis=0)
    last, cell = np.zeros((2, units), np.float32)

    def lstm(x: np.ndarray) -> np.ndarray:
        gates = (np.concatenate((x, last)) @ weights + bias).reshape(4, units)
        admit, keep, _, release = sigmoid(gates)
        cell[:] = keep * cell + admit * np.tanh(gates[2])
        last[:] = release * np.tanh(cell)
        return activation(last)

    def rnn(x: np.ndarray) -> np.ndarray:
        last[:] = activation(np.concatenate((x, last)) @ weights + bias)
        return last

    return {"lstm": lstm, "rnn": rnn}.get(kind, lambda x: activation(x @ weights + bias))


def layered(network: dict[str, Any], weights: list[float], inputs: int, outputs: int = 4) -> list[Step]:
    kind, genes, steps = network["kind"], np.array(weights, np.float32), []
    recurrent, bias = kind in ("rnn", "lstm"), int(network.get("bias", False))
    for units in network["layers"]:
        rows, columns = inputs + (units + 2 if recurrent else bias), units * (4 if kind == "lstm" else 1)
        block, genes = genes[: rows * columns].reshape(rows, columns), genes[rows * columns :]
        steps.append(layer(kind, block, inputs, units, ACTIVATIONS[network["activation"]]))
        inputs = units
    return [*steps, layer("linear", genes.reshape(inputs + bias, outputs), inputs, outputs, ACTIVATIONS["identity"])]


def graph(network: dict[str, Any], table: dict[str, Any], outputs: int = 4) -> Step:
    """The first nodes are the outputs. Recurrent ones update at once, and one with no link in stays 0."""
    inputs, biases = table["inputs"], table["biases"]
    names = table.get("activations") or [(table | network).get("activation", "relu")] * len(biases)
    links: dict[int, list[tuple[int, float]]] = {inputs + node: [] for node in range(len(biases))}
    for source, target, weight in table["links"]:
        links[target].append((source, weight))
    order = [node for node in links if links[node]]
    if not network["recurrent"]:
        feeders = {node: [source for source, _ in own] for node, own in links.items()}
        order = [node for node in TopologicalSorter(feeders).static_order() if node in links]
    values = [0.0] * (inputs + len(biases))
    activations = NODE_ACTIVATIONS | (SINGLE_PRECISION if network["precision"] == "single" else {})

    def step(x: np.ndarray) -> np.ndarray:
        values[:inputs] = x.tolist()
        seen = values.copy() if network["recurrent"] else values
        for node in order:
            total = biases[node - inputs] + sum(seen[source] * weight for source, weight in links[node])
            values[node] = activations[names[node - inputs]](total)
        return np.array(values[inputs : inputs + outputs])

    return step


def new_pilot(file: dict[str, Any], seed: int = 0) -> Callable[[np.ndarray], int]:
    """A function from observation to action, with empty memory: make one for each episode."""
    task, network = part(file["task"]), part(file["network"])
    network, inputs = NETWORK_DEFAULTS[network["kind"]] | network, 8 if task.get("leg_inputs") else 6
    steps = [graph(network, part(file["graph"]))] if file.get("graph") else layered(network, file["weights"], inputs)
    luck = gumbel_noise(seed) if task.get("action_choice") == "sampled" else None

    def pilot(observation: np.ndarray) -> int:
        x = observation[:inputs]
        for step in steps:
            x = step(x)
        return int((x + next(luck) if luck else x).argmax())

    return pilot


def gumbel_noise(seed: int) -> Iterator[Any]:
    """For each step, what makes the largest output a draw from the softmax. It is Evoyard's own stream."""

    def scramble(bits: int) -> int:  # SplitMix64
        bits = (bits + 1) * 0x9E3779B97F4A7C15 % 2**64
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            bits = (bits ^ bits >> shift) * factor % 2**64
        return bits ^ bits >> 31

    for first in count(scramble(scramble(seed)), 4):
        yield -np.log(-np.log([((scramble(first + i) >> 12) + 0.5) / 2**52 for i in range(4)]))


def new_environment(task: dict[str, Any]) -> gymnasium.Env:
    """With the gravity and the wind that the pilot was evolved in."""
    wind, turbulence, gravity = task.get("wind", 0), task.get("turbulence", 0), task.get("gravity", 10)
    weather = {"enable_wind": bool(wind or turbulence), "wind_power": wind, "turbulence_power": turbulence}
    return gymnasium.make("LunarLander-v3", gravity=-gravity, **weather)


def fly(env: gymnasium.Env, pilot: Callable[[np.ndarray], int], seed: int) -> tuple[float, int]:
    """An episode's reward and length."""
    observation, _ = env.reset(seed=seed)
    total, steps, over = 0.0, 0, False
    while not over:
        observation, reward, ended, timed_out, _ = env.step(pilot(observation))
        total, steps, over = total + float(reward), steps + 1, ended or timed_out
    return total, steps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pilot", type=Path, help="a controller file saved by Evoyard")
    parser.add_argument("episodes", type=int, nargs="?", default=10)
    arguments = parser.parse_args()
    file = json.loads(arguments.pilot.read_text(encoding="utf-8-sig"))
    if (task := part(file["task"]))["kind"] != "lander":
        parser.error(f"{arguments.pilot} is not a lander's pilot.")
    env = new_environment(task)
    print("seed,reward,steps")
    for seed in range(arguments.episodes):
        reward, steps = fly(env, new_pilot(file, seed), seed)
        print(f"{seed},{reward:.3f},{steps}")


if __name__ == "__main__":
    main()
