"""Window tests run on a real X server (pytest-xvfb), because Qt's offscreen platform draws no OpenGL."""

import gc
import threading

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QSettings, Qt, QThread, QTimer
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit
from shiboken6 import isValid

from app.kit.startup import collect_garbage_here
from app.kit.theme import theme
from app.launch import open_window
from evolution.studies.design.design import Design
from sim.task import Task


@pytest.fixture(scope="session", autouse=True)
def application(qapp):
    assert qapp.platformName() != "offscreen", "Unset QT_QPA_PLATFORM: these tests assert on real pixels."
    collect_garbage_here(qapp)
    theme.apply(dark=False)
    yield qapp
    gc.enable()


@pytest.fixture(autouse=True)
def studies_folder(tmp_path, monkeypatch):
    """Keeps each test's preferences and automatically saved studies to itself."""
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "preferences"))
    monkeypatch.setenv("EVOYARD_STUDIES", str(tmp_path / "studies"))
    yield tmp_path / "studies"
    if theme.dark or theme.large:
        theme.apply(dark=False)


@pytest.fixture(autouse=True)
def no_leaked_threads(qapp, monkeypatch):
    """Fails a test that leaves a QThread or a Python thread running once its widgets are closed."""
    before, started, start = set(threading.enumerate()), [], QThread.start
    monkeypatch.setattr(QThread, "start", lambda thread, *how: (started.append(thread), start(thread, *how))[1])
    yield
    leaked = [thread for thread in set(started) if is_running(thread)]
    for thread in leaked:
        thread.wait(30_000)  # Qt aborts the process if a running thread is destroyed
    ours = (t for t in set(threading.enumerate()) - before if not isinstance(t, threading._DummyThread))
    leaked += [thread for thread in ours if thread.join(1) or thread.is_alive()]
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not leaked, f"Threads left running: {leaked}"


def is_running(thread):
    return isValid(thread) and thread.isRunning()


class Pixels:
    """`pixels(widget)` is what it draws, as a (height, width, 3) array of 0 to 255."""

    def __call__(self, widget):
        image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
        assert not image.isNull()
        return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)

    def count(self, widget, colour, tolerance=24):
        """How many of its pixels are close to a colour."""
        return int((np.abs(self(widget) - QColor(colour).getRgb()[:3]).max(axis=-1) <= tolerance).sum())

    @staticmethod
    def changed(before, after):
        """The share of pixels that differ visibly between two pictures."""
        return float((np.abs(before - after).max(axis=-1) > 8).mean())


@pytest.fixture
def pixels():
    return Pixels()


class User:
    """Works the real widgets, and answers modal dialogs in the order that `expect` was called."""

    def __init__(self, qtbot):
        self._qtbot, self.answers = qtbot, []
        self.timer = QTimer(interval=10)
        self.timer.timeout.connect(self._answer)
        self.timer.start()

    def wait(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def click(self, button):
        assert button.isVisible()
        assert button.isEnabled()
        QTest.mouseClick(button, Qt.MouseButton.LeftButton, pos=button.rect().center() - QPoint(button.width() // 3, 0))

    def type(self, editor, text):
        editor.selectAll()
        QTest.keyClick(editor, Qt.Key.Key_Delete)
        editor.insert(text)

    def choose(self, box, text):
        index = box.findText(text, Qt.MatchFlag.MatchStartsWith)
        assert index >= 0
        box.setCurrentIndex(index)
        box.activated.emit(index)

    def expect(self, answer):
        """`answer` is True or False for the dialog's main button or Cancel, a path to choose, or a function."""
        self.answers.append(answer)

    def _answer(self):
        if (dialog := QApplication.activeModalWidget()) is None:
            return
        try:
            assert self.answers, f"Nobody expected the dialog {dialog.windowTitle()!r}."
            answer = self.answers.pop(0)
            if isinstance(dialog, QFileDialog):
                dialog.findChild(QLineEdit, "fileNameEdit").setText(str(answer))
            if answer(dialog) is not False if callable(answer) else answer:
                dialog.accept()
        finally:
            if dialog.isVisible():
                dialog.reject()


@pytest.fixture
def user(qtbot):
    user = User(qtbot)
    yield user
    user.timer.stop()
    assert not user.answers, "A dialog that was expected never came."


@pytest.fixture(scope="session")
def kernels():
    for kind in Task.members():
        Task.model_validate(kind).prepare()


@pytest.fixture
def launch(qtbot, user, kernels, monkeypatch):
    """Opens the real window at the size of a small laptop's screen, less its bars."""
    monkeypatch.setattr("app.replay.clock.TICK_MS", 400)  # drawing in software would take most of the time
    opened = []

    def launch(path=None, size=(1366, 700)):
        opened.append(window := open_window(path))
        if size:
            window.resize(*size)
        qtbot.waitExposed(window)
        return window

    yield launch
    for window in filter(isValid, opened):
        window.hide()
        window.shutdown()
        window.deleteLater()


@pytest.fixture
def window(launch):
    return launch()


@pytest.fixture
def tiny():
    """Makes a design whose generations take a few milliseconds."""

    def tiny(generations=8, replicates=1, names=("Tiny",), **changes):
        task = {"kind": "wall", "steps": 30, "walls": 4}
        treatment = {"task": task, "algorithm": {"population": 8}, "cases": {"count": 2}, "generations": generations}
        treatments = [treatment | {"name": name} | changes for name in names]
        return Design(title="Tiny", replicates=replicates, treatments=treatments)

    return tiny
