"""Window tests run on a real X server (pytest-xvfb), because Qt's offscreen platform draws no OpenGL."""

import gc
import threading

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QSettings, QThread
from PySide6.QtGui import QColor, QImage
from shiboken6 import isValid

from app.startup import collect_garbage_here, configure_qt
from app.theme import theme

configure_qt()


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
