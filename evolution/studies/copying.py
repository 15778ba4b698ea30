"""Copies and merges studies, one run at a time, so that a study which is being written is never held up."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from evolution.runs.treatment import Treatment
from evolution.studies.creating import new_file, next_run_id, write_about, write_treatment
from evolution.studies.design.design import MAX_RUNS
from evolution.studies.design.setting_paths import differences
from evolution.studies.finalists import choose_finalist
from evolution.studies.store import columns
from evolution.studies.store.database import Damaged, check_integrity, transaction, unpack
from evolution.studies.store.locking import sole_writer
from evolution.studies.store.rows import JsonTable, RunInfo, Status, encode_genome, read_runs, write_run
from evolution.studies.study import Study
from sim.errors import UserError
from sim.workers import Workers, in_turn

RUN_TABLES = ("metrics", "champions", "checkpoints", "finalists", "environments")


@dataclass(frozen=True)
class Packet:
    """All that a study holds of one run. Rows lack their first column, the run's id."""

    run: RunInfo
    rows: dict[str, list[tuple[Any, ...]]]


@dataclass
class Merged:
    """How many runs went each way."""

    added: int = 0
    renumbered: int = 0  # of those added: from another seed, whose replicate number was taken
    lengthened: int = 0
    known: int = 0


def save_copy(
    source: str | Path,
    path: str | Path,
    compact: int | None = None,
    overwrite: bool = False,
    workers: Workers | None = None,
) -> Study:
    """With `compact`, a run keeps only one champion in every `compact` generations, beside its first and its best, and
    its finalist in place of its checkpoint. `workers` choose the finalists.
    """
    study, path = Study(source), Path(path)
    if compact is not None and compact < 1:
        raise UserError(f"compact is {compact}, but must be at least 1 generation.")
    if path.exists() and path.samefile(study.path):
        raise UserError(f"{path} is the study itself. Choose another name for the copy.")
    with new_file(path, overwrite) as db, nullcontext(workers) if workers else Workers() as cores:
        runs = study.runs()
        for key in ("design", "shard"):
            write_about(db, key, study.about(key))
        for name in study.treatment_names():
            write_treatment(db, name, study.settings(name), study.swept(name))
        for run, portion in in_turn(runs, cores):
            packet = read_packet(study, run)
            kept = _compacted(packet, study.treatment(run.treatment), compact, portion) if compact else packet
            write_packet(db, kept, run.id, run.replicate)
    return Study(path)


def merge_studies(sources: Sequence[str | Path], path: str | Path) -> Merged:
    """Add the runs of `sources` to the study at `path`, or to a new one. If any run clashes, nothing changes."""
    studies, path, merged = [Study(source) for source in sources], Path(path), Merged()
    with _open_or_create(path, studies[0]) as db:
        for study in studies:
            if not (path.exists() and path.samefile(study.path)):
                _merge(db, study, merged)
    return merged


@contextmanager
def _open_or_create(path: Path, first: Study) -> Iterator[sqlite3.Connection]:
    if path.exists():
        with sole_writer(Study(path).path):
            check_integrity(path)
            with transaction(path, write=True) as db:
                db.execute("DELETE FROM about WHERE key = 'shard'")  # it is no longer just one share
                yield db
    else:
        with new_file(path) as db:
            write_about(db, "design", first.about("design"))
            yield db


def _merge(db: sqlite3.Connection, study: Study, merged: Merged) -> None:
    runs = study.runs()
    for name in study.treatment_names():
        if not (row := db.execute("SELECT settings FROM treatments WHERE name = ?", (name,)).fetchone()):
            write_treatment(db, name, study.settings(name), study.swept(name))
        elif different := differences(JsonTable.validate_json(row[0]), study.settings(name)):
            raise _clash(study, f'its treatment "{name}" has other settings ({", ".join(different[:5])})')
    known = {(run.treatment, run.seed, run.stream): run for run in read_runs(db)}
    numbers = {(run.treatment, run.replicate) for run in known.values()}
    for run in runs:
        packet = read_packet(study, run)
        _check_physics(db, study, packet)
        if ours := known.get((run.treatment, run.seed, run.stream)):
            _join(db, study, ours, packet, merged)
            continue
        if len(numbers) >= MAX_RUNS:
            raise UserError(f"The merged study would have more than {MAX_RUNS:,} runs, which is the limit.")
        replicate = next(n for n in count(run.replicate) if (run.treatment, n) not in numbers)
        numbers.add((run.treatment, replicate))
        write_packet(db, packet, next_run_id(db), replicate)
        merged.added += 1
        merged.renumbered += replicate != run.replicate


