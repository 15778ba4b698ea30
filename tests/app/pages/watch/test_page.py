import subprocess
import sys
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from time import sleep

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QTabWidget

from app.kit.forms.form import TreatmentForm
from app.kit.numbers import NumberBox
from app.kit.theme import theme
from evolution.metrics import Metric
from evolution.plugins import load_plugin
from evolution.runs.advance import Until, advance_together
from evolution.runs.latest import latest_population
from evolution.studies.creating import create_study, extend_study
from evolution.studies.store.rows import Status
from evolution.studies.study import Study
from sim.errors import UserError
from sim.tasks.quadruped.task import WallTask

MAIN = Path(__file__).parents[4] / "main.py"
ENDLESS = 1_000_000


@pytest.fixture
def finish(window, user):
    def finish(design=None):
        if design:
            window.start(design)
        user.wait(lambda: window.watch.state.text().startswith("Finished") and not window.watch.watching.jobs.busy)
        return window.watch

    return finish


def statuses(page):
    return [run.status for run in page.table.runs]


def titles(page):
    return [chart.title.currentText() for chart in page.plots.charts if chart.isVisible()]


def history(study, run):
    return {name: values for name, values in study.history(run).items() if name != "seconds"}


def test_a_seed_gives_the_same_run_as_the_command_despite_pausing_and_stopping(
    window, user, finish, tiny, tmp_path, monkeypatch
):
    def held_short_of_the_end(treatment, turns, workers):
        """However fast the machine, the run cannot end until it has been paused and stopped."""
        while turns[0].checkpoint and not stopped:
            workers.watch(0)
            sleep(0.01)
        return advance_together(treatment, turns if stopped else [replace(turns[0], until=Until(5))], workers)

    design, stopped = tiny(40), []
    monkeypatch.setattr("evolution.studies.hosts.slices.advance_together", held_short_of_the_end)
    design.save(tmp_path / "design.toml")
    window.show_page("design")
    window.design.open(tmp_path / "design.toml")
    user.click(window.design.start)
    page = window.watch
    user.wait(lambda: page.table.runs[0].generations)
    user.click(page.pause)
    user.wait(lambda: page.state.text().startswith("Paused"))
    user.click(page.stop)
    user.wait(lambda: page.state.text().startswith("Stopped"))
    assert window.study.runs()[0].generations == 5
    stopped.append(True)
    user.click(page.start)
    finish()

    command = [sys.executable, MAIN, "run", tmp_path / "design.toml", "--out", tmp_path / "command.study"]
    subprocess.run([*command, "--workers", "1"], check=True, capture_output=True)
    other = Study(tmp_path / "command.study")
    np.testing.assert_equal(history(window.study, 1), history(other, 1))
    np.testing.assert_equal(window.study.champion(1).genome, other.champion(1).genome)


def test_plots_show_each_treatment_in_its_colour_beside_a_moving_champion(user, finish, tiny, pixels):
    page = finish(tiny(12, replicates=3, names=("<b>x", "Other")))
    assert titles(page)[:5] == [
        "Best fitness (m)",
        "Arrival rate",
        "Diversity",
        "Behavioural diversity",
        "Tiebreaks (individuals)",
    ]
    plot = page.plots.charts[0].plot
    grouped = pixels(plot)
    assert pixels.count(plot, theme.series(1), 50) > 100  # equal treatments coincide, and the second is on top
    user.choose(page.plots.grouping, "Single")
    user.wait(lambda: pixels.changed(grouped, pixels(plot)) > 0.05)
    page.plots.legend.item(1).setCheckState(Qt.CheckState.Unchecked)
    user.wait(lambda: titles(page)[0] == "Fitness (m)" and pixels.count(plot, theme.series(0), 50) > 100)
    best = page.watching.reading.curves["best_fitness"]["<b>x"].each
    assert plot.viewRange()[1][0] <= best.min() < best.max() <= plot.viewRange()[1][1]
    user.choose(page.plots.axis, "Episodes")
    user.wait(lambda: plot.viewRange()[0][1] >= 12 * 8 * 2)

    user.wait(lambda: page.best.preview.inspection.replay)
    still = pixels(page.best.preview.viewport)
    user.wait(lambda: pixels.changed(still, pixels(page.best.preview.viewport)) > 0.002)
    assert page.best.heading.text() == "Champion"


