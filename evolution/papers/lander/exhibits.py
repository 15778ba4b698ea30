"""The lander paper's Table 1, and its test with a weak thruster."""

from collections.abc import Iterator
from functools import partial
from math import nan

import numpy as np

from evolution.analysis.canvas import Canvas
from evolution.analysis.cohort import Cohort
from evolution.analysis.content import Cell, Content, Exhibit, Options, Table
from evolution.analysis.exhibits import marks
from evolution.analysis.exhibits.champions import SPREAD, deviation
from evolution.analysis.statistics import bootstrap_interval
from evolution.papers.lander.behaviours import behaviour_panels
from evolution.papers.lander.flights import CONDITIONS, STARTS, action_shares, under
from sim.tasks.lander.measures import STAGES
from sim.tasks.lander.task import PAPER_FAULT
from sim.workers import Workers, in_turn

WHOSE = {"fittest": "best_fitness", "population": "mean_fitness"}
LOST = ("crashed", "out of bounds", "diverged")
MEASURES = ("Test score", "Crashed or lost (%)", "Action 1, left (% of steps)", "Action 3, right (% of steps)")


def exhibits(cohort: Cohort, options: Options) -> Iterator[Exhibit]:
    yield Exhibit("stages", "Fitness in each stage", partial(_stages, cohort))
    yield Exhibit("weak-thruster", "Weak thrusters", partial(_weak_thrusters, cohort))
    for name in cohort.names:
        key = f"behaviour-{cohort.numbers[name] + 1}"
        yield Exhibit(key, f"Behaviour: {name}", partial(behaviour_panels, cohort, name))


def _stages(cohort: Cohort, workers: Workers) -> Content:
    stages = range(1, max(3, *(cohort.study.task(name).stages for name in cohort.names)) + 1)
    rows: list[list[Cell]] = []
    for name, runs in cohort.runs.items():
        histories = [cohort.study.history(run, ["stage", *WHOSE.values()]) for run in runs]
        for whose, metric in WHOSE.items():
            columns = [[h[metric][at].mean() for h in histories if (at := h["stage"] == s).any()] for s in stages]
            rows.append([name, whose, len(runs), *_summaries([*columns, [h[metric].max() for h in histories]])])
    titles = [*(f"Stage {stage}" for stage in stages), "Peak"]
    training = Table("training", "Training fitness", ["Treatment", "Of the", "Replicates", *_paired(titles)], rows)
    extras = {**{f"stage_{stage}": STAGES[stage - 1] for stage in stages}, "reward": "Gymnasium's reward"}
    earned: list[list[Cell]] = [
        [name, *_summaries([scores.extras[extra].mean(axis=1).tolist() for extra in extras])]
        for name, scores in cohort.scores(workers).items()
    ]
    header = ["Treatment", *_paired(list(extras.values()))]
    caption = (
        "The paper's Table 1: training fitness averaged over the generations of each stage, and its peak. Each figure "
        "is a mean over replicates, followed by their standard deviation. A treatment without stages has only a peak, "
        "by its own measure. The second table gives what champions earn from each stage in one test episode."
    )
    return Content(caption, (training, Table("bonuses", "Champions' stage bonuses", header, earned)))


def _paired(titles: list[str]) -> list[str]:
    return [text for title in titles for text in (title, f"{title} SD")]


def _summaries(columns: list[list[float]]) -> list[float]:
    return [float(x) for values in columns for x in (np.mean(values) if values else nan, deviation(np.array(values)))]


def _weak_thrusters(cohort: Cohort, workers: Workers) -> Content:
    lost = [outcome.name in LOST for outcome in cohort.task.outcomes]
    found: dict[tuple[str, str], np.ndarray] = {}  # (measures, replicates), by condition and treatment
    for condition, portion in in_turn(CONDITIONS, workers):
        cases = under(condition, cohort.cases)
        (_, scoring), (_, flying) = in_turn(range(2), portion)
        scores = cohort.scores(scoring, cases)
        actions = action_shares(cohort, condition, flying)
        for name, each in scores.items():
            shares = np.vstack([np.take(lost, each.outcome).mean(axis=1), actions[name].T[[1, 3]]])
            found[condition, name] = np.vstack([each.fitness.mean(axis=1), 100 * shares])

    def draw(canvas: Canvas) -> None:
        width = 0.8 / len(cohort.names)
        for measure, axes in enumerate(canvas.panels(len(MEASURES), 2, sharex=True)):
            for place, condition in enumerate(CONDITIONS):
                [case] = under(condition, [cohort.task.showcase()])
                for index, name in enumerate(cohort.names):
                    at, values = place - 0.4 + (index + 0.5) * width, found[condition, name][measure]
                    marks.spread(canvas, axes, cohort, name, at, values, upright=True, width=0.8 * width, case=case)
            axes.set_xticks(range(len(CONDITIONS)), [condition.replace(" (", "\n(") for condition in CONDITIONS])
            axes.set_ylabel(MEASURES[measure])
            axes.grid(axis="y")
        marks.legend_below(canvas, cohort)

    rows, intact = [], next(iter(CONDITIONS))
    for name in cohort.names:
        for condition in CONDITIONS:
            means, change = found[condition, name].mean(axis=1), found[condition, name][0] - found[intact, name][0]
            effect = (nan, nan, nan) if condition == intact else (change.mean(), *bootstrap_interval(change))
            rows.append((name, condition, means[0], *effect, *means[1:]))
    header = ("Treatment", "Thrusters", MEASURES[0], "Change", "95% from", "95% to", *MEASURES[1:])
    caption = (
        f"Champions with one side thruster at {PAPER_FAULT:.0%} of its power, on the same {len(cohort.cases)} test "
        f"starts as with both intact. Actions are counted on the first {STARTS}. {SPREAD} A change's interval is a "
        "bootstrap over replicates, each paired with itself."
    )
    return Content(
        caption, (Table("means", "Means over replicates", header, rows),), draw, 4.6 + marks.legend_height(cohort)
    )
