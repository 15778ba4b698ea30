"""A page's panes: the dividers between them, and those that can float, as on a projector."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QApplication, QSplitter, QWidget

from app.kit.widgets import GAP, column, configured, icon_button

FLOAT_TIP = "Float in a window of its own, or dock again"


class Dock(QWidget):
    """Holds a pane's place while it floats. The pane shows `button` wherever it suits, and is then passed to `hold`.

    Unlike a QDockWidget it lives in a splitter, so panes keep their shares as the window grows.
    """

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title
        self.button = configured(icon_button("float", FLOAT_TIP, self._follow_button), checkable=True)

    def hold(self, pane: QWidget) -> "Dock":
        self.pane = configured(pane, windowTitle=self._title)
        self.setLayout(column(pane))
        pane.installEventFilter(self)
        return self

    @property
    def floating(self) -> bool:
        return self.pane.isWindow()

    def set_floating(self, floating: bool) -> None:
        self.button.setChecked(floating)
        if floating != self.floating:
            size, corner = self.pane.size(), self.pane.mapToGlobal(self.pane.rect().topLeft())
            self.pane.setWindowState(Qt.WindowState.WindowNoState)
            self.pane.setWindowFlag(Qt.WindowType.Window, floating)
            self.setVisible(not floating)
            if floating:
                self.pane.resize(size)
                self.pane.move(corner)
            self.pane.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Close and self.floating:
            event.ignore()
            self.set_floating(False)
            return True
        if event.type() == QEvent.Type.KeyPress and self.floating:  # unused keys stop at a window, short of the page
            return QApplication.sendEvent(self, event)
        return False

    def _follow_button(self) -> None:
        self.set_floating(self.button.isChecked())


def split(orientation: Qt.Orientation, shares: dict[QWidget, int]) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=GAP)
    for pane in shares:
        splitter.addWidget(pane)
    splitter.setSizes(list(shares.values()))
    return splitter
