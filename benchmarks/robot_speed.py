"""Whole runs on the standard robots beside Gymnasium with a NumPy policy, and beside MuJoCo's C alone.

python -m benchmarks.robot_speed [--scaling] [MODEL ...]
"""

import json
import sys
from time import process_time, thread_time
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.whole_runs import print_scaling, time_run
from evolution.runs.driver import drive
from evolution.runs.run import Run
from evolution.runs.treatment import Treatment
from examples.run_exported_robot import new_environment, new_policy, play
from sim.controllers.controller import Controller
from sim.controllers.files import controller_to_json
from sim.lanes.numbers import VECTOR_BITS
from sim.tasks.robot.model.compiling import library

GENERATIONS = {"half-cheetah": 200, "hopper": 200, "walker2d": 200, "ant": 60, "humanoid": 200}
PEER_STEPS = 10_000


def treatment_of(model: str) -> dict[str, Any]:
    """The defaults: ARS with 64 linear controllers a generation."""
    return {"task": {"kind": "robot", "model": model}}


def time_peers(model: str) -> tuple[float, float]:
    """CPU seconds for a control step of Gymnasium and of `mj_step`, under controllers from the middle of the run."""
    treatment = Treatment(**treatment_of(model))
    run = Run.begin(treatment, 1, 1)
    for _ in range(GENERATIONS[model] // 2):
        drive([run.step()], None)
    controllers = (Controller("", treatment.task, treatment.network, genome) for genome in run.genomes())
    files = [json.loads(controller_to_json(controller)) for controller in controllers]
    env, steps, in_all, in_c = new_environment(files[0]), 0, 0.0, 0.0
    with threadpool_limits(1):
        for seed, file in enumerate(files):
            start = process_time()
            steps += play(file, env, [seed])[0][1]
            in_all += process_time() - start
            in_c += _time_mujoco(file, env, seed)
            if steps >= PEER_STEPS:
                break
    return in_all / steps, in_c / steps


def _time_mujoco(file: dict[str, Any], env: Any, seed: int) -> float:
    """The same episode, from its recorded controls, in one call to C."""
    from mujoco import rollout

    mujoco, inner, policy = library(), env.unwrapped, new_policy(file, env)
    observation, controls, over = env.reset(seed=seed)[0], [], False
    state = np.zeros(mujoco.mj_stateSize(inner.model, whole := mujoco.mjtState.mjSTATE_FULLPHYSICS))
    mujoco.mj_getState(inner.model, inner.data, state, whole)
    warm_start = inner.data.qacc_warmstart.copy()
    while not over:
        controls.append(policy(observation))
        observation, _, ended, timed_out, _ = env.step(controls[-1])
        over = ended or timed_out
    held, end, start = np.repeat(controls, inner.frame_skip, axis=0), inner.data.qvel.copy(), thread_time()
    states, _ = rollout.rollout(inner.model, inner.data, state, held, initial_warmstart=warm_start)
    spent = thread_time() - start
    assert np.allclose(states[0, -1, -inner.model.nv :], end), "MuJoCo did not repeat the episode"
    return spent


def main() -> None:
    print(f"Fast engine: {VECTOR_BITS}-bit vectors. Times are µs of CPU for a control step.")
    print("| Robot | Whole run | Gymnasium + NumPy | MuJoCo in C | × Gymnasium | × C | Outside the engine |")
    for model in [name for name in sys.argv[1:] if name in GENERATIONS] or GENERATIONS:
        gymnasium, in_c = time_peers(model)
        run = time_run(treatment_of(model), GENERATIONS[model])
        step = run.cpu / run.steps
        times = f"{step * 1e6:.2f} | {gymnasium * 1e6:.0f} | {in_c * 1e6:.0f}"
        ratios = f"{gymnasium / step:.0f} | {in_c / step:.0f}"
        print(f"| {model} | {times} | {ratios} | {1 - run.kernel_cpu / run.cpu:.0%} |", flush=True)
    if "--scaling" in sys.argv:
        print_scaling(treatment_of("ant"), GENERATIONS["ant"])


if __name__ == "__main__":
    main()
