"""`cheetah-demo` as a user runs it, for each of some seeds: its wall time, and its score in stock Gymnasium.

python -m benchmarks.robot_demo [FIRST:END]
"""

import json
import subprocess
import sys
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from time import perf_counter

from evolution.api import load_controllers
from examples.run_exported_robot import new_environment, play
from sim.controllers.files import controller_to_json

MAIN = Path(__file__).parent.parent / "main.py"
EPISODES = 10


def main() -> None:
    load_controllers("half-cheetah-ace")[0].task.prepare()
    for seed in range(*map(int, (*sys.argv[1:], "101:111")[0].split(":"))):
        with TemporaryDirectory() as folder:
            study, start = str(Path(folder, "demo.study")), perf_counter()
            command = [sys.executable, str(MAIN), "run", "cheetah-demo", "--seed", str(seed), "--out", study]
            subprocess.run(command, check=True, capture_output=True)
            elapsed, file = perf_counter() - start, json.loads(controller_to_json(load_controllers(study)[0]))
        rewards = [reward for reward, _ in play(file, new_environment(file), range(EPISODES))]
        print(f"seed {seed}: {elapsed:.1f} s, reward {mean(rewards):,.0f}", flush=True)


if __name__ == "__main__":
    main()
