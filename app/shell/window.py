"""The main window: its pages, with the menus and the files that they open."""

from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent

from app.shell.file_actions import FileActions
from app.shell.menus import Menus
from app.shell.paged_window import PagedWindow


class Window(PagedWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.files = FileActions(self)
        self.menus = Menus(self, self.files)
        self.state_changed.connect(self.menus.enable)
        self.open_asked.connect(self.files.open)
        self.edit_asked.connect(self.files.edit)
        self.open_dialog_asked.connect(self.files.ask_to_open)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        self.files.open(next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))
