from dataclasses import replace

import pytest

from app.kit import dialogs
from app.kit.theme import theme
from evolution.analysis.colours import SUCCESS
from tests.evolution.analysis import examples


@pytest.fixture
def panel(opening, pilot, monkeypatch):
    monkeypatch.setattr("sim.workers.core_count", lambda: 1)  # each process for Gymnasium takes seconds to start
    return opening(replace(pilot, task=pilot.task.replace(steps=300)), "Robustness")


def test_a_click_on_the_curve_replays_that_point_and_keeps_the_curve(panel, drawn, click_at, pixels):
    panel.knob.setCurrentText("Thruster, main (action 2)")
    [curve] = drawn(panel).curves.shown
    assert curve.fitness.shape == (1, 100, 3)
    assert (curve.success[0], curve.success.max()) == (0, 1)
    assert pixels.count(panel.curves.outcomes, SUCCESS) > 2000
    click_at(panel.curves.scores, panel.trial.values[20], curve.mean[50])
    assert drawn(panel).inspection.value("thruster_main") == panel.trial.values[20]
    assert panel.inspection.replay.fitness == curve.fitness[0, 20, 0]
    assert panel.curves.shown[0] is curve
    assert panel.curves.markers[0].value() == panel.trial.values[20]


def test_superseded_curves_are_never_drawn(panel, drawn, monkeypatch):
    shown, show = [], panel.curves.show_curves
    monkeypatch.setattr(panel.curves, "show_curves", lambda *given: (shown.append(panel.trial), show(*given)))
    panel.knob.setCurrentText("Wind")
    assert panel.working.bar.isVisible()
    assert not panel.curves.shown
    panel.knob.setCurrentText("Gravity")
    panel.inspection.set_knobs({"sensor_noise": 0.1})
    drawn(panel)
    assert {(trial.knob, trial.case) for trial in shown} == {("gravity", panel.inspection.case)}
    assert not panel.working.bar.isVisible()


def test_leaving_the_tab_drops_the_work_and_returning_takes_it_up(panel, drawn):
    tabs = panel.window().tabs
    panel.knob.setCurrentText("Dead sensor")
    tabs.setCurrentIndex(0)
    assert not drawn(panel).curves.shown
    tabs.setCurrentWidget(panel)
    assert drawn(panel).curves.shown[0].fitness.shape == (1, 9, 3)


def test_a_momentary_knob_acts_in_mid_flight(panel, drawn):
    panel.knob.setCurrentText("Wipe memory")
    assert drawn(panel).trial.step == 100


def test_the_other_engine_gets_a_curve_on_the_same_starts(panel, drawn, pixels):
    panel.knob.setCurrentText("Wipe memory")
    panel.starts.setValue(2)
    panel.inspection.compare_engines()
    fast, reference = drawn(panel).curves.shown
    assert (fast.name, reference.name) == ("heuristic on fast", "heuristic on gymnasium")
    assert fast.fitness == pytest.approx(reference.fitness, abs=15)
    assert pixels.count(panel.curves.scores, theme.series(3)) > 20


def test_a_studys_treatments_are_tested_together(panel, drawn, monkeypatch):
    study = examples.landers()
    panel.knob.setCurrentText("Dead neuron")
    monkeypatch.setattr(dialogs, "ask_to_open", lambda *_: study.path)
    panel.open.click()
    assert [(curve.name, len(curve.fitness)) for curve in drawn(panel).curves.shown] == [("Staged", 2), ("Reward", 2)]
    panel.subject.setCurrentText("Reward")
    assert [curve.name for curve in drawn(panel).curves.shown] == ["Reward"]


def test_a_study_of_another_task_and_a_foreign_file_get_messages(panel, drawn, tmp_path):
    panel.show_study(examples.walls().path)
    panel.subject.setCurrentIndex(1)
    assert "no champion of the lander task" in drawn(panel).working.message.text()
    assert not panel.curves.shown
    (tmp_path / "notes.study").write_text("notes")
    panel.show_study(tmp_path / "notes.study")
    assert "notes.study" in panel.working.message.text()
