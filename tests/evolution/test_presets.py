"""The shipped designs, and whole runs on the real engines."""

import pytest

from evolution.algorithms.algorithm import Algorithm
from evolution.runs.advance import advance
from evolution.runs.treatment import Treatment
from evolution.studies.design.design import Design, preset_names
from sim.task import Task
from sim.workers import Workers


@pytest.mark.parametrize("name", preset_names())
def test_a_preset_has_a_one_line_description(name):
    design = Design.load(name)
    assert design.title
    assert len(design.description.splitlines()) == 1


def test_the_sweep_is_figures_4_and_5():
    variants = Design.load("wall-sweep").variants()
    grid = [(each.treatment.algorithm.selection.fuzz, each.treatment.cases.count) for each in variants]
    figure_4 = {(fuzz, count) for fuzz in (1, 1.05, 1.1, 1.15, 1.5) for count in (1, 2, 5, 10, 20)}
    assert sorted(grid) == sorted(figure_4 | {(1.1, count) for count in range(1, 21)})


@pytest.mark.parametrize(("name", "task"), [("wall-lexicase", "wall"), ("lander-es-lstm", "lander")])
def test_a_papers_preset_is_its_tasks_default(name, task):
    (treatment,) = Design.load(name).treatments
    assert treatment == Treatment(name=treatment.name, task=task)


def test_no_treatment_of_the_lander_paper_starts_with_nothing_but_overflows():
    for treatment in Design.load("lander-paper").treatments:
        (record,) = advance(treatment.with_generations(1), 1, 1).records
        assert record["diverged"] < treatment.episodes_per_generation / 2


@pytest.mark.parametrize("task", Task.members())
@pytest.mark.parametrize("kind", Algorithm.members())
def test_every_algorithm_gives_one_history_on_any_number_of_workers(task, kind):
    algorithm = {"kind": kind, "population": 8}
    treatment = Treatment(task={"kind": task, "steps": 40}, algorithm=algorithm, generations=3)
    alone = advance(treatment, 1, 1)
    with Workers(3) as workers:
        shared = advance(treatment, 1, 1, None, None, workers)
    assert (shared.checkpoint, shared.records) == (alone.checkpoint, alone.records)
    champion = shared.champions[-1]
    scores = treatment.task.evaluate(treatment.network, [champion.genome], treatment.task.validation_cases())
    assert scores.fitness.mean() == champion.fitness