def test_a_lander_study_gets_its_own_plots_with_stage_changes_marked(finish, tiny):
    page = finish(tiny(9, task={"kind": "lander"}, algorithm={"kind": "neat", "population": 10}))
    assert titles(page) == ["Fitness", "Landing rate", "Stage bonuses", "Diversity", "Species", "Network"]
    marks = [item.value() for item in page.plots.charts[0].plot.items() if isinstance(item, pg.InfiniteLine)]
    assert sorted(marks) == [4, 7]


def test_clicking_a_point_inspects_that_runs_champion_of_that_generation(window, user, finish, tiny):
    page = finish(tiny(12, replicates=2, validation={"every": 1}))
    user.choose(page.plots.grouping, "Single")
    user.choose(page.plots.axis, "Episodes")
    user.wait(lambda: not page.watching.jobs.busy)
    plot, second = page.plots.charts[2].plot, window.study.history(2)
    plot.grab()
    point = plot.getViewBox().mapViewToScene(QPointF(second["episodes"][6], second["diversity"][6]))
    QTest.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=plot.mapFromScene(point))
    user.wait(lambda: window.page == "inspect")
    assert window.inspect.inspection.controller.name == "Tiny, replicate 2, generation 7"


def test_any_member_of_the_latest_population_can_be_inspected(window, user, finish, tiny):
    def pick_the_worst(dialog):
        tabs = dialog.findChild(QTabWidget)
        tabs.setCurrentIndex(1)
        tabs.currentWidget().setCurrentRow(7)

    page = finish(tiny())
    user.expect(pick_the_worst)
    user.click(page.pick)
    user.wait(lambda: window.page == "inspect")
    population = latest_population(window.study.treatment("Tiny"), window.study.checkpoint(1))
    worst = population.controllers[np.argsort(-population.combined, kind="stable")[-1]]
    np.testing.assert_equal(window.inspect.inspection.controller.genome, worst.genome)


def test_single_runs_are_paused_cancelled_and_retried(window, user, tiny):
    window.start(tiny(ENDLESS, replicates=2))
    page = window.watch
    user.wait(lambda: page.table.runs[0].generations)
    page.table.selectRow(0)
    for order, status in (("pause", "paused"), ("resume", "running"), ("cancel", "cancelled"), ("retry", "running")):
        user.click(page.orders[order])
        user.wait(lambda status=status: statuses(page)[0] == status)
        assert statuses(page)[1] in (Status.RUNNING, Status.WAITING)
    assert "left" in page.state.text()


def test_a_failed_run_says_why_and_can_be_retried(window, user, finish, tiny, monkeypatch):
    def refuse(*_):
        raise UserError("The engine is on fire.")

    with monkeypatch.context() as patch:
        patch.setattr("evolution.studies.hosts.slices.advance_together", refuse)
        window.start(tiny())
        user.wait(lambda: window.watch.state.text().startswith("Failed"))
    assert "on fire" in window.watch.state.text()
    user.click(window.watch.orders["retry"])
    assert statuses(finish()) == [Status.DONE]


def test_it_says_that_kernels_are_compiling_and_can_be_stopped_meanwhile(window, user, tiny, monkeypatch):
    def compile_for_ever(task, workers):
        workers.gather([Future()], lambda: 0.0)

    monkeypatch.setattr(WallTask, "compiled", lambda task: False)
    monkeypatch.setattr(WallTask, "prepare", compile_for_ever)
    window.start(tiny())
    user.wait(lambda: "Compiling" in window.watch.state.text())
    user.click(window.watch.stop)
    user.wait(window.watch.start.isEnabled)


