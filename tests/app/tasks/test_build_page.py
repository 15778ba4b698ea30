import shutil
from pathlib import Path

import mujoco
import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from evolution.studies.design.design import Design
from sim.tasks.robot.builder.body import BODIES, Body
from sim.tasks.robot.task import RobotTask
from sim.tasks.robot.trial import try_out

SHAPES = Path(__file__).parents[2] / "data" / "every-shape.xml"


@pytest.fixture
def settled(user):
    def wait(window):
        user.wait(lambda: not window.notice.jobs.busy and not window.build.preview.jobs.busy)
        return window.build.preview.tried

    return wait


@pytest.fixture
def page(window, user, settled):
    user.click(window.gallery.build)
    settled(window)
    return window.build


def choose(page, title):
    (menu := page.robots.menu()).aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == title).trigger()


def test_an_edit_shows_in_the_preview_and_a_drag_is_undone_at_once(window, page, settled, pixels):
    stage, legs = page.preview.stage, page.form.editors["legs"].slider
    assert stage.accessibleDescription().startswith("Stands")
    page.preview.clock.pause()
    before = pixels(stage)
    QTest.keyClick(legs, Qt.Key.Key_Right)
    settled(window)
    assert pixels.changed(before, pixels(stage)) > 0.01
    QTest.keyClick(legs, Qt.Key.Key_Right)
    assert settled(window).task.body == Body(legs=10)
    assert "30 motors" in stage.accessibleDescription()
    assert "mujoco" in page.preview.notice.text()  # it has more freedoms than the fast engine takes
    page.undo.click()
    assert (settled(window).task.body, page.undo.isEnabled(), legs.value()) == (Body(), False, 2)


def test_every_setting_has_an_editor_that_reaches_both_of_its_limits(page):
    assert {path.partition(".")[0] for path in page.form.editors} == set(Body.model_fields)
    for path, editor in page.form.editors.items():
        if hasattr(editor, "slider") and editor.isVisible() and not path.startswith("segments"):
            for key, limit in ((Qt.Key.Key_Home, editor.box.minimum()), (Qt.Key.Key_End, editor.box.maximum())):
                QTest.keyClick(editor.slider, key)
                assert page.robot["body"][path] == pytest.approx(limit, rel=0.03), path
                assert not page.problem.isVisible(), page.problem.text()
            page.undo.click()


def test_a_robot_that_cannot_be_built_is_explained_and_cannot_be_sent(window, page, settled):
    page.form.editors["legs"].box.setValue(7)
    assert page.problem.text().startswith("Legs is 7, but must be even")
    assert not any(button.isEnabled() for button in (page.send, page.evolve, page.saver))
    page.form.editors["legs"].box.setValue(8)
    assert (settled(window).task.body.legs, page.problem.isVisible(), page.send.isEnabled()) == (8, False, True)


def test_a_saved_robot_loads_in_mujoco_and_comes_back_as_sliders(window, page, user, settled, tmp_path, launch):
    choose(page, "Biped")
    page.form.editors["segments"].box.setValue(3)
    page.form.editors["segments.2"].box.setValue(0.11)
    body = BODIES["biped"].replace(segments=(0.24, 0.24, 0.11))
    user.expect(tmp_path / "mine")
    user.click(page.saver)
    assert mujoco.MjModel.from_xml_path(str(tmp_path / "mine.xml")).nu == 10
    assert settled(launch()).task.body == body  # the next launch remembers it
    choose(page, "Ant")
    assert (settled(window).task.model, page.form.isVisible()) == ("ant", False)
    window.files.open(tmp_path / "mine.xml")
    assert (settled(window).task.body, page.form.isVisible()) == (body, True)


def test_a_built_robot_goes_to_a_design_that_can_sweep_its_legs(window, page, user):
    choose(page, "Biped")
    page.form.editors["legs"].box.setValue(4)
    user.click(page.send)
    design = window.design.plan.design()
    assert (window.page, design.treatments[0].task.body) == ("design", BODIES["biped"].replace(legs=4))
    assert Design.from_toml(design.to_toml()) == design
    user.click(window.design.form.rows["task.body.legs"].sweep)
    user.type(window.design.form.rows["task.body.legs"].values, "2, 6")
    assert [len(each.treatment.task.actuators) for each in window.design.plan.design().variants()] == [8, 24]


def test_evolve_starts_a_study_of_the_robot(window, page, user):
    user.click(page.evolve)
    user.wait(lambda: window.watch.best.preview.inspection.replay)
    assert (window.page, window.watch.best.controller.task.body) == ("watch", Body())


def test_a_file_is_previewed_reloaded_and_kept_by_its_design(window, page, user, settled, tmp_path):
    path = Path(shutil.copy(SHAPES, tmp_path))
    user.expect(path)
    user.click(page.opener)
    assert settled(window).task.actuators == ("front", "rear", "wheel")
    path.write_text(SHAPES.read_text().replace('name="wheel" axis', 'name="spin" axis'))
    user.click(page.reload)
    assert settled(window).task.actuators[2] == "spin"
    path.write_text(SHAPES.read_text().replace('type="sphere"', 'type="ball"'))
    user.click(page.reload)
    assert settled(window).task.actuators[2] == "spin"
    assert f"{path}, line 12" in window.notice.message.text()
    path.unlink()
    user.click(page.send)
    assert window.design.plan.design().treatments[0].task.actuators[2] == "spin"


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({}, "Stands"),
        ({"foot_length": 0}, "Falls over"),
        ({"legs": 6, "stance": "sprawled", "stiffness": 0, "lift_travel": 1.5, "knee_travel": 1.5}, "Sinks"),
    ],
)
def test_the_preview_says_whether_it_stands(changes, verdict):
    assert try_out(RobotTask(model="biped", body=changes)).verdict.startswith(verdict)


def test_flexing_moves_each_joint_in_its_turn():
    task = RobotTask(model="hexapod")
    angles = try_out(task, flex=True).frames["qpos"][125:-1, 7:].reshape(3, 100, 6, 3)  # turn, step, leg, joint
    assert np.ptp(angles, axis=1).mean(axis=1).argmax(axis=1).tolist() == [0, 1, 2]
