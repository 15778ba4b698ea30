"""A study as plain files: CSV tables, and a controller file for each run's champion."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from evolution.files import explained, file_stem, staged, write_text
from evolution.studies.ancestry import LINEAGE_COLUMNS, lineage_rows
from evolution.studies.latest_run import can_open
from evolution.studies.maps import archive_rows
from evolution.studies.store.columns import Column
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study
from sim.controllers.controller import Controller
from sim.controllers.files import controller_to_json
from sim.errors import UserError

FIRST_METRICS = ("generation", "best_fitness", "mean_fitness", "diversity", "tiebreaks", "episodes", "steps")
RUN_COLUMNS = (
    *("treatment", "replicate", "seed", "status", "generations", "target"),
    *("champion_generation", "champion_fitness", "champion_success_rate", "origin", "error"),
)
FILES = ("generations.csv", "runs.csv", "treatments.json", "champions", "lineage.csv", "archive.csv")


def cell(value: Any) -> Any:
    """Whole numbers lose their point, NaN is empty, and text that a spreadsheet would run gains an apostrophe."""
    if isinstance(value, float):
        return "" if value != value else int(value) if value.is_integer() and abs(value) < 2**53 else value
    if isinstance(value, str):
        text = value.replace("\r", "\n")  # the csv module quotes only the line ending that it writes
        return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
    return value


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Open `file` with newline=""."""
    _write_cells(file, header, (map(cell, row) for row in rows))


def _write_cells(file: TextIO, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(cell, header))
    writer.writerows(rows)


def metric_names(study: Study, runs: Iterable[RunInfo]) -> list[str]:
    """All that any of the runs recorded, but for the clock, so that equal runs give equal tables."""
    names = dict.fromkeys([*FIRST_METRICS, *(name for run in runs for name in study.metric_names(run))])
    return [name for name in names if name != "seconds"]


def run_rows(study: Study, runs: Iterable[RunInfo]) -> Iterator[tuple[Any, ...]]:
    """Under RUN_COLUMNS."""
    for run in runs:
        leaders = [(kept.generation, kept.fitness, kept.success_rate) for kept in study.kept(run) if kept.leads]
        champion = leaders[-1] if leaders else (float("nan"),) * 3
        state = (run.status.value, run.generations, run.target)
        yield run.treatment, run.replicate, run.seed, *state, *champion, run.origin, run.error


def export_study(study: Study, folder: Path, overwrite: bool = False) -> None:
    runs, names = study.runs(), study.treatment_names()
    if not overwrite and (taken := [name for name in FILES if (folder / name).exists()]):
        raise UserError(f"{folder / taken[0]} already exists. Choose another folder, or ask to overwrite it.")
    metrics = metric_names(study, runs)
    with explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
    _save_csv(folder / "generations.csv", ["treatment", "replicate", *metrics], _generation_rows(study, runs, metrics))
    _save_csv(folder / "runs.csv", RUN_COLUMNS, (map(cell, row) for row in run_rows(study, runs)))
    write_text(folder / "treatments.json", json.dumps([study.settings(name) for name in names], indent=1) + "\n")
    _save_populations(study, [run for run in runs if can_open(study, run)], folder)
    with explained(champions := folder / "champions"):
        champions.mkdir(exist_ok=True)
        for stale in champions.glob("[0-9]*-replicate-[0-9]*.json"):
            stale.unlink()
    stems = {name: f"{number:02}-{file_stem(name)}" for number, name in enumerate(names, 1)}
    for run in runs:
        if champion := study.champion(run):
            path = champions / f"{stems[run.treatment]}-replicate-{run.replicate:02}.json"
            write_text(path, controller_to_json(champion))


def save_controller(controller: Controller, path: str | Path, overwrite: bool = False) -> None:
    if not overwrite and Path(path).exists():
        raise UserError(f"{path} already exists. Choose another name, or ask to overwrite it.")
    write_text(Path(path), controller_to_json(controller))


def _save_populations(study: Study, runs: list[RunInfo], folder: Path) -> None:
    """Each table is written only if it has rows."""
    tables = {"lineage.csv": (LINEAGE_COLUMNS, lineage_rows(study, runs)), "archive.csv": archive_rows(study, runs)}
    for name, (header, rows) in tables.items():
        if first := next(rows, None):
            _save_csv(folder / name, header, (map(cell, row) for row in chain([first], rows)))
        else:
            with explained(folder / name):
                (folder / name).unlink(missing_ok=True)  # an earlier export's


def _generation_rows(study: Study, runs: list[RunInfo], metrics: list[str]) -> Iterator[tuple[Any, ...]]:
    for run in runs:
        columns = map(_cells, study.history(run, metrics).values())
        yield from zip(repeat(cell(run.treatment)), repeat(run.replicate), *columns)


def _cells(column: Column) -> list[Any]:
    """`cell` for a whole column at once, as a large study has tens of millions."""
    cells = column.astype(object)
    whole = (column == np.floor(column)) & (np.abs(column) < 2**53)
    cells[whole], cells[np.isnan(column)] = column[whole].astype(np.int64), ""
    return cells.tolist()


def _save_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    with staged(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        _write_cells(file, header, rows)
