"""Works the real window from a script, with preferences and studies of its own."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEventLoop, QSettings, QTimer


@contextmanager
def screen(width: int = 1920, height: int = 1200) -> Iterator[None]:
    """On Linux without a display, processes that start in the block get a virtual one."""
    with ExitStack() as stack:
        if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            from pyvirtualdisplay.display import Display

            stack.enter_context(Display(size=(width, height), color_depth=24))
        yield


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        os.environ["EVOYARD_STUDIES"] = folder
        yield Path(folder)


def wait(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def wait_until(condition: Callable[[], object]) -> None:
    while not condition():
        wait(0.03)
