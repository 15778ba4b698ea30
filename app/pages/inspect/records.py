"""What the open study knows of the inspected controller."""

import re

import numpy as np

from app.replay.scene import number
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study
from sim.controllers.controller import Controller

MOST_RIVALS = 30  # of one treatment


def recorded_score(study: Study, controller: Controller) -> str:
    """The validation score that it was kept for. Empty unless it is one of the study's champions."""
    found = re.fullmatch(r"(.*?)(?:, generation (\d+))?", controller.name, re.DOTALL)
    assert found
    generation = None if found[2] is None else int(found[2])
    run = next((run for run in study.runs() if run.name == found[1]), None)
    champion = run and study.champion(run, generation)
    if not (run and champion and _numbers(champion) == _numbers(controller)):
        return ""
    kept = [each for each in study.kept(run) if (each.leads if generation is None else each.generation == generation)]
    if not kept:
        return ""
    best, success = kept[-1], controller.task.success_label.lower()
    return (
        f"Recorded in generation {best.generation:,}: {number(best.fitness)} on the validation cases, "
        f"{success} {best.success_rate:.0%}"
    )


def _numbers(controller: Controller) -> object:
    return controller.genome.tobytes() if isinstance(controller.genome, np.ndarray) else controller.genome


def rivals_in(study: Study, controller: Controller) -> dict[str, list[RunInfo]]:
    """By treatment: the runs whose champions it can be compared with."""
    rivals: dict[str, list[RunInfo]] = {}
    for run in study.runs():
        if run.generations and study.task(run.treatment).label == controller.task.label:
            rivals.setdefault(run.treatment, []).append(run)
    return {name: runs[:MOST_RIVALS] for name, runs in rivals.items()}
