"""Work that would stall the window, done on another thread. The latest request wins."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QThread, Signal

from sim.errors import UserError
from sim.pluggable import blamed
from sim.workers import Workers

T = TypeVar("T")


class Cancelled(Exception):
    """Raised inside work that nobody wants any more."""


@dataclass
class _Job:
    work: Callable[[Workers], Any]
    then: Callable[[Any], object]
    result: Any = None
    error: Exception | None = None
    cancelled: bool = False


class _Thread(QThread):
    def __init__(self, parent: QObject, body: Callable[[], None]) -> None:
        super().__init__(parent)
        self._body = body

    def run(self) -> None:
        self._body()


class Jobs(QObject):
    """Runs one piece of work at a time, and keeps only the newest of those that wait. Call `shutdown` when done.

    Work gets a `Workers` whose `watch` reports progress and raises `Cancelled`; a long loop of its own should call
    `workers.watch(share)` too. A `UserError` becomes `failed`. Any other error is raised in the window's thread.
    """

    progress = Signal(float)  # the share done, from 0 to 1
    busy_changed = Signal(bool)
    failed = Signal(str)

    def __init__(self, parent: QObject | None = None, cores: int | None = None) -> None:
        super().__init__(parent)
        self._workers = Workers(cores, self._watch)
        self._running: _Job | None = None
        self._waiting: _Job | None = None
        self._closed = False
        self._thread = _Thread(self, self._work)
        self._thread.finished.connect(self._deliver)

    @property
    def busy(self) -> bool:
        return self._running is not None

    def submit(self, work: Callable[[Workers], T], then: Callable[[T], object], interrupt: bool = True) -> None:
        """Call `work` in the background, and `then` with its result in the window's thread.

        Work already under way is cancelled. With `interrupt=False` it finishes and is delivered first, which suits a
        slider that is being dragged.
        """
        if self._closed:
            return
        if interrupt:
            self.cancel()
        self._waiting = _Job(work, then)
        if not self.busy:
            self._start()
            self.busy_changed.emit(True)

    def cancel(self) -> None:
        self._waiting = None
        if self._running:
            self._running.cancelled = True

    def shutdown(self) -> None:
        """Cancel everything, and wait until no thread or process is left. Later requests are ignored."""
        self._closed = True
        self.cancel()
        self._thread.wait()
        self._workers.close()

    def _start(self) -> None:
        self._running, self._waiting = self._waiting, None
        if self._running:
            self._thread.start()

    def _watch(self, share: float) -> None:
        if self._running is None or self._running.cancelled:
            raise Cancelled
        self.progress.emit(share)

    def _work(self) -> None:
        assert self._running
        try:
            self._running.result = self._running.work(self._workers)
        except Exception as error:
            self._running.error = blamed(error)

    def _deliver(self) -> None:
        self._thread.wait()  # `finished` comes just before the thread ends
        job = self._running
        self._start()
        if not self.busy:
            self.busy_changed.emit(False)
        if job is None or job.cancelled:
            return
        if isinstance(job.error, UserError):
            self.failed.emit(str(job.error))
        elif job.error:
            raise job.error
        else:
            job.then(job.result)
