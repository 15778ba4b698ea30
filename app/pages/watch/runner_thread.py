"""Hosts a study's runner on a thread of its own."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QThread, Signal

from evolution.studies.environment import PluginEdited
from evolution.studies.hosts.progress import Progress
from evolution.studies.hosts.runner import Runner
from sim.errors import UserError


class RunnerThread(QThread):
    """It runs one study at a time, and stays that study's writer while any of its runs is paused."""

    changed = Signal()  # `active`, `stopping` or `progress`
    failed = Signal(str)
    plugin_edited = Signal(str)
    _reported = Signal(Path, Progress)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.progress: Progress | None = None
        self.stopping = False
        self._runner: Runner | None = None
        self._error: Exception | None = None
        self._reported.connect(self._take)
        self.finished.connect(self._end)

    @property
    def active(self) -> bool:
        return self._runner is not None

    def order(self, path: Path, order: Callable[[Runner], object]) -> None:
        """Give the runner an order, such as `Runner.resume`, and start it if it is not going."""
        if self._runner:
            order(self._runner)
            return
        self._runner = Runner(path, report=partial(self._reported.emit, path))
        order(self._runner)
        self.start()
        self.changed.emit()

    def stop(self) -> None:
        if self._runner:
            self.stopping = True
            self._runner.stop()
            self.changed.emit()

    def shutdown(self) -> None:
        """Stop, and wait until every finished generation is saved."""
        self.stop()
        self.wait()
        self._end()

    def run(self) -> None:
        assert self._runner
        try:
            self._runner.run(linger=True)
        except Exception as error:
            self._error = error

    def _take(self, path: Path, progress: Progress) -> None:
        if self._runner and self._runner.study.path == path:  # it may be a late word from the study before
            self.progress = progress
            self.changed.emit()

    def _end(self) -> None:
        # After `shutdown`, the signal of a thread that has ended can arrive once the next has begun.
        if self._runner is None or not self.isFinished():
            return
        self.wait()
        error, self._error = self._error, None
        if self._runner.has_orders and not (error or self.stopping):
            self.start()
            return
        self._runner, self.progress, self.stopping = None, None, False
        self.changed.emit()
        if isinstance(error, PluginEdited):
            self.plugin_edited.emit(error.problem)
        elif isinstance(error, UserError):
            self.failed.emit(str(error))
        elif error:
            raise error
