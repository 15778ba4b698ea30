"""Reads a study file, even while another thread or process writes it."""

import sqlite3
from collections.abc import Iterable
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from evolution.plugins import loaded_plugins
from evolution.runs.treatment import Treatment
from evolution.studies.design.design import Design
from evolution.studies.store import columns
from evolution.studies.store.columns import Columns
from evolution.studies.store.database import Damaged, reporting_damage, transaction, unpack
from evolution.studies.store.locking import has_writer
from evolution.studies.store.rows import JsonTable, Kept, RunInfo, Status, decode_genome, read_runs
from sim.controllers.controller import Controller
from sim.errors import UserError
from sim.parsing import parse
from sim.task import Task

Run = RunInfo | int  # a run, or its id


class Study:
    """Any thread may use it, and there is nothing to close: each method is one short transaction."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        if not self.path.is_file():
            raise UserError(
                f"{self.path} is a folder, not a study." if self.path.is_dir() else f"{path} does not exist."
            )
        self._settings: dict[str, dict[str, Any]] = {}
        self._treatments: dict[tuple[str, int], Treatment] = {}
        with transaction(self.path) as db:
            self._design: dict[str, Any] = self._about(db, "design")

    @property
    def title(self) -> str:
        return str(self._design.get("title") or self.path.stem)

    @property
    def description(self) -> str:
        return str(self._design.get("description", ""))

    @property
    def design(self) -> Design:
        """As the study was created. Extending, branching and merging change its runs, and not this."""
        return Design.from_table(self._design, str(self.path))

    def about(self, key: str) -> dict[str, Any]:
        with transaction(self.path) as db:
            return self._about(db, key)

    def being_written(self) -> bool:
        return has_writer(self.path)

    def treatment_names(self) -> list[str]:
        with transaction(self.path) as db:
            return [str(name) for (name,) in db.execute("SELECT name FROM treatments ORDER BY rowid")]

    def settings(self, treatment: str) -> dict[str, Any]:
        """A treatment as plain data, with every default filled in."""
        if treatment not in self._settings:
            self._settings[treatment] = self._treatment_table("settings", treatment)
        return self._settings[treatment]

    def swept(self, treatment: str) -> dict[str, Any]:
        """The values that sweeps gave it, by dotted path."""
        return self._treatment_table("swept", treatment)

    def treatment(self, name: str) -> Treatment:
        key = name, len(loaded_plugins())  # one that was read without its plug-in holds a placeholder
        if key not in self._treatments:
            self._treatments[key] = parse(Treatment, self.settings(name), f'{self.path}: treatment "{name}"')
        return self._treatments[key]

    def task(self, treatment: str) -> Task:
        return self.treatment(treatment).task

    def runs(self) -> list[RunInfo]:
        """As they stand now, by treatment and then by replicate."""
        with transaction(self.path) as db:
            runs = read_runs(db)
            order = {name: i for i, (name,) in enumerate(db.execute("SELECT name FROM treatments ORDER BY rowid"))}
            if any(run.treatment not in order for run in runs):
                raise Damaged
        if any(run.status is Status.RUNNING for run in runs) and not self.being_written():
            runs = [run.changed(status=Status.WAITING) if run.status is Status.RUNNING else run for run in runs]
        return sorted(runs, key=lambda run: (order[run.treatment], run.replicate))

    def metric_names(self, run: Run) -> list[str]:
        with transaction(self.path) as db:
            return list(columns.names(db, _id(run)))

    def history(self, run: Run, metrics: Iterable[str] | None = None, start: int = 0) -> Columns:
        """The generations after the first `start`: "generation", then each of `metrics` (None: all).

        To follow a run, pass the number of generations already read. NaN stands where a metric was not measured.
        "seconds" is the run's time on the clock so far, and is the only one that differs between two equal runs.
        """
        with transaction(self.path) as db:
            info = self._run(db, run)
            chunks = db.execute("SELECT count(*) FROM metrics WHERE run = ? AND name = 'episodes'", (info.id,))
            if chunks.fetchone()[0] != ceil(info.generations / columns.CHUNK):
                raise Damaged
            names = columns.names(db, info.id) if metrics is None else metrics
            read = {name: columns.read(db, info.id, name, start, info.generations) for name in names}
        read.pop("generation", None)
        return {"generation": np.arange(start + 1, info.generations + 1, dtype=float)} | read

    def kept(self, run: Run) -> list[Kept]:
        """The generations that have a champion, in order."""
        query = f"SELECT {', '.join(Kept.model_fields)} FROM champions WHERE run = ? ORDER BY generation"
        with transaction(self.path) as db:
            return [Kept(**dict(zip(Kept.model_fields, row, strict=True))) for row in db.execute(query, (_id(run),))]

    def champion(self, run: Run, generation: int | None = None) -> Controller | None:
        """The run's best so far on its validation cases; or the best of the kept generation nearest to `generation`.

        None until the run has finished a generation.
        """
        order = "leads DESC, generation DESC" if generation is None else "abs(generation - :near), generation"
        query = f"SELECT generation, genome FROM champions WHERE run = :run ORDER BY {order} LIMIT 1"
        with transaction(self.path) as db:
            info = self._run(db, run)
            row = db.execute(query, {"run": info.id, "near": generation and int(generation)}).fetchone()
        if row is None:
            return None
        task, network = self.task(info.treatment), self.treatment(info.treatment).network
        with reporting_damage(self.path):
            genome = decode_genome(row[1], task, network)
        return Controller(
            info.name if generation is None else f"{info.name}, generation {row[0]}", task, network, genome
        )

    def champions(self) -> list[Controller]:
        """The champion of each run that has one."""
        return [champion for run in self.runs() if (champion := self.champion(run))]

    def checkpoint(self, run: Run) -> bytes | None:
        """The latest. None if the run has not started, or the study is a compact copy."""
        with transaction(self.path) as db:
            row = db.execute("SELECT data FROM checkpoints WHERE run = ?", (_id(run),)).fetchone()
            return unpack(row[0]) if row else None

    def has_checkpoint(self, run: Run) -> bool:
        with transaction(self.path) as db:
            return bool(db.execute("SELECT 1 FROM checkpoints WHERE run = ?", (_id(run),)).fetchone())

    def environments(self, run: Run) -> dict[int, dict[str, Any]]:
        """The physics, libraries and CPU that made the run, by the first generation that each made."""
        with transaction(self.path) as db:
            rows = db.execute("SELECT first, versions FROM environments WHERE run = ? ORDER BY first", (_id(run),))
            return {first: JsonTable.validate_json(versions) for first, versions in rows}

    def _run(self, db: sqlite3.Connection, run: Run) -> RunInfo:
        if not (found := read_runs(db, _id(run))):
            raise UserError(f"{self.path} has no run {_id(run)}.")
        return found[0]

    def _about(self, db: sqlite3.Connection, key: str) -> dict[str, Any]:
        row = db.execute("SELECT value FROM about WHERE key = ?", (key,)).fetchone()
        return JsonTable.validate_json(row[0]) if row else {}

    def _treatment_table(self, column: str, name: str) -> dict[str, Any]:
        with transaction(self.path) as db:
            if row := db.execute(f"SELECT {column} FROM treatments WHERE name = ?", (name,)).fetchone():
                return JsonTable.validate_json(row[0])
        names = ", ".join(f'"{known}"' for known in self.treatment_names()[:20])
        raise UserError(f'{self.path} has no treatment "{name}". It has {names}.')


def _id(run: Run) -> int:
    return run.id if isinstance(run, RunInfo) else run
