from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from sim.tasks.lander.heuristic import heuristic


def test_a_floating_replay_draws_takes_keys_and_docks_when_closed(window, user, pixels, qtbot):
    window.show_controller(heuristic())
    page, clock = window.inspect, window.inspect.inspection.clock
    user.wait(lambda: page.inspection.replay)
    docked, tabs = page.viewport.size(), page.tabs.height()
    user.click(page.stage.button)
    qtbot.waitExposed(page.stage.pane)
    assert page.viewport.window() is not window
    user.wait(lambda: page.tabs.height() > 1.5 * tabs)
    assert pixels(page.viewport).std() > 10
    QTest.keyClick(page.viewport, Qt.Key.Key_Space)
    assert not clock.playing
    page.stage.pane.close()
    user.wait(lambda: page.viewport.size() == docked)
    assert page.viewport.window() is window
    assert page.viewport.isVisible()
    assert not page.stage.button.isChecked()


def test_a_floating_best_follows_the_run_from_another_page_and_closes_with_the_window(window, user, tiny):
    window.start(tiny(1_000_000))
    best = window.watch.best
    user.wait(lambda: best.controller)
    user.click(window.watch.dock.button)
    window.show_page("gallery")
    window.watch.stop.click()
    user.wait(lambda: best.heading.text() == "Champion")
    assert best.isVisible()
    window.close()
    assert not best.isVisible()
