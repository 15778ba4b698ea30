"""Background work, with the line that tells of it."""

from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from app.kit.jobs import Jobs
from app.kit.widgets import label, named, plain, row, set_role

BAR_WIDTH = 140  # px


class BusyBar(QWidget):
    """Shows a progress bar while `jobs` is busy, and otherwise a remark or the reason why the work failed."""

    def __init__(self) -> None:
        super().__init__()
        self.jobs = Jobs(self)
        self.message = label(role="hint")
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.bar = named(QProgressBar(maximum=100), "Progress")
        self.bar.hide()
        self.bar.setFixedWidth(BAR_WIDTH)
        self.setLayout(row((self.message, 1), self.bar))
        self.jobs.progress.connect(self._show_progress)
        self.jobs.busy_changed.connect(self._show_busy)
        self.jobs.failed.connect(self.complain)

    def say(self, text: str, role: str = "hint") -> None:
        self.message.setText(text)
        self.message.setToolTip(plain(text))
        set_role(self.message, role)

    def complain(self, text: str) -> None:
        self.say(text, "error")

    def _show_progress(self, share: float) -> None:
        self.bar.setValue(round(100 * share))

    def _show_busy(self, busy: bool) -> None:
        self.bar.setValue(0)
        self.bar.setVisible(busy)
