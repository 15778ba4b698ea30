"""What recording a run's history costs in time and in room, and what a large archive costs to save and to plot."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time, thread_time
from typing import Any
from unittest.mock import patch

from evolution.runs.history.recorder import Recorder
from evolution.runs.run import Run
from evolution.studies.creating import create_study
from evolution.studies.design.design import Design
from evolution.studies.hosts.runner import Runner
from evolution.studies.maps import read_archive
from evolution.studies.study import Study

LINEAR = {"task": "lander", "network": "linear", "unlocking": "all"}
TREATMENTS: dict[str, dict[str, Any]] = {
    "Wall, lexicase": {"generations": 100},
    "Wall, one wall a generation": {"generations": 300, "cases": "oscillating"},
    "Wall, MAP-Elites": {"generations": 100, "algorithm": "map-elites"},
    "Lander, ES + LSTM": {"task": "lander", "generations": 100},
    "Lander, NEAT": {"task": "lander", "algorithm": "neat", "generations": 100},
    "Lander, SSGA + LSTM": {"task": "lander", "algorithm": "ssga", "generations": 50},
    "Lander, GA + linear": LINEAR | {"algorithm": "ga", "generations": 500},
}
# The ranges are narrow, so that nearly every cell fills.
FEET = {"measures": "contact_front_left; contact_rear_right", "ranges": [0.3, 0.8], "population": 250}


@contextmanager
def timing(owner: type, *methods: str) -> Iterator[list[float]]:
    """The CPU time of each call, on whatever thread. Two whole runs would differ by more than this from noise alone."""

    def timed(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            began, result = thread_time(), method(*arguments)
            calls.append(thread_time() - began)
            return result

        return call

    calls: list[float] = []
    with patch.multiple(owner, **{name: timed(getattr(owner, name)) for name in methods}):  # type: ignore[call-overload]
        yield calls


def run(path: Path, treatment: dict[str, Any]) -> tuple[Study, float, float]:
    """The study, its CPU time, and the part of that which went on writing."""
    study = create_study(path, Design.model_validate({"treatments": [treatment], "replicates": 1}))
    study.task(study.treatment_names()[0]).prepare()
    began = process_time()
    (runner := Runner(path, workers=1)).run()
    assert runner.saver
    return study, process_time() - began, runner.saver.cpu_seconds


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        for index, (name, treatment) in enumerate(TREATMENTS.items()):
            with timing(Recorder, "__init__", "note", "saved", "restore") as calls:
                study, seconds, _ = run(folder / f"{index}.study", treatment)
            bare, _, _ = run(folder / f"{index}-bare.study", treatment | {"history": {"recorded": False}})
            sizes = [each.path.stat().st_size / 1e3 for each in (study, bare)]
            print(
                f"{name}: {sum(calls) / seconds:.1%} of {seconds:.1f} s; {sizes[0]:.0f} kB, against {sizes[1]:.0f} kB",
                flush=True,
            )
        for cells in (10, 100):
            treatment = {
                "algorithm": {"kind": "map-elites", "cells": cells} | FEET,
                "cases": {"count": 1},
                "generations": 500,
            }
            with timing(Run, "save", "load") as calls:
                study, seconds, writing = run(folder / f"map-{cells}.study", treatment)
            began, found = thread_time(), read_archive(study, study.runs()[0])
            found.picture()
            print(
                f"{len(found.cells):,} elites in {cells**2:,} cells, {seconds:.1f} s: "
                f"checkpoints {sum(calls) / seconds:.1%}, "
                f"writing {writing / seconds:.1%}; reading the map {1e3 * (thread_time() - began):.0f} ms"
            )


if __name__ == "__main__":
    main()
