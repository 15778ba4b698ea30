"""Opens the window."""

import signal
import sys
import traceback
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from app.kit import preferences
from app.kit.dialogs import CrashDialog
from app.kit.startup import collect_garbage_here
from app.kit.theme import theme
from app.kit.widgets import configured
from app.shell.window import Window
from sim.errors import UserError
from sim.workers import limit_cores


def make_application() -> QApplication:
    app = configured(QApplication(sys.argv[:1]), applicationName="Evoyard")
    collect_garbage_here(app)
    return app


def open_window(path: str | Path | None = None) -> Window:
    """In the theme that was last chosen, or else the desktop's."""
    store, desktop = preferences.store(), QApplication.styleHints().colorScheme()
    theme.apply(
        bool(store.value("dark", desktop is Qt.ColorScheme.Dark, bool)), bool(store.value("large", False, bool))
    )
    limit_cores(preferences.cores())
    window = Window()
    window.show_page("gallery")
    window.show()
    if path:
        window.files.open(Path(path))
    return window


def catch_errors(window: Window) -> CrashDialog:
    """Show what would otherwise only be printed. An error in another thread is passed to the window's."""
    dialog = CrashDialog(window)

    def show(error: BaseException) -> None:
        window.notice.complain(str(error)) if isinstance(error, UserError) else dialog.report(error)

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        traceback.print_exception(error)
        QTimer.singleShot(0, window, lambda: show(error))

    sys.excepthook = hook
    return dialog


def launch(path: str | Path | None = None) -> int:
    """Returns the exit status, once the window has closed."""
    app = make_application()
    window = open_window(path)
    catch_errors(window)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: app.exit())
    try:
        return app.exec()
    finally:
        window.shutdown()
