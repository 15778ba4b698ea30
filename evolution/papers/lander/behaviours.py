"""One pilot's flights with intact and with weak thrusters: the lander paper's Figures 3 to 11."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from evolution.analysis.canvas import Canvas, Target
from evolution.analysis.cohort import Cohort
from evolution.analysis.colours import outcome_colours
from evolution.analysis.content import Content, Table, readable
from evolution.papers.lander.flights import CONDITIONS, STARTS, Behaviour, behaviour, under
from sim.controllers.controller import Controller
from sim.tasks.lander.craft import ACTIONS, HEIGHT, PAD_EDGES, PAD_HEIGHT, WIDTH
from sim.tasks.lander.measures import STAGES
from sim.tasks.lander.task import PAPER_FAULT, STATES
from sim.workers import Workers, in_turn

ROWS = (
    *("Height (m)", "Actions (% of steps)", "States (% of steps)", "Stage bonus"),
    *("Upward velocity (m/s)", "Upward accel. (m/s²)"),
)
LINKED_EVERY = 3  # frames of a path


def behaviour_panels(cohort: Cohort, name: str, workers: Workers) -> Content:
    (_, choosing), (_, flying) = in_turn(range(2), workers)
    pilot, stages = cohort.typical(name, choosing).champion, max(3, cohort.task.stages)
    found = {
        condition: behaviour(pilot, under(condition, cohort.cases[:STARTS]), portion)
        for condition, portion in in_turn(CONDITIONS, flying)
    }

    def draw(canvas: Canvas) -> None:
        grid = canvas.figure.subplots(len(ROWS), len(found), sharey="row", height_ratios=(1.35, 1, 1, 1, 1, 1))
        colour = canvas.style(cohort.numbers[name])["color"]
        for (condition, flown), (paths, actions, states, bonuses, *motion) in zip(found.items(), grid.T, strict=True):
            paths.set_title(condition)
            _draw_flights(canvas, pilot, flown, paths, motion)
            _draw_bars(
                actions, [f"{i}\n{a.split()[i == 0]}" for i, a in enumerate(ACTIONS)], 100 * flown.action_shares, colour
            )
            recovered = [f"{count:.1f}×" for count in flown.recoveries]
            names = [
                f"{_abridged(state)}\n{count * bool(i)}"
                for i, (state, count) in enumerate(zip(STATES, recovered, strict=True))
            ]
            _draw_bars(states, names, 100 * flown.state_shares, colour)
            _draw_bars(bonuses, STAGES[:stages], _bonuses(flown)[:stages], colour)
        for axes, label in zip(grid[:, 0], ROWS, strict=True):
            axes.set_ylabel(label.replace(" (", "\n("), fontsize=8)
        for axes in grid[-2:].flat:
            axes.set_xlim(0, max(flight.seconds[-1] for flown in found.values() for flight in flown.flights) or 1)
        canvas.figure.align_ylabels()
        seen = sorted({flight.outcome for flown in found.values() for flight in flown.flights})
        keys = [Line2D([], [], color=outcome_colours(pilot.task)[i], label=pilot.task.outcomes[i].name) for i in seen]
        canvas.legend(keys, [str(key.get_label()) for key in keys], "upper")

    measures = [
        *(f"{name.capitalize()} (% of steps)" for name in (*ACTIONS, *STATES)),
        *(f"Recoveries to {state}" for state in STATES[1:]),
        *(f"{stage} bonus" for stage in STAGES[:stages]),
    ]
    columns = (
        np.r_[100 * b.action_shares, 100 * b.state_shares, b.recoveries[1:], _bonuses(b)[:stages]].tolist()
        for b in found.values()
    )
    table = Table("shares", "", ("Measure", *found), list(zip(measures, *columns, strict=True)))
    caption = (
        f"{pilot.name}, which has the treatment's median test score, from {STARTS} test starts. A weak thruster has "
        f"{PAPER_FAULT:.0%} of its power. Under each state is how often a flight recovers to it. Flying is sinking "
        "gently, level is also nearly upright, and approaching is also nearing the pad."
    )
    return Content(caption, (table,), draw, 8.6)


def _abridged(state: str) -> str:
    return {"not flying": "none", "approaching": "appr."}.get(state, state)


def _bonuses(flown: Behaviour) -> np.ndarray:
    return np.mean([flight.bonuses[-1] for flight in flown.flights], axis=0)


def _draw_flights(canvas: Canvas, pilot: Controller, flown: Behaviour, paths: Axes, motion: list[Axes]) -> None:
    colours = outcome_colours(pilot.task)
    for flight in flown.flights:
        colour = colours[flight.outcome]
        paths.plot(*flight.path.T, color=colour, linewidth=0.6, alpha=0.8)
        points = flight.path[::LINKED_EVERY]
        text = f"{pilot.task.outcomes[flight.outcome].name.capitalize()}, score {readable(flight.fitness)}"
        canvas.link_points(paths, points[:, 0], points[:, 1], [Target(text, pilot, flight.case)] * len(points))
        for axes, values in zip(motion, (flight.velocity, flight.acceleration), strict=True):
            axes.plot(flight.seconds, values[:, 1], color=colour, linewidth=0.4, alpha=0.8)
    paths.plot(PAD_EDGES, [PAD_HEIGHT] * 2, color=canvas.look.text, linewidth=2)
    paths.set(xlim=(0, WIDTH), ylim=(0, 1.3 * HEIGHT), xlabel="Across (m)")
    motion[-1].set_xlabel("Time (s)")
    for axes in motion:
        axes.grid(axis="y")


def _draw_bars(axes: Axes, names: Sequence[str], values: np.ndarray, colour: str) -> None:
    bars = axes.bar(range(len(names)), values, 0.65, color=colour, tick_label=names)
    axes.bar_label(bars, fmt="{:,.0f}", fontsize=7, padding=1)
    axes.margins(y=0.2)
    axes.tick_params(axis="x", length=0, labelsize=7.5)
