import numpy as np
from PySide6.QtCore import Qt

from sim.cases import Case

Key = Qt.Key


def test_keys_fly_the_lander_against_the_champions_ghost(qtbot, inspecting, pilot, settle, pixels):
    page = inspecting(pilot)
    inspection, view, clock = page.inspection, page.viewport, page.inspection.clock
    inspection.set_knobs({"gravity": 9})
    qtbot.mouseClick(page.toolbar.fly, Qt.MouseButton.LeftButton)
    settle(page)
    assert (clock.step, clock.playing, view.accessibleDescription()) == (0, False, "■ You, against heuristic")
    assert inspection.ghost.case == Case.of(0, gravity=9)
    assert not pixels.count(view, "#ff9a1f")

    clock.set_awake(False)  # the test moves the playhead itself
    script = (
        (0, qtbot.keyPress, Key.Key_Up),
        (10, qtbot.keyPress, Key.Key_Left),
        (15, qtbot.keyRelease, Key.Key_Left),
        (20, qtbot.keyRelease, Key.Key_Up),
        (25, qtbot.keyPress, Key.Key_Right),
        (27, qtbot.keyRelease, Key.Key_Right),
    )
    for step, act, key in script:
        clock.seek(step)
        act(view, key)
    settle(page)
    actions = np.repeat((2, 1, 2, 0, 3, 0), (10, 5, 5, 5, 2, 13))
    assert np.array_equal(inspection.replay.frames["action"][:40], actions)
    assert clock.playing
    clock.seek(5)
    assert pixels.count(view, "#ff9a1f") > 5

    clock.seek(inspection.replay.steps)
    assert page.toolbar.fly.text() == "Fly it yourself"
    _, result, ghost = view.accessibleDescription().splitlines()
    assert (result.split(" ·")[0], ghost.split(" ·")[0]) == ("Crashed", "Ghost: landed")
    assert page.perturb.changes.list.item(0).text() == "Gravity: 9 m/s²"
    assert page.perturb.changes.list.item(1).text() == "Manual control: 6 changes"


def test_escape_gives_the_arrows_back_to_the_playhead(qtbot, inspecting, pilot, walker, settle):
    page = inspecting(pilot)
    page.toolbar.fly.click()
    settle(page)
    qtbot.keyClick(page.viewport, Key.Key_Escape)
    qtbot.keyClick(page.viewport, Key.Key_Right)
    assert (page.inspection.clock.step, len(page.inspection.changes)) == (1, 1)
    assert not inspecting(walker).toolbar.fly.isVisible()
