import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from app.pages.inspect.panels.recovery import NO_MAP, RecoveryPanel
from evolution.studies.design.design import Design


def click(plot, x, y):
    place = plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(x, y)))
    QTest.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=place)


def titles(page):
    return [page.tabs.tabText(index) for index in range(page.tabs.count()) if page.tabs.isTabVisible(index)]


@pytest.fixture
def shown(window, user):
    def shown(tab):
        window.watch.tabs.setCurrentWidget(tab)
        user.wait(lambda: tab.found and not tab.jobs.busy)
        tab.grab()  # which lays its plots out
        return tab.found

    return shown


def finish(window, user, design):
    window.start(design)
    user.wait(lambda: window.watch.state.text().startswith("Finished") and not window.watch.watching.jobs.busy)
    return window.watch


def test_a_map_fills_live_a_cell_replays_its_elite_and_the_map_mends_damage(window, user, shown):
    window.start(Design.load("lander-map").changed({"episodes": 10**8}))
    page = window.watch
    user.wait(lambda: page.map.found)
    assert (page.tabs.currentWidget(), titles(page)) == (page.map, ["Plots", "Map", "Cases"])
    first = page.map.found
    user.wait(lambda: page.map.found.qd_score(-600) > first.qd_score(-600))
    user.click(page.stop)
    user.wait(lambda: not page.watching.host.active and page.map.found.generation == page.watching.runs[0].generations)
    found = shown(page.map)
    click(page.map.plot, *found.place_of(elite := len(found.cells) // 2))
    user.wait(lambda: (replay := page.best.preview.inspection.replay) and replay.fitness == found.scores[elite])
    user.click(page.best.inspect)
    inspection, panel = window.inspect.inspection, window.inspect.findChild(RecoveryPanel)
    user.wait(lambda: inspection.replay and inspection.replay.fitness == found.scores[elite])

    window.inspect.tabs.setCurrentWidget(panel)
    inspection.set_knobs({"thruster_main": 0.4})
    user.wait(panel.recover.isEnabled)
    user.click(panel.recover)
    user.wait(lambda: panel.trials)
    assert inspection.controller is panel.trials[0].controller
    for _ in panel.trials:
        panel.advance()
    user.wait(lambda: inspection.replay and inspection.replay.fitness == max(trial.score for trial in panel.trials))
    assert panel.working.message.text().startswith(f"After {len(panel.trials)} trial")
    assert len(panel.table()[1]) == len(panel.trials) > 1
    inspection.reset()
    assert not panel.trials


def test_a_front_a_lineage_and_a_population_are_shown_and_clicked(window, user, shown, tiny):
    page = finish(window, user, tiny(objective="fitness; -energy", algorithm={"kind": "nsga2", "population": 8}))
    assert titles(page) == ["Plots", "Map", "Front", "Lineage", "Cases"]
    charts = [chart.title.currentText() for chart in page.plots.charts]
    assert (charts[0], charts[2:4]) == ("Objective: fitness; -energy", ["fitness", "-energy"])
    front = shown(page.front)
    click(page.front.plot, *front.values[0])
    assert np.all(page.best.controller.genome == front.controllers[0].genome)
    ancestry = shown(page.lineage)
    user.wait(lambda: page.best.heading.text() == "Champion")
    last = ancestry.rows[ancestry.line[-1]]
    click(page.lineage.plot, last["born"], last["score"])
    assert page.best.heading.text() == "The champion"
    assert np.all(page.best.controller.genome == window.study.champion(1).genome)
    assert shown(page.cases).scores.shape == (8, 4)
    shown(page.map)
    user.choose(page.map.across, "energy")
    user.wait(lambda: page.map.found.grid.names[0] == "energy")

    user.click(page.best.inspect)
    window.inspect.tabs.setCurrentWidget(panel := window.inspect.findChild(RecoveryPanel))
    user.wait(lambda: panel.working.message.text() == NO_MAP)
    assert not panel.recover.isEnabled()
