"""Small real studies to analyse, each of which is run once, and the means to read their exhibits."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from evolution.analysis.catalogue import exhibits_of
from evolution.analysis.content import Options
from evolution.studies.design.sweeps import Sweep
from sim.workers import Workers
from tests.evolution import tiny

HOSTILE = "=1+1 <b>$x^$ _a/../b"
_folder = TemporaryDirectory()


def make(study, key, memory=None, **options):
    [exhibit] = [each for each in exhibits_of(study, Options(**options), memory) if each.key == key]
    with Workers(1) as workers:
        return exhibit.make(workers)


def rows(content, key):
    [table] = [table for table in content.tables if table.key == key]
    return [dict(zip(table.header, row, strict=True)) for row in table.rows]


@cache
def walls():
    """A tournament and a sweep of lexicase, with four replicates of 16 generations."""
    shared = {"generations": 16, "validation": {"every": 4}, "task": {"kind": "wall", "steps": 40, "walls": 4}}
    plain = tiny.treatment(HOSTILE, **shared)
    plain = plain.replace(algorithm={"kind": "ga", "population": 8, "selection": "tournament"})
    lexicase = tiny.treatment("Lexicase", **shared, cases={"count": 3})
    sweep = Sweep(setting="algorithm.selection.fuzz", values=(1.0, 1.004), treatment="Lexicase")
    design = tiny.design(plain, lexicase, sweeps=[sweep], replicates=4, title="<script>Walls")
    return tiny.finished(Path(_folder.name, "walls.study"), design)


@cache
def landers():
    """Two replicates of six generations, by staged fitness and by the default reward."""
    task = {"kind": "lander", "steps": 60, "validation_starts": 2}
    staged = tiny.treatment("Staged", "neat", task=task)
    reward = tiny.treatment("Reward", "es", task=task | {"fitness": "reward"})
    return tiny.finished(Path(_folder.name, "landers.study"), tiny.design(staged, reward, replicates=2))
