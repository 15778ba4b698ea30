"""Where a page's panes were left: its dividers, and which panes float, and where."""

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QSplitter, QWidget

from app.kit import preferences
from app.kit.docks import Dock


class Places(QObject):
    """It puts them back as the page is built. A pane that was floating does so again when it first comes into view."""

    def __init__(self, name: str, page: QWidget) -> None:
        super().__init__(page)
        store, named = preferences.store(), getattr(page, "splitters", {})
        self._splitters: dict[str, QSplitter] = {f"{name}/{key}": splitter for key, splitter in named.items()}
        self._docks = {dock: f"{name}/{dock.pane.windowTitle()}" for dock in page.findChildren(Dock)}
        self._unseen = set(self._docks)
        self._closing = False
        for key, splitter in self._splitters.items():
            if store.contains(key):
                splitter.restoreState(store.value(key))
            splitter.splitterMoved.connect(self._keep_dividers)
        for dock in self._docks:
            dock.installEventFilter(self)
            dock.pane.installEventFilter(self)

    def close(self) -> None:
        """Note which panes float, and dock them."""
        for dock, key in self._docks.items():
            if dock not in self._unseen and not self._closing:
                preferences.store().setValue(f"{key}/floating", dock.floating)
            dock.set_floating(False)
        self._unseen, self._closing = set(), True

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (kind := event.type()) not in (QEvent.Type.Show, QEvent.Type.Hide) or event.spontaneous():
            return False
        store = preferences.store()
        for dock, key in self._docks.items():
            if watched is dock and dock in self._unseen and kind == QEvent.Type.Show:
                self._unseen.remove(dock)
                if store.value(f"{key}/floating", False, bool):
                    QTimer.singleShot(0, dock, lambda dock=dock: dock.set_floating(not self._closing))
            elif watched is dock.pane and dock.floating:
                if kind == QEvent.Type.Hide:
                    store.setValue(f"{key}/geometry", dock.pane.saveGeometry())
                elif store.contains(f"{key}/geometry"):
                    dock.pane.restoreGeometry(store.value(f"{key}/geometry"))
        return False

    def _keep_dividers(self) -> None:
        """Only as the user moves them, so that a floating pane's gap is never taken for a choice."""
        for key, splitter in self._splitters.items():
            if splitter is self.sender():
                preferences.store().setValue(key, splitter.saveState())
