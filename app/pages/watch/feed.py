"""Follows a study file, whoever is writing it. It reads only what is new and what is plotted, in the background."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import product
from time import thread_time

import numpy as np

from app.pages.watch.curves import Chart, Curves, Values, charts_for, thinned
from evolution.objectives import OWN
from evolution.studies.divergence import divergence_notes
from evolution.studies.store.rows import RunInfo, Status
from evolution.studies.study import Study
from sim.workers import Workers

MOST_POINTS = 400  # in a curve
MAX_STAGE_MARKS = 8
MIXED = "each treatment's own"  # in place of an objective


@dataclass(frozen=True)
class View:
    """What the user has asked to see."""

    axis: str = "generation"
    singly: bool = False  # each run, in place of means
    hidden: frozenset[str] = frozenset()  # treatments
    chosen: dict[int, Chart] = field(default_factory=dict)  # by a plot's place in the grid


@dataclass(frozen=True)
class Reading:
    view: View
    runs: list[RunInfo]
    treatments: list[str]
    being_written: bool
    metrics: list[str]
    charts: list[Chart]
    curves: dict[str, dict[str, Curves]]  # by metric, then by treatment
    stages: dict[float, int]  # where along the axis the followed run entered each
    warnings: list[str]
    objective: str  # of the treatments on show
    cpu_seconds: float


class Feed:
    """Only one thread at a time may call `read`."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self._columns: dict[str, dict[int, Values]] = defaultdict(dict)  # by metric, then by run
        self._metrics: dict[str, tuple[int, list[str]]] = {}  # by treatment, with the generations that they are from
        self._warnings: dict[str, tuple[int, str]] = {}  # likewise
        self._curves: dict[tuple[str, str], tuple[object, Curves | None]] = {}  # with what each was made from

    def read(self, view: View, followed: int | None, workers: Workers) -> Reading:
        began = thread_time()
        runs = self.study.runs()
        groups: dict[str, list[RunInfo]] = {name: [] for name in self.study.treatment_names()}
        treatments = list(groups)
        for run in runs:
            if run.generations:
                groups[run.treatment].append(run)
        groups = {name: group for name, group in groups.items() if group and name not in view.hidden}
        metrics = list(dict.fromkeys(metric for group in groups.values() for metric in self._metrics_of(group)))
        charts = [view.chosen.get(place, chart) for place, chart in enumerate(charts_for(metrics))]
        charts = [chart[:1] for chart in charts] if len(groups) > 1 else charts
        wanted = list(dict.fromkeys(metric for chart in charts for metric in chart if metric in metrics))
        for unwanted in set(self._columns) - {*wanted, view.axis, "stage"}:
            del self._columns[unwanted]

        curves: dict[str, dict[str, Curves]] = {metric: {} for metric in wanted}
        for index, (name, group) in enumerate(groups.items()):
            if workers.watch:
                workers.watch(index / len(groups))
            source = view.axis, [(run.id, run.generations) for run in group]
            if stale := [metric for metric in wanted if self._curves.get((name, metric), (None,))[0] != source]:
                histories = {run.id: self._history(run, [view.axis, *stale]) for run in group}
                for metric in stale:
                    pairs = {run: (history[view.axis], history[metric]) for run, history in histories.items()}
                    self._curves[name, metric] = source, thinned(pairs, MOST_POINTS)
                if all(run.status is Status.DONE for run in group):  # its curves are all that is needed now
                    for run, column in product(group, self._columns.values()):
                        column.pop(run.id, None)
            for metric in wanted:
                if found := self._curves[name, metric][1]:
                    curves[metric][name] = found
        marked = next((run for run in runs if run.id == followed and run.treatment in groups), None)
        stages = self._stages(marked, view.axis) if marked else {}
        warnings = self._warn_of(groups)
        written = self.study.being_written()
        objectives = {str(self.study.settings(name).get("objective", OWN)) for name in groups} or {OWN}
        objective = objectives.pop() if len(objectives) == 1 else MIXED
        cost = thread_time() - began
        return Reading(view, runs, treatments, written, metrics, charts, curves, stages, warnings, objective, cost)

    def _metrics_of(self, group: list[RunInfo]) -> list[str]:
        furthest = max(group, key=lambda run: run.generations)
        if self._metrics.get(furthest.treatment, (0,))[0] != furthest.generations:
            self._metrics[furthest.treatment] = furthest.generations, self.study.metric_names(furthest)
        return self._metrics[furthest.treatment][1]

    def _warn_of(self, groups: dict[str, list[RunInfo]]) -> list[str]:
        done = {name: sum(run.generations for run in group) for name, group in groups.items()}
        grown = [name for name in groups if self._warnings.get(name, (0,))[0] != done[name]]
        notes = divergence_notes(self.study, (run for name in grown for run in groups[name])) if grown else {}
        self._warnings |= {name: (done[name], notes.get(name, "")) for name in grown}
        return [note for name in groups if (note := self._warnings[name][1])]

    def _history(self, run: RunInfo, metrics: list[str]) -> dict[str, Values]:
        stored = [metric for metric in dict.fromkeys(metrics) if metric != "generation"]
        known = {metric: self._columns[metric].get(run.id, np.empty(0, np.float32)) for metric in stored}
        if behind := [metric for metric in stored if len(known[metric]) < run.generations]:
            start = min(len(known[metric]) for metric in behind)
            new = self.study.history(run, behind, start)
            for metric in behind:
                known[metric] = np.concatenate([known[metric][:start], new[metric]], dtype=np.float32)
                self._columns[metric][run.id] = known[metric]
        generations = np.arange(1.0, run.generations + 1)
        return {"generation": generations} | {metric: values[: run.generations] for metric, values in known.items()}

    def _stages(self, run: RunInfo, axis: str) -> dict[float, int]:
        history = self._history(run, [axis, "stage"])
        changes = np.flatnonzero(np.diff(history["stage"]) > 0)[:MAX_STAGE_MARKS] + 1
        return {float(history[axis][at]): int(history["stage"][at]) for at in changes}
