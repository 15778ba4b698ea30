"""`vector_env` beside Gymnasium's own vector environment, on one core, with resets."""

from collections.abc import Callable
from time import process_time
from typing import Any

import gymnasium
import numpy as np

from evolution.api import vector_env

SECONDS = 2.0  # of CPU, for each figure
COUNTS = (16, 256, 4096)
Policy = Callable[[np.ndarray], np.ndarray]
rng = np.random.default_rng(0)
POLICIES: dict[str, Policy] = {
    "random actions": lambda seen: rng.integers(4, size=len(seen)),  # a crash and a reset every 90 steps
    "a gentle descent": lambda seen: 2 * (seen[:, 3] < -0.1),
}


def time_step(landers: Any, policy: Policy) -> float:
    """CPU seconds for one step of one lander."""
    (seen, _), steps, began = landers.reset(seed=0), 0, process_time()
    while (seconds := process_time() - began) < SECONDS or steps < 200:
        seen, steps = landers.step(policy(seen))[0], steps + 1
    return seconds / steps / landers.num_envs


def main() -> None:
    for name, policy in POLICIES.items():
        peer = time_step(gymnasium.make_vec("LunarLander-v3", 256, "sync"), policy)
        print(f"With {name}, Gymnasium's 256 landers take {peer * 1e6:.1f} µs a step")
        for count in COUNTS:
            ours = time_step(vector_env("lander", count), policy)
            print(f"{count:8,} landers: {ours * 1e6:.2f} µs, {peer / ours:.0f} times as fast")


if __name__ == "__main__":
    main()
