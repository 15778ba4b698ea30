"""One step of many worlds, whose actions come from outside. It is what `vector` runs."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.cases import Case
from sim.engines.compiled.engine import simulator_of
from sim.engines.compiled.loop import DIVERGED, DONE
from sim.kernel_cache import KernelSet
from sim.lanes import WIDTH, Memory, columns, is_finite, template, where
from sim.task import Task

Floats = NDArray[np.float32]


class Exchange(NamedTuple):
    """Each array has a row for each world."""

    outputs: Floats  # in place of a network's
    fresh: NDArray[np.bool_]  # these worlds take no step, and begin again from their `starts`
    starts: Floats
    tables: Floats
    sensors: Floats  # this and `scores` are filled in
    scores: Floats


class Stepper:
    """What a task supplies so that its worlds can be stepped from outside."""

    kernels: KernelSet  # a set of their own, so that only those who use them wait for them to compile
    step: Callable[..., None]  # an `entry` that calls `step_block` on each block of WIDTH worlds, as a staticmethod

    def __init__(self, task: Any) -> None:
        self.task = task
        self.rows = simulator_of(task).world.rows()  # of memory for each block

    def spaces(self) -> tuple[Any, Any]:
        """Gymnasium's spaces of one world's observations and actions."""
        raise NotImplementedError

    def outputs(self, actions: np.ndarray) -> np.ndarray:
        """The network outputs that stand for these actions."""
        raise NotImplementedError

    def ends(self, outcome: str) -> bool:
        """Whether this outcome ends an episode in itself, even on the last step."""
        known = {each.name: each for each in self.task.outcomes}
        return outcome != "timed out" if "timed out" in known else known[outcome].success or outcome == "fell over"

    def start(self, luck: list[np.random.Generator], played: list[int], states: NDArray[np.void]) -> Floats | None:
        """As `Simulator.start`, but from each world's own generator, after `played` steps (-1: it is new)."""
        raise NotImplementedError


def draw_cases(task: Task, luck: list[np.random.Generator], states: NDArray[np.void]) -> list[Case]:
    """A training case for each world, whose knobs it sets."""
    cases = [task.draw_cases(rng, 1)[0] for rng in luck]
    for index, case in enumerate(cases):
        for name, value in case.at_start().items():
            states["knobs"][name][index] = value
    return cases


@template
def step_block(
    world: Any,
    memory: Memory,
    first: int,
    exchange: Exchange,
    observe: Callable[..., None],
    act: Callable[..., None],
    move: Callable[..., None],
) -> None:
    outputs, sensors, score = columns(world.outputs), columns(world.sensors), columns(world.score)
    lanes = min(WIDTH, len(exchange.fresh) - first)
    for lane in range(lanes):
        for i in range(exchange.outputs.shape[1]):
            outputs[i, lane] = exchange.outputs[first + lane, i]
    act(world)
    move(world, exchange.tables)
    world.score.steps += 1.0
    for lane in range(WIDTH):
        source = first + min(lane, lanes - 1)  # spare lanes stay at a start, so that their numbers are sensible
        if lane >= lanes or exchange.fresh[source]:
            for row in range(exchange.starts.shape[1]):
                memory[row, lane] = exchange.starts[source, row]
    observe(world)
    check = world.score.fitness
    for i in range(exchange.sensors.shape[1]):
        check += world.sensors[i]
    world.score.done = where(is_finite(check), world.score.done, 1.0)
    world.score.outcome = where(is_finite(check), world.score.outcome, DIVERGED)
    for lane in range(WIDTH):
        if lane >= lanes:
            score[DONE, lane] = 1.0
            continue
        for i in range(exchange.sensors.shape[1]):
            exchange.sensors[first + lane, i] = sensors[i, lane]
        for row in range(len(score)):
            exchange.scores[first + lane, row] = score[row, lane]
