"""Fly an exported pilot in stock Gymnasium, with NumPy alone: python fly_exported_pilot.py PILOT.json [EPISODES]"""

import argparse
import json
from collections.abc import Callable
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


def layered(network: dict[str, Any], weights: list[float], inputs: int) -> list[Step]:
    kind, genes, steps = network["kind"], np.array(weights, np.float32), []
    recurrent, bias = kind in ("rnn", "lstm"), int(network.get("bias", False))
    for units in network.get("layers", ()):
        rows, columns = inputs + (units + 2 if recurrent else bias), units * (4 if kind == "lstm" else 1)
        block, genes = genes[: rows * columns].reshape(rows, columns), genes[rows * columns :]
        steps.append(layer(kind, block, inputs, units, ACTIVATIONS[network["activation"]]))
        inputs = units
    return [*steps, layer("linear", genes.reshape(inputs + bias, 4), inputs, 4, ACTIVATIONS["identity"])]


def graph(inputs: int, activation: str, biases: list[float], links: list[tuple[int, int, float]]) -> Step:
    """All nodes update at once. The first four are the outputs, and one with no link in stays 0."""
    values = np.zeros(inputs + len(biases))
    weights, linked = np.zeros((len(values), len(biases))), np.zeros(len(biases))
    for source, target, weight in links:
        weights[source, target - inputs] += weight
        linked[target - inputs] = 1
    gain = {"tanh": 2.5, "sigmoid": 5}.get(activation, 1)

    def step(x: np.ndarray) -> np.ndarray:
        values[:inputs] = x
        values[inputs:] = linked * ACTIVATIONS[activation](gain * (values @ weights + biases))
        return values[inputs : inputs + 4]

    return step


def new_pilot(file: dict[str, Any]) -> Callable[[np.ndarray], int]:
    """A function from observation to action, with empty memory: make one for each episode."""
    inputs = 8 if file["task"]["leg_inputs"] else 6
    steps = [graph(**file["graph"])] if "graph" in file else layered(file["network"], file["weights"], inputs)

    def pilot(observation: np.ndarray) -> int:
        x = observation[:inputs]
        for step in steps:
            x = step(x)
        return int(x.argmax())

    return pilot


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
    if file["task"]["kind"] != "lander":
        parser.error(f"{arguments.pilot} is not a lander's pilot.")
    env = gymnasium.make("LunarLander-v3")
    print("seed,reward,steps")
    for seed in range(arguments.episodes):
        reward, steps = fly(env, new_pilot(file), seed)
        print(f"{seed},{reward:.3f},{steps}")


if __name__ == "__main__":
    main()
