"""A run's metrics, stored by column in compressed chunks, so that plotting one metric reads only that one."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from evolution.studies.store.database import Damaged, pack, unpack

CHUNK = 1_000  # generations
Column = NDArray[np.float64]
Columns = dict[str, Column]


def to_columns(records: Sequence[Mapping[str, float]]) -> Columns:
    """NaN stands where a generation did not measure a metric."""
    names = dict.fromkeys(name for record in records for name in record)
    return {name: np.array([record.get(name, np.nan) for record in records], float) for name in names}


def append(db: sqlite3.Connection, run: int, start: int, columns: Columns) -> None:
    """Store values from generation `start` on."""
    aligned = start - start % CHUNK
    for name, new in columns.items():
        values = np.concatenate([read(db, run, name, aligned, start), new])
        for at in range(0, len(values), CHUNK):
            row = (run, name, aligned + at, _encode(values[at : at + CHUNK]))
            db.execute("INSERT INTO metrics VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET data = excluded.data", row)


def read(db: sqlite3.Connection, run: int, name: str, start: int, end: int) -> Column:
    values = np.full(max(end - start, 0), np.nan)
    query = "SELECT first, data FROM metrics WHERE run = ? AND name = ? AND first > ? AND first < ?"
    for first, data in db.execute(query, (run, name, start - CHUNK, end)):
        wanted = _decode(data)[max(start - first, 0) : end - first]
        values[max(first - start, 0) :][: len(wanted)] = wanted
    return values


def peaks(db: sqlite3.Connection, runs: Sequence[int], name: str) -> dict[int, float]:
    """Each run's largest value, or 0. It is quick where most chunks are alike, as those of a rare event are."""
    query = "SELECT run, data FROM metrics WHERE name = ? AND run IN (SELECT value FROM json_each(?))"
    found, peak_of = dict.fromkeys(runs, 0.0), cache(lambda blob: float(_decode(blob).max(initial=0)))
    for run, blob in db.execute(query, (name, json.dumps(runs))):
        found[run] = max(found[run], peak_of(blob))
    return found


def names(db: sqlite3.Connection, run: int) -> Iterable[str]:
    """In the order in which they were first recorded."""
    query = "SELECT name FROM metrics WHERE run = ? GROUP BY name ORDER BY min(rowid)"
    return [str(name) for (name,) in db.execute(query, (run,))]


def _encode(values: Column) -> bytes:
    """Like bytes of neighbouring values are put together, which is what lets them compress."""
    return pack(values.astype("<f8").view(np.uint8).reshape(-1, 8).T.tobytes(), level=1)


def _decode(blob: bytes) -> Column:
    data = unpack(blob, 8 * CHUNK)
    if len(data) % 8:
        raise Damaged
    return np.frombuffer(data, np.uint8).reshape(8, -1).T.copy().view("<f8").ravel()
