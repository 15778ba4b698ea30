"""The cores that one caller may use: threads for compiled engines, processes for those that hold the GIL."""

import os
import signal
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Executor, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache, cached_property
from threading import Lock, Thread
from time import sleep
from typing import Any, Self, TypeVar

T = TypeVar("T")
Prefetch = Callable[[], object]
WATCH_INTERVAL = 0.05  # s
SAFE_PATH = {"PYTHONSAFEPATH": "1"}

_starting = Lock()
_limit = [0]


@cache
def allowed_cores() -> int:
    """Fewer than the machine has under a cluster's affinity, or a container's quota."""
    from loky import cpu_count

    return int(cpu_count())


def core_count() -> int:
    """How many to use where no number is given."""
    return min(allowed_cores(), _limit[0] or allowed_cores())


def limit_cores(count: int) -> None:
    """For work that starts from now on. 0 means no limit."""
    _limit[0] = count


def kill(pool: Any) -> None:
    """End a loky pool at once. Its feeder thread would wait for ever on a full pipe, unless the far end is closed."""
    calls = pool._call_queue
    pool.shutdown(kill_workers=True)
    calls._reader.close()


def process_pool(count: int) -> Any:
    """Neither its workers nor its two trackers look for modules in the current folder, which is the user's."""
    from multiprocessing import resource_tracker

    from loky import ProcessPoolExecutor  # unlike the standard pool, it does not run the user's script again

    with _starting:
        added = SAFE_PATH.keys() - os.environ.keys()
        os.environ.update(SAFE_PATH)  # the trackers take no environment of their own
        try:
            if os.name == "posix":
                resource_tracker.ensure_running()
            return ProcessPoolExecutor(count, initializer=_serve, initargs=(os.getpid(),), env=SAFE_PATH)
        finally:
            for name in added:
                del os.environ[name]


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it. Standard output is the parent's too, for its results."""

    def follow() -> None:
        import psutil  # on Windows, os.getppid goes on naming a parent that has died

        with suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                sleep(1)
        os._exit(1)

    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=follow, daemon=True).start()


def _try_each(prefetch: Sequence[Prefetch]) -> None:
    for job in prefetch:
        with suppress(Exception):
            job()


class Workers:
    """Use it in a `with` block, which ends every thread and process that it started.

    While work lasts, `watch` is called about 20 times a second, in the caller's thread, with the share done so far.
    If it raises, the work is dropped and the exception reaches the caller.
    """

    def __init__(self, count: int | None = None, watch: Callable[[float], None] | None = None) -> None:
        self.count = count or core_count()
        self.watch = watch

    @cached_property
    def threads(self) -> Executor:
        return ThreadPoolExecutor(self.count, thread_name_prefix="evoyard-engine")

    @cached_property
    def processes(self) -> Any:
        return process_pool(self.count)

    def gather(self, futures: Sequence[Future[T]], progress: Callable[[], float]) -> list[T]:
        while (waited := wait(futures, WATCH_INTERVAL, FIRST_EXCEPTION)).not_done:
            for future in waited.done:
                future.result()
            if self.watch:
                self.watch(progress())
        return [future.result() for future in futures]

    def share(self, job: Prefetch, count: int, prefetch: Sequence[Prefetch], progress: Callable[[], float]) -> None:
        """Run `job`, which takes its work from a common pile, on up to `count` threads.

        With several cores, one thread does the `prefetch` before it joins in. They only save time later: they may be
        skipped, and their errors are dropped.
        """
        jobs: list[Future[Any]] = [self.threads.submit(job)]
        if self.count > 1 and prefetch:
            jobs.append(self.threads.submit(_try_each, prefetch))
        jobs += [self.threads.submit(job) for _ in range(min(count, self.count) - 1)]
        self.gather(jobs, progress)

    def close(self) -> None:
        if threads := vars(self).pop("threads", None):
            threads.shutdown(cancel_futures=True)
        if processes := vars(self).pop("processes", None):
            kill(processes)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class _Portion(Workers):
    """Borrows the cores of `whole`, and reports to one stretch of its progress."""

    def __init__(self, whole: Workers, index: int, parts: int) -> None:
        watch = whole.watch
        super().__init__(whole.count, (lambda share: watch((index + share) / parts)) if watch else None)
        self._whole = whole

    @cached_property
    def threads(self) -> Executor:
        return self._whole.threads

    @cached_property
    def processes(self) -> Any:
        return self._whole.processes


def in_turn(items: Collection[T], workers: Workers) -> Iterator[tuple[T, Workers]]:
    """Each item, with workers whose progress fills that item's equal share. The job can be cancelled between items."""
    for index, item in enumerate(items):
        portion = _Portion(workers, index, len(items))
        if portion.watch:
            portion.watch(0.0)
        yield item, portion
