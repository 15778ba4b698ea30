"""How a lander's pilot behaves, as in Figures 3 to 11 of Akinci and Philippides 2019."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evolution.analysis.cohort import Cohort, Entrant
from evolution.analysis.scoring import compile_kernels
from sim.cases import Case, Change
from sim.controllers.controller import Controller
from sim.results import Replay
from sim.task import Task
from sim.tasks.lander.craft import ACTIONS, NOZZLES
from sim.tasks.lander.measures import STAGES
from sim.tasks.lander.task import PAPER_FAULT, STATES
from sim.workers import Workers, in_turn

Floats = NDArray[np.float64]
STARTS = 20  # that actions and states are counted on
CONDITIONS = {"Intact": "", "Weak left (action 1)": "left", "Weak right (action 3)": "right"}
SMOOTHING = 0.3  # s. Thrusters are either on or off, so one step's acceleration shows only which was on.


@dataclass(frozen=True)
class Flight:
    """One episode. Each array has a row for each frame."""

    case: Case
    fitness: float
    outcome: int
    seconds: Floats
    path: Floats  # the hull's x and y, m
    velocity: Floats  # m/s
    acceleration: Floats  # m/s², averaged over SMOOTHING
    bonuses: Floats  # each stage's total so far
    actions: NDArray[np.int64]
    states: NDArray[np.int64]


@dataclass(frozen=True)
class Behaviour:
    """Several flights of one pilot."""

    flights: list[Flight]

    @property
    def action_shares(self) -> Floats:
        return _shares([flight.actions[:-1] for flight in self.flights], len(ACTIONS))  # nothing follows the last frame

    @property
    def state_shares(self) -> Floats:
        return _shares([flight.states[1:] for flight in self.flights], len(STATES))

    @property
    def recoveries(self) -> Floats:
        """How often in a flight, on average, the lander climbs into each state, or past it, from a lower one."""
        met = [flight.states[1:, None] >= np.arange(len(STATES)) for flight in self.flights]
        return np.mean([(within[1:] & ~within[:-1]).sum(axis=0) for within in met], axis=0)


def flight(task: Task, replay: Replay) -> Flight:
    frames = replay.frames
    path = frames["poses"][:, 0, :2].astype(float)
    velocity = _rate(path, task.time_step, 1)
    return Flight(
        replay.case,
        replay.fitness,
        replay.outcome,
        np.arange(len(frames), dtype=float) * task.time_step,
        path,
        velocity,
        _rate(velocity, task.time_step, round(SMOOTHING / task.time_step / 2)),
        np.column_stack([frames["score"][f"stage_{stage + 1}"] for stage in range(len(STAGES))]).astype(float),
        frames["action"].astype(np.int64),
        frames["state"].astype(np.int64),
    )


def behaviour(pilot: Controller, cases: Sequence[Case], workers: Workers) -> Behaviour:
    task = pilot.task
    compile_kernels(task, workers)
    replays = (task.replay(pilot.network, pilot.genome, case, portion) for case, portion in in_turn(cases, workers))
    return Behaviour([flight(task, replay) for replay in replays])


def under(condition: str, cases: Sequence[Case]) -> list[Case]:
    power = {nozzle.name: PAPER_FAULT if nozzle.name == CONDITIONS[condition] else 1 for nozzle in NOZZLES}
    changes = [Change(knob=f"thruster_{name}", value=value) for name, value in power.items()]
    return [case.changed(*changes) for case in cases]


def action_shares(
    cohort: Cohort, condition: str, workers: Workers, names: Sequence[str] | None = None
) -> dict[str, np.ndarray]:
    """Each treatment's (replicates, actions) shares of steps."""

    def work(entrant: Entrant, portion: Workers) -> np.ndarray:
        return behaviour(entrant.champion, under(condition, cohort.cases[:STARTS]), portion).action_shares

    return {name: np.array(rows) for name, rows in cohort.measure(("actions", condition), work, workers, names).items()}


def _rate(values: Floats, time_step: float, reach: int) -> Floats:
    """The change per second between `reach` frames before and after each frame, or as many as there are."""
    frames = np.arange(len(values))
    before, after = np.maximum(frames - reach, 0), np.minimum(frames + reach, frames[-1])
    return (values[after] - values[before]) / (np.maximum(after - before, 1) * time_step)[:, None]


def _shares(series: list[NDArray[np.int64]], count: int) -> Floats:
    counts = np.bincount(np.concatenate(series), minlength=count)
    return counts / max(counts.sum(), 1)
