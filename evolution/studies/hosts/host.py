"""What is asked of a place where slices run."""

from concurrent.futures import Future
from typing import Protocol

from evolution.runs.journal import Journal
from evolution.studies.hosts.slices import Job, Slice


class Dropped(Exception):
    """A slice was given up through no fault of its run."""


class Host(Protocol):
    slice_seconds: float

    def slots(self) -> int:
        """How many slices can run at once."""

    def submit(self, job: Job, rank: int, among: int, journal: Journal | None) -> Future[list[Slice]]:
        """`job` is number `rank`, from 0, of the `among` that share the host. It fills `journal` if it can."""

    def result(self, future: Future[list[Slice]]) -> list[Slice]:
        """Raises the run's own error, or Dropped."""

    def drop(self, future: Future[list[Slice]]) -> None:
        """Give a slice up. Its result will not be asked for."""

    def close(self) -> None: ...
