"""Reads a study file, even while another thread or process writes it."""

import sqlite3
from collections.abc import Iterable
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from evolution.runs.treatment import Treatment
from evolution.studies.common_test import common_tests
from evolution.studies.design.design import Design
from evolution.studies.design.named_tests import NamedTest, parse_tests
from evolution.studies.store import columns
from evolution.studies.store.columns import Columns
from evolution.studies.store.database import Damaged, reporting_damage, unpack
from evolution.studies.store.locking import has_writer
from evolution.studies.store.migrations import upgraded_design, upgraded_treatment
from evolution.studies.store.reading import read
from evolution.studies.store.rows import JsonTable, Kept, RunInfo, Status, decode_genome, read_runs
from sim.controllers.controller import Controller
from sim.errors import UserError
from sim.named_files import files_relative_to
from sim.parsing import parse
from sim.pluggable import loaded_plugins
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
        self._treatments: dict[tuple[str, object], Treatment] = {}
        self._tests: tuple[object, dict[str, Task]] = None, {}  # with what they were worked out from
        self._design = self.about("design")

    @property
    def title(self) -> str:
        return str(self._design.get("title") or self.path.stem)

    @property
    def description(self) -> str:
        return str(self._design.get("description", ""))

    @property
    def design(self) -> Design:
        """As the study was created. Extending, branching and merging change its runs, and not this."""
        return Design.from_table(upgraded_design(self._design), str(self.path))

    @property
    def plan(self) -> Design:
        """The design's seed and replicates, without its treatments."""
        own = {key: self._design[key] for key in ("seed", "replicates") if key in self._design}
        return parse(Design, own, str(self.path))

    def tests(self) -> list[NamedTest]:
        """The design's further tests, until any are added or removed."""
        return parse_tests((self.about("tests") or self._design).get("tests", []), str(self.path))

    def about(self, key: str) -> dict[str, Any]:
        rows = self._rows("SELECT value FROM about WHERE key = ?", key)
        return self._table(rows[0][0]) if rows else {}

    def being_written(self) -> bool:
        return has_writer(self.path)

    def treatment_names(self) -> list[str]:
        return [str(name) for (name,) in self._rows("SELECT name FROM treatments ORDER BY rowid")]

    def stored_names(self) -> list[str]:
        """This and `stored_name` differ from the treatments' names only in a view that styles them."""
        return self.treatment_names()

    def stored_name(self, treatment: str) -> str:
        return treatment

    def settings(self, treatment: str) -> dict[str, Any]:
        """A treatment as plain data, just as it was stored, with every default filled in."""
        if treatment not in self._settings:
            self._settings[treatment] = self._treatment_table("settings", treatment)
        return self._settings[treatment]

    def swept(self, treatment: str) -> dict[str, Any]:
        """The values that sweeps gave it, by dotted path."""
        return self._treatment_table("swept", treatment)

    def treatment(self, name: str) -> Treatment:
        key = name, loaded_plugins()  # one that was read without its plug-in holds a placeholder
        if key not in self._treatments:
            table = upgraded_treatment(self.settings(name))
            with files_relative_to(None):
                self._treatments[key] = parse(Treatment, table, f'{self.path}: treatment "{name}"')
        return self._treatments[key]

    def task(self, treatment: str) -> Task:
        return self.treatment(treatment).task

    def test_task(self, treatment: str) -> Task:
        """The treatment's robot in the test that the study's treatments share."""
        source = self._rows("SELECT max(rowid) FROM treatments"), loaded_plugins()
        if self._tests[0] != source:
            self._tests = source, common_tests({name: self.task(name) for name in self.treatment_names()})
        return self._tests[1][treatment]

    def runs(self) -> list[RunInfo]:
        """As they stand now, by treatment and then by replicate."""

        def in_order(db: sqlite3.Connection) -> list[RunInfo]:
            runs = read_runs(db)
            order = {name: i for i, (name,) in enumerate(db.execute("SELECT name FROM treatments ORDER BY rowid"))}
            if any(run.treatment not in order for run in runs):
                raise Damaged
            return sorted(runs, key=lambda run: (order[run.treatment], run.replicate))

        runs = read(self.path, in_order)
        if any(run.status is Status.RUNNING for run in runs) and not self.being_written():
            return [run.changed(status=Status.WAITING) if run.status is Status.RUNNING else run for run in runs]
        return runs

    def metric_names(self, run: Run) -> list[str]:
        return read(self.path, lambda db: list(columns.names(db, _id(run))))

    def history(self, run: Run, metrics: Iterable[str] | None = None, start: int = 0) -> Columns:
        """The generations after the first `start`: "generation", then each of `metrics` (None: all).

        To follow a run, pass the number of generations already read. NaN stands where a metric was not measured.
        "seconds" is the run's time on the clock so far, and is the only one that differs between two equal runs.
        """
        wanted = None if metrics is None else list(metrics)

        def stored(db: sqlite3.Connection) -> Columns:
            info = self._run(db, run)
            chunks = db.execute("SELECT count(*) FROM metrics WHERE run = ? AND name = 'episodes'", (info.id,))
            if chunks.fetchone()[0] != ceil(info.generations / columns.CHUNK):
                raise Damaged
            names = [n for n in (columns.names(db, info.id) if wanted is None else wanted) if n != "generation"]
            found = {name: columns.read(db, info.id, name, start, info.generations) for name in names}
            return {"generation": np.arange(start + 1, info.generations + 1, dtype=float)} | found

        return read(self.path, stored)

    def kept(self, run: Run) -> list[Kept]:
        """The generations that have a champion, in order."""
        query = f"SELECT {', '.join(Kept.model_fields)} FROM champions WHERE run = ? ORDER BY generation"
        with reporting_damage(self.path):
            return [Kept(**dict(zip(Kept.model_fields, row, strict=True))) for row in self._rows(query, _id(run))]

    def champion(self, run: Run, generation: int | None = None) -> Controller | None:
        """The run's best so far on its validation cases; or the best of the kept generation nearest to `generation`.

        None until the run has finished a generation.
        """
        order = "leads DESC, generation DESC" if generation is None else "abs(generation - :near), generation"
        query = f"SELECT generation, genome FROM champions WHERE run = :run ORDER BY {order} LIMIT 1"
        values = {"run": _id(run), "near": generation and int(generation)}
        info, row = read(self.path, lambda db: (self._run(db, run), db.execute(query, values).fetchone()))
        if row is None:
            return None
        treatment = self.treatment(info.treatment)
        task, network = treatment.task, treatment.network
        with reporting_damage(self.path):
            genome = decode_genome(row[1], task, network)
        name = info.name if generation is None else f"{info.name}, generation {row[0]}"
        return Controller(name, task, network, genome, self.test_task(info.treatment), treatment.conditions)

    def champions(self) -> list[Controller]:
        """The champion of each run that has one."""
        return [champion for run in self.runs() if (champion := self.champion(run))]

    def checkpoint(self, run: Run) -> bytes | None:
        """The latest. None if the run has not started, or the study is a compact copy."""
        rows = self._rows("SELECT data FROM checkpoints WHERE run = ?", _id(run))
        with reporting_damage(self.path):
            return unpack(rows[0][0]) if rows else None

    def has_checkpoint(self, run: Run) -> bool:
        return bool(self._rows("SELECT 1 FROM checkpoints WHERE run = ?", _id(run)))

    def journals(self) -> dict[int, bytes]:
        """By run: the scores of a generation that was stopped before its end."""
        with reporting_damage(self.path):
            return {-run: unpack(data) for run, data in self._rows("SELECT run, data FROM checkpoints WHERE run < 0")}

    def environments(self, run: Run) -> dict[int, dict[str, Any]]:
        """The physics, libraries and CPU that made the run, by the first generation that each made."""
        rows = self._rows("SELECT first, versions FROM environments WHERE run = ? ORDER BY first", _id(run))
        return {first: self._table(versions) for first, versions in rows}

    def _rows(self, query: str, *values: object) -> list[Any]:
        return read(self.path, lambda db: db.execute(query, values).fetchall())

    def _table(self, text: str) -> dict[str, Any]:
        with reporting_damage(self.path):
            return JsonTable.validate_json(text)

    def _run(self, db: sqlite3.Connection, run: Run) -> RunInfo:
        if not (found := read_runs(db, _id(run))):
            raise UserError(f"{self.path} has no run {_id(run)}.")
        return found[0]

    def _treatment_table(self, column: str, name: str) -> dict[str, Any]:
        if rows := self._rows(f"SELECT {column} FROM treatments WHERE name = ?", name):
            return self._table(rows[0][0])
        names = ", ".join(f'"{known}"' for known in self.treatment_names()[:20])
        raise UserError(f'{self.path} has no treatment "{name}". It has {names}.')


def _id(run: Run) -> int:
    return run.id if isinstance(run, RunInfo) else run
