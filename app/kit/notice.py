"""The line at the foot of the window that says what was done, what is being done, or what went wrong."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QSizePolicy

from app.kit.jobs import Jobs
from app.kit.widgets import button, configured, icon_button, label, row, set_role
from sim.errors import UserError
from sim.workers import Workers

T = TypeVar("T")
GOOD_NEWS_LASTS = 8_000  # ms
LONGEST = 600  # characters


class Notice(QFrame):
    def __init__(self) -> None:
        super().__init__()
        configured(self, objectName="notice")
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._bar = configured(QProgressBar(), maximum=0, maximumWidth=160)
        self.cancel = button("Cancel", self._cancel)
        self.setLayout(
            row((self.message, 1), self._bar, self.cancel, icon_button("close", "Dismiss", self.hide), margin=6)
        )
        self.message.setIndent(8)
        self.hide()
        self.jobs = Jobs(self, cores=1)
        self.jobs.failed.connect(self.complain)
        self.jobs.busy_changed.connect(self._bar.setVisible)
        self.jobs.progress.connect(self._show_progress)
        self._expiry = QTimer(self, singleShot=True, interval=GOOD_NEWS_LASTS)
        self._expiry.timeout.connect(self.hide)

    def say(self, text: str) -> None:
        self._show(text, "good")
        self._expiry.start()

    def complain(self, problem: str) -> None:
        self._show(problem, "error")

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Show a `UserError` from the block."""
        try:
            yield
        except UserError as error:
            self.complain(str(error))

    def work(self, doing: str, work: Callable[[Workers], T], then: Callable[[T], object]) -> None:
        """Do something slow to a file in the background. One thing at a time, so that none is dropped."""
        if self.jobs.busy:
            return self.complain("Another file is still being read or written. Try again when it is done.")

        def finish(result: T) -> None:
            self.hide()
            with self.catching():
                then(result)

        self.jobs.submit(work, finish)
        return self._show(f"{doing}…", "")

    def _show(self, text: str, role: str) -> None:
        self._expiry.stop()
        self.message.setText((text[:1].upper() if text.split(" ")[0].isalpha() else text[:1]) + text[1:LONGEST])
        set_role(self.message, role)
        self._bar.setVisible(self.jobs.busy)
        self._bar.setMaximum(0)
        self.cancel.hide()
        self.show()

    def _show_progress(self, share: float) -> None:
        """Only work that reports its progress can be cancelled."""
        self._bar.setMaximum(100)
        self._bar.setValue(round(100 * share))
        self.cancel.show()

    def _cancel(self) -> None:
        self.jobs.cancel()
        self.hide()
