"""Studies of the real tasks that are small enough to run in a moment, and what a run of one must equal."""

import subprocess
import sys
from pathlib import Path
from time import monotonic, sleep

import numpy as np

from evolution.algorithms.algorithm import Algorithm
from evolution.runs.advance import Until, advance
from evolution.runs.treatment import Treatment
from evolution.studies.creating import create_study
from evolution.studies.design.design import Design
from evolution.studies.hosts.runner import Runner

ROOT = Path(__file__).parents[2]
EVOYARD = [sys.executable, str(ROOT / "main.py")]
ENDLESS = 1_000_000  # generations


def treatment(name="Tiny", algorithm="ga", generations=6, **changes):
    return Treatment(
        **{
            "name": name,
            "task": {"kind": "wall", "steps": 20, "walls": 4},
            "algorithm": {"kind": algorithm, "population": 8},
            "cases": {"count": 2},
            "generations": generations,
            **({} if algorithm == "neat" else {"network": {"kind": "feedforward", "layers": [2]}}),
            **changes,
        }
    )


def design(*treatments, **changes):
    return Design(**{"treatments": treatments or [treatment()], **changes})


def every_algorithm(generations, **changes):
    return design(*(treatment(kind, kind, generations) for kind in Algorithm.members()), **changes)


def finished(path, plan=None, **options):
    study = create_study(path, plan or design(), **options)
    Runner(path, workers=1).run()
    return study


def assert_undisturbed(study):
    """Each run holds exactly what one call of `advance` gives."""
    for run in study.runs():
        assert run.generations > 0
        checkpoint, records, champions = advance(
            study.treatment(run.treatment), run.seed, run.stream, None, Until(run.generations)
        )
        history = study.history(run)
        assert history.keys() == {"seconds", *(name for record in records for name in record)}
        for name in history.keys() - {"seconds"}:
            np.testing.assert_array_equal(history[name], [record.get(name, np.nan) for record in records], name)
        assert study.checkpoint(run) == checkpoint
        assert [(kept.generation, kept.fitness) for kept in study.kept(run)] == [
            (champion.generation, champion.fitness) for champion in champions
        ]
        best = [champion for champion in champions if champion.leads][-1]
        assert np.all(study.champion(run).genome == best.genome)


def until(condition, seconds=200, pause=0.05):
    deadline = monotonic() + seconds
    while not condition():
        assert monotonic() < deadline, "it never happened"
        sleep(pause)


def all_advance(study):
    """Waits until every run has saved more than it has now."""
    before = [run.generations for run in study.runs()]
    until(lambda: all(run.generations > count for run, count in zip(study.runs(), before, strict=True)))


class Process(subprocess.Popen):
    """It never outlives its `with` block."""

    def __init__(self, *command, **options):
        super().__init__([str(word) for word in command], text=True, **options)

    def __exit__(self, *exception):
        self.kill()
        super().__exit__(*exception)
