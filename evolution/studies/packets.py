"""Moves a run from one study to another, one at a time, so that a study which is being written is never held up."""

import sqlite3
from dataclasses import dataclass
from typing import Any

from evolution.studies.store.database import Damaged, unpack
from evolution.studies.store.reading import read
from evolution.studies.store.rows import RunInfo, Status, read_runs, write_run
from evolution.studies.study import Study

RUN_TABLES = ("metrics", "champions", "checkpoints", "finalists", "environments")


@dataclass(frozen=True)
class Packet:
    """All that a study holds of one run. Rows lack their first column, the run's id."""

    run: RunInfo
    rows: dict[str, list[tuple[Any, ...]]]


def read_packet(study: Study, run: RunInfo) -> Packet:
    def whole(db: sqlite3.Connection) -> Packet:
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

    return read(study.path, whole)


def write_packet(db: sqlite3.Connection, packet: Packet, run_id: int, replicate: int) -> None:
    write_run(db, packet.run.changed(id=run_id, replicate=replicate))
    for table, rows in packet.rows.items():
        db.execute(f"DELETE FROM {table} WHERE run = ?", (run_id,))
        for row in rows:
            db.execute(f"INSERT INTO {table} VALUES (?{', ?' * len(row)})", (run_id, *row))
