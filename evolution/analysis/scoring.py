"""Scores any mixture of controllers."""

from collections.abc import Sequence

import numpy as np

from sim.cases import Case
from sim.controllers.controller import Controller
from sim.networks.shapes import Network
from sim.results import Scores
from sim.task import Task
from sim.workers import Workers, in_turn


def compile_kernels(task: Task, workers: Workers) -> None:
    if not task.compiled():
        task.prepare(workers)


def score(controllers: Sequence[Controller], cases: Sequence[Case], workers: Workers) -> Scores:
    """Each controller on each case, in its own task. Those that share a task and a network run as one batch."""
    batches: dict[tuple[Task, Network], list[int]] = {}
    for row, controller in enumerate(controllers):
        batches.setdefault((controller.task, controller.network), []).append(row)
    shape = len(controllers), len(cases)
    whole = Scores(np.empty(shape), np.empty(shape, np.int64), np.empty(shape, np.int64))
    for ((task, network), rows), portion in in_turn(batches.items(), workers):
        compile_kernels(task, portion)
        part = task.evaluate(network, [controllers[row].genome for row in rows], cases, portion)
        whole.fitness[rows], whole.outcome[rows], whole.steps[rows] = part.fitness, part.outcome, part.steps
        for name, values in part.extras.items():
            whole.extras.setdefault(name, np.zeros(shape))[rows] = values
    return whole


def outcome_shares(task: Task, outcome: np.ndarray) -> np.ndarray:
    """The share of each of the task's outcomes along the last axis, which it replaces."""
    return (outcome[..., None] == np.arange(len(task.outcomes))).mean(axis=-2)


def paired_starts(task: Task, case: Case, count: int) -> list[Case]:
    """`case`, and then what it does to the world done from other starts. They are the same for every controller."""
    tests = task.test_cases()
    seeds = range(count - 1 - len(tests))  # if the task has too few test cases
    return [case, *(start.changed(*case.changes) for start in (*tests[: count - 1], *(Case(seed=s) for s in seeds)))]
