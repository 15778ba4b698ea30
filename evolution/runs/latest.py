"""A look inside a run's latest generation, from its checkpoint."""

from dataclasses import dataclass

import numpy as np

from evolution.algorithms.lexicase import Thinned, Thinning
from evolution.algorithms.moment import Fitness
from evolution.algorithms.optimisers.genetic import Genetic, GeneticState
from evolution.runs.run import Run
from evolution.runs.treatment import Treatment
from sim.cases import Case
from sim.controllers.controller import Controller
from sim.errors import UserError
from sim.pluggable import Absent, require_plugins


@dataclass(frozen=True)
class Population:
    generation: int
    controllers: list[Controller]
    cases: list[Case]  # empty if the schedule's plug-in is not loaded
    fitness: Fitness  # (individuals, cases), at the generation's stage
    combined: Fitness  # (individuals,)
    objectives: tuple[str, ...] = ()  # if selection has several: each case is then listed once for each, in turn


@dataclass(frozen=True)
class SelectionStep:
    """One case's thinning of the pool. Individuals and cases are indices into the `Population`."""

    case: int
    scores: dict[int, float]  # of those still in the pool
    floor: float  # the band of ties runs from here up to the best of `scores`
    dropped: tuple[int, ...]


@dataclass(frozen=True)
class SelectionEvent:
    pool: tuple[int, ...]
    order: tuple[int, ...]  # every case, whether or not it was reached
    steps: tuple[SelectionStep, ...]
    tied: tuple[int, ...]  # who went to the tiebreak; empty if there was none
    winner: int


def latest_cases(run: Run) -> list[Case]:
    """Empty if the schedule's plug-in is not loaded."""
    return run.last_cases or ([] if isinstance(run.treatment.cases, Absent) else run.treatment.training_cases(run.now))


def latest_population(treatment: Treatment, checkpoint: bytes) -> Population:
    """Of a map, that is its best elites, as many as a generation has."""
    run = Run.load_scored(treatment, checkpoint)
    now, fitness, cases, size = run.now, run.state.fitness, latest_cases(run), treatment.algorithm.population
    if run.grid:
        fitness = fitness[run.algorithm.ranked(run.state, now)[:size]]
    controllers = [
        Controller(f"{treatment.name}, generation {now.generation}, member {i}", run.task, treatment.network, genome)
        for i, genome in enumerate(run.favourites(size) if run.grid else run.genomes(), 1)
    ]
    if isinstance(run.state, GeneticState) and run.state.objectives is not None:
        formulas = tuple(formula.text for formula in run.objective.formulas)
        cases = [case for case in cases for _ in formulas]
        return Population(now.generation, controllers, cases, run.state.trials, now.combine(fitness), formulas)
    return Population(now.generation, controllers, cases, fitness, now.combine(fitness))


def current_best(treatment: Treatment, checkpoint: bytes) -> Controller:
    """The latest generation's favourite, by its training scores. It is fresher than the champion, and less proven."""
    run = Run.load_scored(treatment, checkpoint)
    name = f"{treatment.name}, generation {run.totals.generation}"
    return Controller(name, run.task, treatment.network, run.favourites(1)[0])


def uses_lexicase(treatment: Treatment) -> bool:
    return isinstance(treatment.algorithm, Genetic) and isinstance(treatment.algorithm.selection, Thinning)


def selection_events(treatment: Treatment, checkpoint: bytes) -> list[SelectionEvent]:
    """The lexicase events that chose parents from the latest generation. Events 2i and 2i + 1 make child i."""
    if not uses_lexicase(treatment):
        raise UserError(f'"{treatment.name}" does not use lexicase selection, so it has no events to show.')
    require_plugins(treatment)
    run = Run.load_scored(treatment, checkpoint)
    if run.memories.get("selection"):
        raise UserError(f'The selection of "{treatment.name}" has a memory, so its events cannot be worked out again.')
    assert isinstance(run.algorithm, Genetic)
    assert isinstance(run.state, GeneticState)
    thinned = run.algorithm.select(run.state, run.now)
    assert isinstance(thinned, Thinned)
    return [_event(thinned, event, run.state.trials) for event in range(len(thinned.parents))]


def _event(thinned: Thinned, event: int, fitness: Fitness) -> SelectionEvent:
    pool, order, survived = thinned.pools[event], thinned.orders[event].tolist(), thinned.survived[event]
    floors = thinned.floors[event]
    steps = tuple(
        SelectionStep(
            order[step],
            {member: float(fitness[member, order[step]]) for member in pool[survived >= step].tolist()},
            floor,
            tuple(pool[survived == step].tolist()),
        )
        for step, floor in enumerate(floors[~np.isnan(floors)].tolist())
    )
    left = tuple(pool[thinned.tied[event]].tolist())
    winner = int(thinned.parents[event])
    return SelectionEvent(tuple(pool.tolist()), tuple(order), steps, left if len(left) > 1 else (), winner)
