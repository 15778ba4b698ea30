"""Saves a runner's work in a thread of its own, so that a slow disk or a slow reader never holds up the runs."""

from concurrent.futures import Future, ThreadPoolExecutor
from time import monotonic, thread_time

from evolution.studies.hosts.slices import Slice, save_slice
from evolution.studies.store.database import fingerprint, writing
from evolution.studies.store.reading import read
from evolution.studies.store.rows import RunInfo, write_checkpoint, write_run
from evolution.studies.study import Study
from sim.errors import UserError

SHARE = 0.02  # of one core
SHORTEST_GAP, LONGEST_GAP = 0.2, 4.0  # s between saves


class Saver:
    """Each save is one transaction, so a run's records, champions and checkpoint always agree."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.cpu_seconds = 0.0
        self._runs: dict[int, RunInfo] = {}
        self._slices: dict[int, Slice] = {}
        self._journals: dict[int, bytes] = {}
        self._expected = read(study.path, fingerprint)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="evoyard-saver")
        self._saving: Future[None] | None = None
        self._next = 0.0

    def add(self, run: RunInfo, done: Slice | None = None) -> None:
        self._runs[run.id] = run
        if done:
            self._journals.pop(run.id, None)
            self._slices[run.id] = self._slices[run.id].then(done) if run.id in self._slices else done

    def add_journal(self, run: RunInfo, journal: bytes) -> None:
        self._runs[run.id], self._journals[run.id] = run, journal

    def is_as_left(self) -> bool:
        """Whether the file at the study's path is still the one that this last saved."""
        return read(self.study.path, fingerprint) == self._expected

    def tick(self) -> None:
        """Start a save if one is due, and raise the error of one that failed."""
        if self._saving and not self._saving.done():
            return
        self._finish()
        if self._runs and monotonic() >= self._next:
            self._start()

    def close(self) -> None:
        """Save all that is left. Nothing follows a save that failed, as it would leave a gap."""
        with self._thread:
            self._finish()
            if self._runs:
                self._start()
                self._finish()

    def _start(self) -> None:
        self._saving = self._thread.submit(self._save, self._runs, self._slices, self._journals)
        self._runs, self._slices, self._journals = {}, {}, {}

    def _finish(self) -> None:
        if self._saving:
            self._saving.result()

    def _save(self, runs: dict[int, RunInfo], slices: dict[int, Slice], journals: dict[int, bytes]) -> None:
        began, cpu = monotonic(), thread_time()
        treatments = {run: self.study.treatment(runs[run].treatment) for run in slices}
        with writing(self.study.path) as db:
            if fingerprint(db) != self._expected:
                raise UserError(
                    f"{self.study.path} was replaced or changed while it was running, so nothing was written to it. "
                    "Open it again to go on from what it now holds."
                )
            for run in runs.values():
                write_run(db, run)
            for run_id, done in slices.items():
                save_slice(db, run_id, treatments[run_id], done)
            for run_id, journal in journals.items():
                write_checkpoint(db, -run_id, journal)
            self._expected = fingerprint(db)
        cost = thread_time() - cpu
        self.cpu_seconds += cost
        self._next = began + min(max(cost / SHARE, SHORTEST_GAP), LONGEST_GAP)
