import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractButton, QComboBox, QPushButton, QScrollArea

from app.kit.theme import theme
from sim.cases import Case, Change
from sim.errors import UserError

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton


def drag(qtbot, widget, start, by):
    qtbot.mousePress(widget, LEFT, pos=start)
    qtbot.mouseMove(widget, start + by)
    qtbot.mouseRelease(widget, LEFT, pos=start + by)


def pick(qtbot, box, index):
    while box.currentIndex() != index:
        qtbot.keyClick(box, Key.Key_Down if box.currentIndex() < index else Key.Key_Up)


def test_keys_and_buttons_drive_the_one_clock(qtbot, inspecting, walker, pixels):
    page = inspecting(walker)
    clock, view, transport = page.inspection.clock, page.viewport, page.transport
    start = pixels(view)
    qtbot.keyClick(view, Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    qtbot.keyClick(view, Key.Key_Comma)
    qtbot.mouseClick(transport.forward, LEFT)
    assert (clock.step, transport.time.text()) == (10, "0.20 s · step 10")
    transport.scrubber.setValue(400)
    assert clock.step == 400
    assert pixels.changed(start, pixels(view)) > 0.1
    qtbot.keyClick(view, Key.Key_End)
    assert transport.scrubber.value() == page.inspection.replay.steps
    qtbot.keyClick(view, Key.Key_Home)
    assert pixels.changed(start, pixels(view)) == 0
    qtbot.keyClick(view, Key.Key_Plus)
    qtbot.keyClick(view, Key.Key_Space)
    assert (clock.speed, clock.playing) == (2, True)
    qtbot.waitUntil(lambda: clock.step > 0, timeout=20_000)
    qtbot.mouseClick(transport.play, LEFT)
    assert not clock.playing


def test_the_camera_orbits_resets_and_stops_following(qtbot, inspecting, walker, pixels):
    page = inspecting(walker)
    view, corner = page.viewport, QPoint(800, 150)
    qtbot.mouseMove(view, corner)
    qtbot.wait(20)
    start = pixels(view)
    drag(qtbot, view, corner, QPoint(-90, 30))
    assert pixels.changed(start, pixels(view)) > 0.1
    qtbot.mouseDClick(view, LEFT, pos=corner)
    assert pixels.changed(start, pixels(view)) == 0
    near = pixels.count(view, theme.series(0), 40)
    qtbot.keyClick(view, Key.Key_F)
    assert 0 < pixels.count(view, theme.series(0), 40) < near * 0.7
    assert not page.inspection.changes


def test_a_change_from_the_playhead_keeps_the_past_and_shows_the_ghost(qtbot, inspecting, walker, settle, pixels):
    page = inspecting(walker)
    inspection, friction = page.inspection, page.perturb.controls["friction"]
    undisturbed, start = inspection.replay, pixels(page.viewport)
    inspection.clock.seek(100)
    pick(qtbot, page.perturb.when, 1)
    qtbot.keyClick(friction.slider, Key.Key_Home)
    settle(page)
    assert inspection.ghost is undisturbed
    assert np.array_equal(inspection.replay.frames["bodies"][:101], undisturbed.frames["bodies"][:101])
    assert page.perturb.changes.list.item(0).text() == "Friction: 0 from 2.00 s"
    _, result, ghost = page.viewport.accessibleDescription().splitlines()
    assert f"{-inspection.replay.fitness:.3f} m" in result
    assert ghost.startswith(f"Ghost: {walker.task.outcomes[undisturbed.outcome].name} · fitness")
    assert ghost.endswith(f"{abs(undisturbed.fitness):.3f} m")

    inspection.clock.seek(0)
    assert friction.box.value() == 2
    qtbot.mouseClick(page.perturb.changes.reset, LEFT)
    settle(page)
    assert (inspection.replay, inspection.ghost) == (undisturbed, None)
    assert pixels.changed(start, pixels(page.viewport)) == 0


def test_one_drag_makes_one_change_while_the_playhead_moves(qtbot, inspecting, walker):
    page = inspecting(walker)
    slider = page.perturb.controls["gravity"].slider
    pick(qtbot, page.perturb.when, 1)
    page.inspection.clock.seek(50)
    slider.setSliderDown(True)
    for step in (60, 70, 80):
        page.inspection.clock.seek(step)
        slider.setValue(step)
    slider.setSliderDown(False)
    assert page.inspection.changes == (Change(knob="gravity", value=0.8, step=50),)


@pytest.mark.parametrize("name", ["walker", "pilot"])
def test_every_control_sets_its_knob_and_can_be_undone(request, qtbot, inspecting, settle, name):
    page = inspecting(request.getfixturevalue(name))
    inspection, controls = page.inspection, page.perturb.controls
    assert set(controls) == set(inspection.controller.task.knobs) - {"manual"}
    inspection.clock.seek(10)
    for control in controls.values():
        if hasattr(control, "button"):
            control.button.click()
        elif isinstance(control.box, QComboBox):
            qtbot.keyClick(control.box, Key.Key_End)
        else:
            control.box.setValue(control.box.maximum())
    settle(page)
    made = {change.knob: change for change in inspection.replay.case.changes}
    for knob in (control.knob for control in controls.values()):
        highest = knob.low + len(knob.choices) - 1 if knob.choices else knob.high
        assert made[knob.name].value == pytest.approx(highest, abs=0.01)
        assert made[knob.name].step == 10 * knob.momentary
    assert made["dead_neuron"].value == inspection.controller.network.layers[0] - 1

    changes = page.perturb.changes.list
    qtbot.mouseClick(changes.viewport(), LEFT, pos=QPoint(10, 10))
    assert len(inspection.changes) == len(controls) - 1
    for control in controls.values():
        control.reset.click()
    assert not inspection.changes


def test_a_slider_that_is_put_back_leaves_no_change(qtbot, inspecting, walker):
    page = inspecting(walker)
    slider = page.perturb.controls["wall_height"].slider
    qtbot.keyClick(slider, Key.Key_Right)
    assert page.inspection.case == Case.of(wall_height=0.021)
    qtbot.keyClick(slider, Key.Key_Left)
    assert not page.inspection.changes


def test_dragging_the_robot_shoves_it_that_way(qtbot, inspecting, walker, settle):
    page = inspecting(walker)
    view, inspection = page.viewport, page.inspection
    inspection.clock.seek(120)
    head = view.picture.scene.handle(QRectF(view.rect()), view.picture.shots[0], 120).center().toPoint()
    drag(qtbot, view, head, QPoint(-150, 0))
    settle(page)
    assert {change.step for change in inspection.changes} == {120}
    shoved, left_alone = (r.frames["bodies"]["position"][130, 0] for r in (inspection.replay, inspection.ghost))
    assert shoved[0] < left_alone[0] - 0.01
    assert inspection.clock.playing


def test_the_papers_fault_is_one_click(qtbot, inspecting, pilot, settle, pixels):
    page = inspecting(pilot)
    page.inspection.clock.seek(100)
    healthy = pixels(page.viewport)
    qtbot.mouseClick(next(b for b in page.perturb.findChildren(QPushButton) if "35%" in b.text()), LEFT)
    settle(page)
    assert page.inspection.replay.case == Case.of(0, thruster_left=0.35)
    assert page.perturb.controls["thruster_left"].slider.value() == 35
    assert pixels.changed(healthy, pixels(page.viewport)) > 0.005


def test_a_seed_changes_the_start_and_a_bad_one_is_explained(qtbot, inspecting, pilot, settle, pixels):
    page = inspecting(pilot)
    first = pixels(page.viewport)
    qtbot.mouseClick(page.perturb.next_seed, LEFT)
    settle(page)
    assert (page.inspection.replay.case, page.inspection.ghost) == (Case(seed=1), None)
    assert pixels.changed(first, pixels(page.viewport)) > 0.005
    page.perturb.seed.setText("-4")
    qtbot.keyClick(page.perturb.seed, Key.Key_Return)
    assert page.perturb.problem.isVisible()
    assert "seed" in page.perturb.problem.text()
    assert page.inspection.case.seed == 1


@pytest.mark.parametrize("name", ["walker", "pilot"])
def test_both_engines_show_side_by_side(request, inspecting, settle, pixels, name):
    controller = request.getfixturevalue(name)
    page, reference = inspecting(controller), controller.task.reference_engine
    page.toolbar.commands["With the other engine"].trigger()
    settle(page)
    assert [shot.title for shot in page.viewport.picture.shots] == [
        f"{controller.name} on {engine}" for engine in ("fast", reference)
    ]
    assert pixels.count(page.viewport, theme.series(3), 40) > 100
    page.toolbar.commands["Stop comparing"].trigger()
    settle(page)
    assert pixels.count(page.viewport, theme.series(3), 20) < 20


def test_two_controllers_meet_the_same_changes(inspecting, walker, pilot, settle):
    page = inspecting(walker)
    page.toolbar.commands["With whatever I open next"].trigger()
    page.perturb.controls["wall_height"].slider.setValue(10)
    inspecting(replace(walker, name="idle", genome=np.zeros_like(walker.genome)))
    idle, kept = (episode.replay for episode in page.inspection.episodes)
    assert idle.case == kept.case == Case.of(wall_height=0.01)
    assert idle.fitness < -1.5 < kept.fitness
    with pytest.raises(UserError, match="cannot be compared"):
        page.inspection.compare(pilot)
    assert len(inspecting(pilot).inspection.episodes) == 1


def test_only_champions_of_the_same_task_are_offered_as_rivals(inspecting, walker, pilot, settle):
    for controller in (walker, pilot):
        menu = inspecting(controller).toolbar.champions
        menu.aboutToShow.emit()
        offered = {action.text(): action for action in menu.actions()}
        assert ("heuristic" in offered) == (controller is pilot)
    offered["heuristic"].trigger()
    assert len(inspecting(pilot).viewport.picture.shots) == 2


def test_a_first_compile_is_announced_and_a_missing_engine_is_an_error(qtbot, monkeypatch, inspecting, walker, settle):
    page, released, kind = inspecting(walker), threading.Event(), type(walker.task)

    def prepare(task, workers):
        released.wait(60)
        raise UserError("PyODE is not installed.")

    monkeypatch.setattr(kind, "compiled", lambda task: False)
    monkeypatch.setattr(kind, "prepare", prepare)
    pick(qtbot, page.toolbar.engine, 1)
    qtbot.waitUntil(lambda: page.viewport.notice.isVisible() and "Compiling" in page.viewport.message.text())
    released.set()
    settle(page)
    assert page.viewport.notice.isVisible()
    assert page.viewport.message.text() == "PyODE is not installed."
    assert not page.viewport.picture.shots
    monkeypatch.undo()
    pick(qtbot, page.toolbar.engine, 0)
    settle(page)
    assert page.viewport.picture.shots
    assert not page.viewport.notice.isVisible()


@pytest.mark.parametrize("name", ["walker", "pilot"])
def test_nothing_is_clipped_on_a_small_screen_in_large_type(request, qtbot, inspecting, name):
    theme.apply(dark=True, large=True)
    page = inspecting(replace(request.getfixturevalue(name), name="<b>A very long name</b> " * 20))
    page.inspection.set_knobs({"gravity": 1, "sensor_noise": 0.1, "dead_sensor": 2, "dead_neuron": 1}, step=5)
    qtbot.wait(20)
    assert (page.width(), page.height()) == (1280, 680)
    knobs = page.perturb.findChild(QScrollArea)
    assert knobs.widget().width() <= knobs.viewport().width()
    for clickable in page.toolbar.findChildren(QAbstractButton):
        assert not clickable.isVisible() or clickable.width() >= clickable.sizeHint().width()


def test_the_sliders_are_named_for_the_obstacle_and_go_with_it(inspecting, walker, user, settle):
    page = inspecting(walker)
    controls = page.perturb.controls
    user.choose(controls["obstacle"].box, "trench")
    controls["wall_height"].slider.setValue(50)
    assert controls["wall_height"].name.text() == "Trench depth"
    assert page.perturb.changes.list.item(1).text() == "Trench depth: 0.05 m"
    user.choose(controls["obstacle"].box, "none")
    assert [controls[name].isVisible() for name in ("wall_height", "obstacle_length", "gravity")] == [
        False,
        False,
        True,
    ]
    page.inspection.reset()
    assert (controls["wall_height"].name.text(), controls["wall_height"].isVisible()) == ("Wall height", True)


def test_a_click_on_the_timeline_seeks_and_a_fault_is_marked_there(qtbot, inspecting, walker, settle, pixels):
    page = inspecting(walker)
    timeline, clock = page.transport.scrubber, page.inspection.clock
    qtbot.mouseClick(timeline, LEFT, pos=QPoint(3 * timeline.width() // 4, timeline.height() // 2))
    assert clock.step == pytest.approx(0.75 * clock.last, rel=0.02)
    assert not pixels.count(timeline, theme.colours.bad)
    page.inspection.set_knobs({"friction": 1}, step=100)
    settle(page)
    marked = np.nonzero((np.abs(pixels(timeline) - QColor(theme.colours.bad).getRgb()[:3]) < 20).all(axis=-1))[1]
    qtbot.mouseClick(timeline, LEFT, pos=QPoint(round(marked.mean()), timeline.height() // 2))
    assert clock.step == pytest.approx(100, abs=4)


def test_a_pinned_episode_is_the_ghost_whatever_else_changes(inspecting, walker, pilot, settle):
    page = inspecting(walker)
    inspection, commands = page.inspection, page.toolbar.commands
    inspection.set_knobs({"wall_height": 0.06})
    pinned = settle(page) or inspection.replay
    commands["Pin this episode as the ghost"].trigger()
    inspecting(replace(walker, name="idle", genome=np.zeros_like(walker.genome)))
    inspection.reset()
    settle(page)
    inspection.set_knobs({"wall_height": 0.06})  # the ghost's own case, which must not be taken for this controller's
    settle(page)
    assert inspection.ghost is pinned is not inspection.replay
    commands["Unpin the ghost"].trigger()
    settle(page)
    assert inspection.ghost.case == walker.task.showcase()
    commands["Pin this episode as the ghost"].trigger()
    assert inspecting(pilot).inspection.ghost is None


def test_s_shows_the_side_view(qtbot, inspecting, walker, pixels):
    page = inspecting(walker)
    solid = pixels(page.viewport)
    qtbot.keyClick(page.viewport, Key.Key_S)
    assert pixels.changed(solid, pixels(page.viewport)) > 0.1
    qtbot.keyClick(page.viewport, Key.Key_S)
    assert pixels.changed(solid, pixels(page.viewport)) == 0
