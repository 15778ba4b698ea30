"""Knobs and changes in words."""

from dataclasses import replace

from sim.cases import Case, Change, Knob
from sim.task import Task
from sim.terrain.pieces import OBSTACLES
from sim.terrain.task import SHAPING_KNOBS, TerrainTask

TERRAIN_KNOBS = ("obstacle", *SHAPING_KNOBS)


def knobs_in(task: Task, case: Case) -> dict[str, Knob]:
    """The task's knobs, labelled for the obstacle that the case has. If it has none, those that shape one are gone."""
    knobs = task.knobs
    if not isinstance(task, TerrainTask):
        return knobs
    chosen = case.at_start().get("obstacle", knobs["obstacle"].neutral)
    if not task.profile(chosen).spans:
        return {name: knob for name, knob in knobs.items() if name not in SHAPING_KNOBS}
    labelled = task.model_copy(update={"obstacle": OBSTACLES[int(chosen)]}).terrain_knobs
    return knobs | {knob.name: replace(knobs[knob.name], label=knob.label) for knob in labelled}


def describe(task: Task, case: Case, change: Change) -> str:
    knob = knobs_in(task, case).get(change.knob) or task.knobs[change.knob]
    value = knob.choices[int(change.value - knob.low)] if knob.choices else f"{change.value:g} {knob.unit}".strip()
    when = f" {'at' if knob.momentary else 'from'} {change.step * task.time_step:.2f} s" if change.step else ""
    return f"{title_of(knob)}: {value}{when}"


def title_of(knob: Knob) -> str:
    """A motor or a thruster is known by its group."""
    kind = knob.name.partition("_")[0]
    named = knob.group.lower() == f"{kind}s" and kind not in knob.label.lower()
    return f"{kind.capitalize()}, {knob.label.lower()}" if named else knob.label