def _join(db: sqlite3.Connection, study: Study, ours: RunInfo, packet: Packet, merged: Merged) -> None:
    """Two copies of one run must agree as far as both have gone. The longer is kept."""
    shared = min(ours.generations, packet.run.generations)
    theirs = study.history(packet.run)
    for name in theirs.keys() - {"generation", "seconds"}:
        if not np.array_equal(columns.read(db, ours.id, name, 0, shared), theirs[name][:shared], equal_nan=True):
            raise _clash(study, f'its run "{packet.run.name}" has the same seed but another history')
    resumable = bool(db.execute("SELECT 1 FROM checkpoints WHERE run = ?", (ours.id,)).fetchone())
    if (packet.run.generations, bool(packet.rows["checkpoints"])) > (ours.generations, resumable):
        write_packet(db, packet, ours.id, ours.replicate)
        merged.lengthened += 1
    else:
        merged.known += 1


def _check_physics(db: sqlite3.Connection, study: Study, packet: Packet) -> None:
    query = "SELECT versions FROM environments JOIN runs ON run = id WHERE treatment = ? LIMIT 1"
    for (text,) in db.execute(query, (packet.run.treatment,)).fetchall():
        ours = JsonTable.validate_json(text).get("physics")
        for recorded in study.environments(packet.run).values():
            if (theirs := recorded.get("physics")) != ours:
                raise _clash(study, f'its run "{packet.run.name}" is from the physics "{theirs}", not "{ours}"')


def _clash(study: Study, reason: str) -> UserError:
    return UserError(f"{study.path} clashes with what it would join: {reason}. Nothing was merged.")


def read_packet(study: Study, run: RunInfo) -> Packet:
    with transaction(study.path) as db:
        rows = {
            table: [row[1:] for row in db.execute(f"SELECT * FROM {table} WHERE run = ? ORDER BY rowid", (run.id,))]
            for table in RUN_TABLES
        }
        if not (now := read_runs(db, run.id)):
            raise Damaged
        for table in ("metrics", "champions", "checkpoints", "finalists"):
            for row in rows[table]:
                unpack(row[-1])  # so that damage does not spread
    return Packet(now[0].changed(status=Status.WAITING) if now[0].status is Status.RUNNING else now[0], rows)


def write_packet(db: sqlite3.Connection, packet: Packet, run_id: int, replicate: int) -> None:
    write_run(db, packet.run.changed(id=run_id, replicate=replicate))
    for table, rows in packet.rows.items():
        db.execute(f"DELETE FROM {table} WHERE run = ?", (run_id,))
        for row in rows:
            db.execute(f"INSERT INTO {table} VALUES (?{', ?' * len(row)})", (run_id, *row))


def _compacted(packet: Packet, treatment: Treatment, every: int, workers: Workers) -> Packet:
    champions = sorted(packet.rows["champions"])  # (generation, fitness, success rate, leads, genome)
    last_of_each_span = {(row[0] - 1) // every: row for row in champions}
    kept = {*champions[:1], *last_of_each_span.values(), *[row for row in champions if row[3]][-1:]}
    rows = packet.rows | {"champions": sorted(kept), "checkpoints": []}
    if champions and treatment.task.graded_cases():  # a branch that has not begun has no population of its own
        for (checkpoint,) in packet.rows["checkpoints"]:
            rows["finalists"] = [(encode_genome(choose_finalist(treatment, unpack(checkpoint), workers).genome),)]
    return Packet(packet.run, rows)
