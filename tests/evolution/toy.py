"""A task that needs no engine: match a target vector, which each case shifts a little."""

import numpy as np

from sim.cases import Case, Knob
from sim.engine import Engine
from sim.networks.graph import Graph
from sim.networks.shapes import Linear
from sim.results import Scores
from sim.task import Measure, Outcome, Task

TARGET = 0.5


class Toy(Task):
    """It is the only member of its own registry, so that other tests never meet it."""

    engines = {"fast": f"{__name__}:ToyEngine"}
    outcomes = (Outcome("near", success=True), Outcome("far"), Outcome("diverged"))
    extras = ("bonus", "first")
    extra_measures = property(lambda self: {"first": Measure("The first gene.", usual=(-1, 1))})
    success_label = "Hit rate"
    sensors = property(lambda self: ("a", "b", "c"))
    actuators = property(lambda self: ("x", "y"))
    world_knobs = property(lambda self: (Knob("shift", "Shift", "", 0, 0, 1),))
    stages = property(lambda self: self.unlocked)

    engine: str = "fast"
    unlocked: int = 1
    steps: int = 7

    @classmethod
    def members(cls):
        return {"": cls}

    def at_stage(self, stage):
        return self.replace(unlocked=stage)

    def default_network(self):
        return Linear()

    def graded_cases(self):
        return GRADED

    def draw_cases(self, rng, count):
        return [GRADED[i] for i in rng.choice(len(GRADED), count, replace=False)]

    def validation_cases(self):
        return [Case.of(1, shift=0.05), Case.of(2, shift=0.15)]


class ToyEngine(Engine):
    holds_gil = False

    def run(self, episodes, workers, prefetch):
        """Each stage after the first adds 100."""
        targets = TARGET + np.array([case.at_start()["shift"] for case in episodes.cases])
        errors = np.array([((values(genome)[:, None] - targets) ** 2).mean(axis=0) for genome in episodes.genomes])
        error = errors[episodes.genome, episodes.case]
        bonus = np.full(error.shape, 100.0 * (self.task.unlocked - 1))
        sensed = np.zeros((len(error), 7), np.float32) if episodes.sensors else None  # it reads no sensors
        outcome, steps = (error > 0.1).astype(int), np.full(error.shape, 7)
        first = np.array([values(genome)[0] for genome in episodes.genomes])[episodes.genome]
        return Scores(bonus - error, outcome, steps, {"bonus": bonus, "first": first}, sensed=sensed)


GRADED = [Case.of(shift=i / 100) for i in range(1, 21)]


def values(genome):
    """A graph counts by the sum of what enters each output."""
    if isinstance(genome, Graph):
        return np.array([sum(w for _, to, w in genome.links if to == genome.inputs + i) for i in range(2)]) / 10
    return np.asarray(genome, float)
