"""Score and outcome against any knob, for the controller, its rival, or a study's champions."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox

from app.kit import dialogs
from app.kit.numbers import NumberBox
from app.kit.widgets import column, icon_button, named, row
from app.pages.inspect.panels.curves import RobustnessPlot
from app.replay.describing import knobs_in, title_of
from app.replay.figures import Table
from app.replay.inspection import Episode, Inspection
from app.replay.panel import ComputingPanel, offer
from app.replay.scene import SERIES
from app.replay.task_views import view_of
from evolution.analysis.robustness import Curve, KnobSweep, robustness, sweep_of
from evolution.studies.study import Study
from sim.cases import Knob
from sim.controllers.controller import Controller
from sim.errors import UserError
from sim.workers import Workers

STARTS = 3
MOST_STARTS = 100
LATEST = 400  # s
MOMENT = 2.0  # s: when a shove or the like comes, unless the user says otherwise
OWN, EVERY = "This controller", "Every treatment"
FIRST_TREATMENT = 2  # its place among the subjects
BOX_WIDTH = 10  # characters


class RobustnessPanel(ComputingPanel):
    title = "Robustness"

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.study: Study | None = None
        self.trial: KnobSweep | None = None
        self._treatments: list[str] = []
        self._knob_names: list[str] = []  # of the box's choices
        self.knob = self.chooser("Perturbation", "What is varied")
        self.subject = self.chooser("Controllers", "The controller and its rival, or a treatment's champions", [OWN])
        for box in (self.knob, self.subject):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMinimumContentsLength(BOX_WIDTH)
        self.when = NumberBox(0, LATEST, 1, "from ", " s")
        self.starts = NumberBox(1, MOST_STARTS, prefix="Starts: ")
        self.starts.setValue(STARTS)
        self.when.setSingleStep(1)
        named(self.when, "Time", "When the perturbation begins")
        named(self.starts, "Starts", "How many starts each value is tried from. They are the same for every value.")
        self.open = icon_button("open", "Test a study's champions…", self._ask_for_study)
        self.curves = RobustnessPlot()
        controls = row((self.knob, 4), self.when, self.starts, (self.subject, 3), self.open, (self.working, 5), gap=6)
        self.setLayout(column(controls, (self.curves, 1), margin=4, gap=2))
        for number in (self.when, self.starts):
            number.valueChanged.connect(self.refresh)
        self.curves.picked.connect(self._pick)
        self.curves.read.connect(self.working.say)
        inspection.rival_changed.connect(self.refresh)

    def show_study(self, path: Path) -> None:
        """Offer this study's treatments."""
        try:
            study = Study(path)
            treatments = study.treatment_names()
        except UserError as error:
            self.working.complain(str(error))
            return
        self.study, self._treatments = study, treatments
        offer(self.subject, [OWN, EVERY, *treatments])
        self.refresh()

    def case_changed(self) -> None:
        """Moving the varied knob leaves the curve as it is, so what is under way may still be wanted."""
        self.refresh()

    def clear(self) -> None:
        if not self.inspection.episode:
            self.trial = None
            self.curves.clear()
            self._abandon()

    def draw(self, episode: Episode) -> None:
        controller, rival, chosen = episode.controller, self.inspection.rival, self.subject.currentIndex()
        knob = self._fit_controls(controller)
        step = round(self.when.value() / controller.task.time_step)
        trial = sweep_of(controller, self.inspection.case, knob.name, step, round(self.starts.value()))
        if self.study and chosen:
            names = self._treatments if chosen < FIRST_TREATMENT else [self._treatments[chosen - FIRST_TREATMENT]]
            work = partial(_test_treatments, self.study, names, controller, trial)
            curves = self.computed((self.study, *names, controller.task, trial), work)
            colours = [self._treatments.index(curve.name) for curve in curves or ()]
        else:
            curves = self.computed(
                (controller, rival, trial), partial(robustness, controller.task, _pair(controller, rival), trial)
            )
            colours = list(SERIES)
        if not curves:
            self.trial = None
            self.curves.clear()
            self.working.say("")
            return
        self.trial = trial
        self.curves.show_curves(
            curves,
            colours,
            replace(knob, label=title_of(knob)),
            trial.values,
            self.inspection.value(knob.name, trial.step),
        )
        self.working.say("Click to replay a value.")

    def table(self) -> Table:
        assert self.trial
        curves, outcomes = self.curves.shown, [outcome.name for outcome in self.curves.shown[0].task.outcomes]
        rows = [
            (curve.name, *numbers)
            for curve in curves
            for numbers in np.column_stack(
                (self.trial.values, curve.mean, *curve.quartiles, curve.success, curve.shares)
            ).tolist()
        ]
        return ("controllers", self.trial.knob, "mean", "lower_quartile", "upper_quartile", "success", *outcomes), rows

    def _fit_controls(self, controller: Controller) -> Knob:
        knobs, chosen = (
            list(knobs_in(controller.task, self.inspection.case).values()),
            self._knob_names[self.knob.currentIndex() :][:1],
        )
        self._knob_names = [knob.name for knob in knobs]
        offer(self.knob, [title_of(knob) for knob in knobs])
        wanted = next(
            name for name in (*chosen, *view_of(controller.task).sliders, knobs[0].name) if name in self._knob_names
        )
        with QSignalBlocker(self.knob):  # its label may have changed with the obstacle
            self.knob.setCurrentIndex(self._knob_names.index(wanted))
        knob = knobs[self.knob.currentIndex()]
        self.when.blockSignals(True)
        self.when.setEnabled(not knob.start_only)
        if (prefix := "at " if knob.momentary else "from ") != self.when.prefix() or knob.start_only:
            self.when.setPrefix(prefix)
            self.when.setValue(MOMENT * knob.momentary)
        self.when.blockSignals(False)
        return knob

    def _pick(self, value: float) -> None:
        if trial := self.trial:
            self.inspection.set_case(replace(trial, values=(value,), starts=1).cases(self.curves.shown[0].task)[0])

    def _ask_for_study(self) -> None:
        if path := dialogs.ask_to_open(self, "Test a study's champions", "Studies (*.study)"):
            before = self.study
            self.show_study(path)
            if self.study is not before:
                self.subject.setCurrentText(EVERY)


def _pair(controller: Controller, rival: Controller | None) -> dict[str, list[Controller]]:
    if not rival:
        return {controller.name: [controller]}
    if rival.task.engine != controller.task.engine:
        return {f"{each.name} on {each.task.engine}": [each] for each in (controller, rival)}
    return {controller.name: [controller], f"{rival.name} (rival)": [rival]}


def _test_treatments(
    study: Study, names: list[str], like: Controller, trial: KnobSweep, workers: Workers
) -> list[Curve]:
    groups: dict[str, list[Controller]] = {}
    wanted = {name for name in names if study.task(name).label == like.task.label}
    for run in study.runs():
        if run.treatment in wanted and (champion := study.champion(run)):
            groups.setdefault(run.treatment, []).append(champion.on_engine(like.task.engine))
    if not groups:
        raise UserError(f"There is no champion of the {like.task.label} task there.")
    return robustness(like.task, groups, trial, workers)
