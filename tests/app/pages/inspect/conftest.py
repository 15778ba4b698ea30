from pathlib import Path

import pytest
from PySide6.QtCore import QCoreApplication, Qt, QTimer
from PySide6.QtWidgets import QApplication, QLineEdit

from app.kit.notice import Notice
from app.pages.inspect.page import InspectPage
from sim.controllers.files import read_controllers
from sim.tasks.lander.heuristic import heuristic

DATA = Path(__file__).parents[3] / "data"
PATIENCE = 240_000  # ms; a cold cache compiles the kernels


@pytest.fixture(scope="session")
def walker():
    return read_controllers(DATA / "walker.json")[0]


@pytest.fixture(scope="session")
def pilot():
    return heuristic()


@pytest.fixture
def settle(qtbot):
    """Waits until a widget's episodes are simulated and its files are saved."""

    def wait(widget):
        workers = [widget.inspection.jobs, *([widget.files.notice.jobs] if hasattr(widget, "files") else [])]
        qtbot.waitUntil(lambda: not any(jobs.busy for jobs in workers), timeout=PATIENCE)

    return wait


@pytest.fixture
def inspecting(qtbot, settle):
    """Opens a controller on the Inspect page, paused at its start, at the size that a 1366x768 screen leaves."""
    notice = Notice()
    page = InspectPage(notice)
    qtbot.addWidget(page)
    qtbot.addWidget(notice)
    notice.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    page.resize(1280, 680)
    with qtbot.waitExposed(page):
        page.show()
    page.activateWindow()

    def show(controller):
        page.show_controller(controller)
        page.inspection.clock.pause()
        settle(page)
        return page

    yield show
    page.shutdown()
    notice.jobs.shutdown()


@pytest.fixture
def with_file(qtbot, settle):
    """Picks a menu command, types a path into the dialog that it opens, and waits for the work unless told not to."""
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)

    def run(page, command, path, wait=True):
        def answer():
            dialog = QApplication.activeModalWidget()
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            dialog.accept()
            if dialog.isVisible():
                dialog.reject()

        QTimer.singleShot(0, answer)
        page.toolbar.commands[command].trigger()
        if wait:
            settle(page)
        return page.files.notice.message.text()

    return run
