from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from app.kit.theme import theme
from app.replay.preview import Preview
from app.replay.world import scene
from sim.cases import Case


@pytest.fixture
def preview(qtbot):
    made = Preview()
    qtbot.addWidget(made)
    made.resize(640, 400)
    with qtbot.waitExposed(made):
        made.show()
    yield made
    made.shutdown()


def test_the_walker_moves_and_fails_when_the_wall_is_raised(qtbot, preview, walker, settle, pixels):
    preview.show_controller(walker)
    settle(preview)
    start, clock = pixels(preview.viewport), preview.inspection.clock
    first = clock.step
    qtbot.waitUntil(lambda: abs(clock.step - first) > 20, timeout=20_000)
    assert pixels.changed(start, pixels(preview.viewport)) > 0.01
    easy = preview.inspection.replay.fitness

    clock.pause()
    low = pixels(preview.viewport)
    qtbot.keyClick(preview.controls["wall_height"].slider, Qt.Key.Key_End)
    settle(preview)
    scores = walker.task.evaluate(walker.network, [walker.genome], [Case.of(wall_height=0.2)])
    assert preview.inspection.replay.fitness == scores.fitness.item() < easy
    assert f"−{-scores.fitness.item():.3f} m" in preview.viewport.accessibleDescription()
    assert pixels.changed(low, pixels(preview.viewport)) > 0.02


def test_sliders_outlast_a_new_champion_and_follow_a_new_task(preview, walker, pilot, settle):
    preview.show_controller(walker)
    preview.controls["wall_height"].slider.setValue(70)
    preview.show_controller(replace(walker, name="next"))
    settle(preview)
    assert preview.inspection.replay.case == Case.of(wall_height=0.07)
    preview.show_controller(pilot)
    preview.controls["thruster_main"].slider.setValue(0)
    settle(preview)
    assert [f"action {n}" in control.knob.label for n, control in enumerate(preview.controls.values(), 1)] == [True] * 3
    assert "Crashed" in preview.viewport.accessibleDescription()


@pytest.mark.parametrize("halt", [Preview.hide, lambda preview: preview.inspection.clock.pause()])
def test_nothing_is_painted_while_hidden_or_paused(qtbot, preview, walker, settle, halt):
    preview.show_controller(walker)
    settle(preview)
    halt(preview)
    qtbot.waitUntil(lambda: not preview.viewport._rest.isActive())
    qtbot.wait(100)
    with qtbot.assertNotEmitted(preview.viewport.painted, wait=150):
        step = preview.inspection.clock.step
    assert preview.inspection.clock.step == step


def test_a_shove_can_be_undone_without_moving_the_sliders(preview, walker):
    preview.show_controller(walker)
    preview.controls["wall_height"].slider.setValue(70)
    assert not preview.undo.isVisible()
    preview.inspection.set_knobs({"shove_x": 2}, step=30)
    assert preview.undo.isVisible()
    preview.undo.click()
    assert preview.inspection.case == Case.of(wall_height=0.07)


def test_superseded_episodes_are_never_shown(preview, walker, settle):
    shown = []
    preview.inspection.replayed.connect(lambda: shown.append(preview.inspection.replay.case))
    preview.show_controller(walker)
    for notch in range(30, 60):
        preview.controls["wall_height"].slider.setValue(notch)
    settle(preview)
    assert shown == [Case.of(wall_height=0.059)]


def test_without_opengl_a_side_view_gives_the_reason(monkeypatch, preview, walker, settle, pixels):
    monkeypatch.setattr("app.replay.world.renderer.QOpenGLContext.create", lambda _: False)
    monkeypatch.setattr(scene, "renderer", scene.renderer.__wrapped__)
    preview.show_controller(walker)
    settle(preview)
    assert preview.viewport.picture.scene.notice == "Side view: the graphics driver offers no OpenGL."
    assert pixels.count(preview.viewport, theme.series(0)) > 2000
