"""Run an exported controller in stock Gymnasium, with NumPy alone: python run_exported_robot.py ROBOT.json [EPISODES]

Keep fly_exported_pilot.py beside this file: it has the networks.
"""

import argparse
import json
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

networks = import_module(f"{__package__}.fly_exported_pilot" if __package__ else "fly_exported_pilot")

NO_FORCES = {"include_cfrc_ext_in_observation": False, "contact_cost_weight": 0}
JOINTS_ONLY = NO_FORCES | {f"include_{part}_in_observation": False for part in ("cinert", "cvel", "qfrc_actuator")}
ENVIRONMENTS: dict[str, tuple[str, dict[str, Any]]] = {
    "half-cheetah": ("HalfCheetah-v5", {}),
    "ant": ("Ant-v5", NO_FORCES),
    "hopper": ("Hopper-v5", {}),
    "walker2d": ("Walker2d-v5", {}),
    "humanoid": ("Humanoid-v5", JOINTS_ONLY),
}
NOT_IN_GYMNASIUM = ("body", "foot_sensors", "ground_sensors", "control_period")


def new_environment(file: dict[str, Any]) -> Any:
    task = networks.part(file["task"])
    if task["kind"] != "robot" or (model := task.get("model", "half-cheetah")) not in ENVIRONMENTS:
        raise ValueError(f"it is not for one of Gymnasium's robots: {', '.join(ENVIRONMENTS)}")
    if any(map(task.get, NOT_IN_GYMNASIUM)) or task.get("goal", "run") != "run":
        raise ValueError("it has a goal, sensors or a control period that Gymnasium does not have")
    name, options = ENVIRONMENTS[model]
    return gymnasium.make(name, **options)


def new_policy(file: dict[str, Any], env: Any) -> Callable[[np.ndarray], np.ndarray]:
    """A function from observation to action, with empty memory: make one for each episode."""
    network, actions = networks.part(file["network"]), env.action_space
    network, inputs = networks.NETWORK_DEFAULTS[network["kind"]] | network, env.observation_space.shape[0]
    if file.get("graph"):
        steps = [networks.graph(network, networks.part(file["graph"]), actions.shape[0])]
    else:
        steps = networks.layered(network, file["weights"], inputs, actions.shape[0])

    def policy(x: np.ndarray) -> np.ndarray:
        for step in steps:
            x = step(x)
        return np.minimum(np.maximum(x, actions.low), actions.high)

    return policy


def play(file: dict[str, Any], env: Any, seeds: Iterable[int]) -> list[tuple[float, int]]:
    """Each episode's reward and length."""
    episodes = []
    for seed in seeds:
        policy, (observation, _) = new_policy(file, env), env.reset(seed=seed)
        total, steps, over = 0.0, 0, False
        while not over:
            observation, reward, ended, timed_out, _ = env.step(policy(observation))
            total, steps, over = total + float(reward), steps + 1, ended or timed_out
        episodes.append((total, steps))
    return episodes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("controller", type=Path, help="a controller file saved by Evoyard")
    parser.add_argument("episodes", type=int, nargs="?", default=10)
    arguments = parser.parse_args()
    file = json.loads(arguments.controller.read_text(encoding="utf-8-sig"))
    try:
        env = new_environment(file)
    except ValueError as error:
        parser.error(f"{arguments.controller} cannot run here, as {error}.")
    print("seed,reward,steps")
    for seed, (reward, steps) in enumerate(play(file, env, range(arguments.episodes))):
        print(f"{seed},{reward:.3f},{steps}")


if __name__ == "__main__":
    main()