def test_closing_in_mid_run_keeps_every_finished_generation(window, user, tiny):
    window.start(tiny(ENDLESS))
    user.wait(lambda: window.watch.table.runs[0].generations > 50)
    seen = window.watch.table.runs[0].generations
    assert window.close()
    (run,) = window.study.runs()
    assert len(window.study.history(run)["best_fitness"]) == run.generations >= seen
    assert not window.study.being_written()


def test_a_finished_study_is_extended_and_then_branched(window, user, finish, tiny):
    def raise_totals(dialog):
        for box, total in zip(dialog.findChildren(NumberBox), (12, 2), strict=True):
            box.setValue(total)

    page = finish(tiny())
    user.expect(raise_totals)
    user.click(page.extend)
    assert [run.generations for run in finish().table.runs] == [12, 12]

    page.table.selectRow(1)
    user.expect(lambda dialog: user.type(dialog.findChild(TreatmentForm).rows["algorithm.mutations"].editor, "9"))
    user.click(page.branch)
    branch = finish().table.runs[2]
    assert (branch.origin, branch.generations) == ("Tiny, replicate 2, generation 12", 24)
    assert window.study.treatment(branch.treatment).algorithm.mutations == 9


def test_a_study_that_a_command_is_writing_is_watched_and_can_then_be_taken_over(launch, user, tiny, tmp_path):
    study = create_study(tmp_path / "theirs.study", tiny(ENDLESS))
    with subprocess.Popen([sys.executable, MAIN, "resume", study.path, "--workers", "1"]) as command:
        try:
            window = launch(study.path)
            user.wait(lambda: window.study and "in a command" in window.watch.state.text())
            first = window.watch.table.runs[0].generations
            user.wait(lambda: window.watch.table.runs[0].generations > first)
            assert not window.watch.start.isEnabled()
            assert not window.watch.extend.isEnabled()
        finally:
            command.kill()
    user.wait(window.watch.start.isEnabled)


def test_a_gymnasium_environment_is_chosen_in_the_form_and_watched_in_its_own_pictures(window, user, finish, pixels):
    window.show_page("design")
    form = window.design.form
    user.choose(form.rows["task"].editor, "Gymnasium")
    assert form.rows["task.id"].editor.completer().model().rowCount() > 20
    for path, text in (
        ("task.id", "acrobot-v1"),
        ("task.steps", "9"),
        ("algorithm.population", "6"),
        ("generations", "2"),
    ):
        user.type(form.rows[path].editor, text)
    user.click(window.design.start)
    page = finish()
    assert (window.study.title, window.study.champion(1).task.id) == ("Adapted from wall-lexicase", "Acrobot-v1")
    user.wait(lambda: pixels.count(page.best.preview.viewport, "#00cccc") > 300)  # the colour of its links


def test_a_run_that_mostly_diverges_is_pointed_out(user, finish, tiny):
    body = {"max_torque": 1, "spring": 2, "segment_mass": 0.1, "head_mass": 0.5}
    assert not finish(tiny(1)).warning.isVisible()
    page = finish(tiny(1, task={"kind": "wall", "body": body}))
    user.wait(lambda: page.warning.isVisible() and "Lower max_torque" in page.warning.text())


def test_it_asks_before_a_study_goes_on_with_an_edited_plugin(window, user, finish, tiny, tmp_path, monkeypatch):
    def load(value):
        (tmp_path / "mine.py").write_text(
            "from evolution.metrics import Metric\n"
            f"class Mine(Metric, kind='mine'):\n    def measure(self, snapshot): return {{'mine': {value}}}"
        )
        load_plugin(tmp_path / "mine.py")

    monkeypatch.setattr(Metric, "kinds", dict(Metric.kinds))
    monkeypatch.setattr("sim.pluggable._installed", {})
    load(1)
    page = finish(tiny(2, metrics=["mine"]))
    extend_study(window.study.path, generations=3)
    load(2)
    user.expect(True)
    page.start_study()
    user.wait(lambda: not user.answers and window.study.runs()[0].status is Status.DONE)
    assert window.study.history(1)["mine"].tolist() == [1, 1, 2]
