"""Runs slices on a Dask cluster."""

import logging
from concurrent.futures import CancelledError, Executor, Future
from contextlib import suppress
from time import monotonic

from evolution.runs.journal import Journal
from evolution.studies.hosts.host import Dropped
from evolution.studies.hosts.slices import Job, Slice, work
from sim.errors import UserError


class Cluster:
    """Each thread of a Dask worker takes one run. The scheduler sends a lost worker's slice to another."""

    slice_seconds = 2.0

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
            from distributed.comm import get_address_host_port
        except ImportError:
            raise UserError('A scheduler needs Dask. Install Evoyard with its "cluster" extra.') from None
        try:
            get_address_host_port(address)  # a client that fails on this takes 20 s to go
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UserError(f"No Dask scheduler answers at {address}: {error}") from None
        self._address, self._slots, self._counted = address, 0, -1.0
        self._executor: Executor = self._client.get_executor(pure=False)

    def slots(self) -> int:
        self._require_scheduler()
        if monotonic() - self._counted > 1:
            with suppress(OSError):  # if the scheduler has gone, the client soon says so
                self._slots, self._counted = sum(self._client.nthreads().values()), monotonic()
        return self._slots

    def submit(self, job: Job, rank: int, among: int, journal: Journal | None) -> Future[list[Slice]]:
        try:
            return self._executor.submit(work, job)
        except Exception:
            self._require_scheduler()
            raise

    def result(self, future: Future[list[Slice]]) -> list[Slice]:
        if future.cancelled() or isinstance(future.exception(), CancelledError):
            raise Dropped
        return future.result()

    def drop(self, future: Future[list[Slice]]) -> None:
        future.cancel()

    def close(self) -> None:
        log = logging.getLogger("distributed.client")
        log.disabled = True  # it logs a traceback if it is closed while trying to reconnect
        self._client.close()
        log.disabled = False

    def _require_scheduler(self) -> None:
        if self._client.status != "running":
            raise UserError(f"The scheduler at {self._address} has gone. Finished generations are saved: resume later.")
