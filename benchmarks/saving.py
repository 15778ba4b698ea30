"""What saving costs a run, how fresh it keeps the file, how good the estimate is, and how soon help appears."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time, sleep, thread_time

from evolution.studies.creating import create_study
from evolution.studies.design.design import Design
from evolution.studies.hosts.estimate import estimate
from evolution.studies.hosts.runner import Runner

GENERATIONS = {"wall-lexicase": 150, "lander-es-lstm": 150}


def measure(preset: str, folder: Path) -> None:
    design = Design.load(preset).changed({"replicates": 1, "generations": GENERATIONS[preset]})
    foreseen = estimate(design, cores=1)
    study = create_study(folder / f"{preset}.study", design)
    runner, seen = Runner(study.path, workers=1), dict[int, float]()
    began, cpu, watching = perf_counter(), process_time(), thread_time()
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(runner.run)
        while not running.done():
            seen.setdefault(study.runs()[0].generations, perf_counter())
            sleep(0.02)
        running.result()
    seconds, cpu = perf_counter() - began, process_time() - cpu - (thread_time() - watching)
    gaps = [later - earlier for earlier, later in pairwise(seen.values())]
    assert runner.saver
    print(f"{preset}, {GENERATIONS[preset]} generations on one core")
    print(f"  Saving: {runner.saver.cpu_seconds / cpu:.1%} of {cpu:.1f} s of CPU")
    print(
        f"  A reader saw new generations {len(gaps) / seconds:.1f} times a second, and waited {max(gaps):.2f} s at most"
    )
    print(f"  Foreseen: {foreseen.duration} and {foreseen.bytes / 1e3:.0f} kB")
    print(f"  Measured: {seconds:.1f} s and {study.path.stat().st_size / 1e3:.0f} kB")


def time_help() -> float:
    began = perf_counter()
    subprocess.run([sys.executable, Path(__file__).parents[1] / "main.py", "--help"], capture_output=True, check=True)
    return perf_counter() - began


def main() -> None:
    print(f"--help: {min(time_help() for _ in range(5)):.2f} s, the best of five")
    with TemporaryDirectory() as folder:
        for preset in GENERATIONS:
            measure(preset, Path(folder))


if __name__ == "__main__":
    main()
