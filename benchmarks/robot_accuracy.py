"""The robots' fast engine beside MuJoCo: one control step from the same state, and the mean reward of many seeds.

    python -m benchmarks.robot_accuracy [--seeds 1000] [CONTROLLER ...]

With no controller it takes the shipped champions.
"""

import argparse
from typing import Any

import numpy as np

from evolution.api import load_controllers
from sim.cases import Case
from sim.controllers.controller import Controller
from sim.engines.compiled.engine import simulator_of
from sim.lanes import WIDTH, allocate, as_floats
from sim.networks.shapes import Linear
from sim.results import Replay
from sim.tasks.robot.mujoco_engine import MujocoWorld
from sim.tasks.robot.state import RobotScore, State
from sim.tasks.robot.stepping import RobotStepper
from sim.workers import Workers

CHAMPIONS = ("half-cheetah-ace", "ant-ace", "hopper-ace", "walker2d-ace")


def states_of(task: Any, replay: Replay) -> np.ndarray:
    """Each frame but the last, as a state that either engine can go on from."""
    simulator: Any = simulator_of(task)
    states = np.zeros(replay.steps, simulator.state.dtype())
    frames = replay.frames.view(np.dtype((np.float32, simulator.frame.rows())))
    as_floats(states)[:, : simulator.frame.rows()] = frames[:-1]
    states["terrain"] = simulator.terrain_of(states["knobs"]["obstacle"][0])
    return states


def stepped(task: Any, states: np.ndarray) -> np.ndarray:
    """After one control step on the fast engine, from the outputs that they hold."""
    stepper, count = RobotStepper(task), len(states)
    stepper.kernels.ensure()
    memory, after = allocate(stepper.rows), states.copy()
    for first in range(0, count, WIDTH):
        State.write(memory, block := after[first : first + WIDTH])
        outputs, fresh = block["outputs"].copy(), np.zeros(len(block), bool)
        sensors, scores = (np.zeros((len(block), rows), np.float32) for rows in (1, RobotScore.rows()))
        stepper.step(memory, outputs, fresh, as_floats(block), sensors, sensors, scores)
        block[:] = State.read(memory)[: len(block)]
    return after


def step_errors(task: Any, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The relative error of qvel after one control step from each state, and whether MuJoCo had contacts in it."""
    model, errors, touched = task.mj_model, [], []
    world = MujocoWorld(task, model.qpos0, np.zeros(model.nv))
    for state, ours in zip(states.copy(), stepped(task, states), strict=True):
        world.restart(state)
        touched.append(world.data.nefc > world.data.nl)
        world.move(state)
        errors.append(np.linalg.norm(ours["qvel"] - state["qvel"]) / np.linalg.norm(state["qvel"]))
    return np.array(errors), np.array(touched)


def flailing_states(task: Any, case: Case) -> np.ndarray:
    """From an episode on MuJoCo, under a random controller."""
    genes = Linear().genes(len(task.sensors), len(task.actuators))
    genome = np.random.default_rng(case.seed).normal(0, 0.3, genes).astype(np.float32)
    real = task.replace(engine="mujoco")
    return states_of(real, real.replay(Linear(), genome, case))


def compare(controller: Controller, seeds: int, workers: Workers) -> str:
    fast, real = (controller.on_engine(engine).task for engine in ("fast", "mujoco"))
    network, genome = controller.network, controller.genome
    states = np.concatenate([states_of(real, real.replay(network, genome, Case(seed=seed))) for seed in range(5)])
    errors, touched = step_errors(fast, states)
    median, high, top = 100 * np.percentile(errors[touched], [50, 90, 99])
    cases = [Case(seed=seed) for seed in range(seeds)]
    ours, theirs = (task.evaluate(network, [genome], cases, workers).fitness[0] for task in (fast, real))
    rewards = " | ".join(f"{each.mean():,.0f} ± {each.std() / seeds**0.5:.0f}" for each in (ours, theirs))
    gap = ours.mean() / theirs.mean() - 1
    return (
        f"| {controller.name} | {touched.sum():,} | {median:.5f}% | {high:.5f}% | {top:.4f}% | {rewards} | {gap:+.2%} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("controllers", nargs="*", default=CHAMPIONS)
    parser.add_argument("--seeds", type=int, default=1000)
    parser.add_argument("--cores", type=int, default=1)
    options = parser.parse_args()
    print("| Controller | States with contacts | Median error | 90% | 99% | Reward: fast | mujoco | Gap |")
    with Workers(options.cores) as workers:
        for name in options.controllers:
            print(compare(load_controllers(name)[0], options.seeds, workers), flush=True)


if __name__ == "__main__":
    main()
