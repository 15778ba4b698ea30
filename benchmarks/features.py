"""Each command from a fresh process, and the same call of the API, on a small study and on one ten times its size."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.wall_accuracy import DATA
from evolution import api

MAIN = Path(__file__).parents[1] / "main.py"
GENERATIONS = 100
SIZES = 4, 40  # runs


def seconds(work: Callable[[], object]) -> float:
    began = perf_counter()
    work()
    return perf_counter() - began


def command(*arguments: object) -> None:
    subprocess.run([sys.executable, MAIN, *map(str, arguments)], check=True, capture_output=True)


def features(study: Path, folder: Path, runs: int) -> dict[str, Callable[[], object]]:
    seeds = f"0:{250 * runs}"
    return {
        "status": partial(command, "status", study),
        "export": partial(command, "export", study, "--out", folder / "export"),
        "API: tables": partial(api.generations_table, study),
        "merge": partial(command, "merge", study, "--out", folder / "merged.study"),
        "evaluate its champions on 100 walls": partial(command, "evaluate", study),
        "API: the same": partial(api.evaluate, study),
        "evaluate a pilot on 250 seeds a run": partial(command, "evaluate", "lander-ace", "--seeds", seeds),
        "evaluate the authors' population": partial(
            command, "evaluate", DATA / "authors-2022-population.txt", "--walls", "0.05", "--jitter", runs
        ),
        "report": partial(command, "report", study, "--out", folder / "report"),
    }


def main() -> None:
    times: dict[str, list[float]] = {}
    for runs in SIZES:
        # Small populations keep the making short, and change nothing that is timed.
        design = api.Design.load("wall-lexicase").changed(
            {"replicates": runs, "generations": GENERATIONS, "population": 6}
        )
        with TemporaryDirectory() as folder:
            study = api.run(design, Path(folder, "timed.study")).path
            for name, work in features(study, Path(folder), runs).items():
                times.setdefault(name, []).append(seconds(work))
    print(f"{'':40}" + "".join(f"{runs:>6} runs" for runs in SIZES))
    for name, row in times.items():
        print(f"{name:40}" + "".join(f"{each:9.2f} s" for each in row))


if __name__ == "__main__":
    main()
