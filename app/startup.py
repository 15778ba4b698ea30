"""What must be set before, and just after, Qt's application exists. The tests set up the same way."""

import gc

from PySide6.QtCore import QCoreApplication, Qt, QTimer
from PySide6.QtGui import QSurfaceFormat

COLLECT_INTERVAL = 500  # ms


def configure_qt() -> None:
    """Call this before the application is made. Without shared contexts, floating a 3D view blanks it or crashes."""
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    surface = QSurfaceFormat()
    surface.setVersion(3, 3)
    surface.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    surface.setDepthBufferSize(24)
    QSurfaceFormat.setDefaultFormat(surface)


def collect_garbage_here(app: QCoreApplication) -> None:
    """Python collects cycles in whichever thread allocates, but Qt crashes if a widget dies outside its own."""

    def collect() -> None:
        due = [age for age, count in enumerate(gc.get_count()) if count > gc.get_threshold()[age]]
        if due:
            gc.collect(max(due))

    gc.disable()
    timer = QTimer(app, interval=COLLECT_INTERVAL)
    timer.timeout.connect(collect)
    timer.start()
