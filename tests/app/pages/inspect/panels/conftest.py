import pytest
from PySide6.QtCore import QPointF, Qt

from tests.app.pages.inspect.conftest import PATIENCE


@pytest.fixture
def opening(qtbot, inspecting):
    """Inspects a controller, clicks a tab, and waits until it is drawn."""

    def open_tab(controller, title):
        tabs = inspecting(controller).tabs
        index = [tabs.isTabVisible(i) and tabs.tabText(i) for i in range(tabs.count())].index(title)
        qtbot.mouseClick(tabs.tabBar(), Qt.MouseButton.LeftButton, pos=tabs.tabBar().tabRect(index).center())
        assert tabs.currentIndex() == index
        return wait(qtbot, tabs.currentWidget())

    return open_tab


@pytest.fixture
def drawn(qtbot):
    return lambda panel: wait(qtbot, panel)


@pytest.fixture
def click_at(qtbot):
    """Clicks a plot at a place given in its axes' units."""

    def click(plot, x, y):
        plot.grab()  # settles its layout and its ranges
        at = plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(x, y)))
        qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=at)

    return click


def wait(qtbot, panel):
    jobs = [panel.inspection.jobs, *([panel.working.jobs] if hasattr(panel, "working") else [])]
    qtbot.waitUntil(lambda: not any(each.busy for each in jobs), timeout=PATIENCE)
    qtbot.wait(1)
    return panel
