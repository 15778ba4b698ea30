"""Shrinks a finished study for `resources/results`: `uv run python -m scripts.ship STUDY OUT EVERY`.

It is a compact copy, with a champion EVERY so many generations, whose fractional metrics keep four significant figures.
"""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import numpy as np

from evolution.studies.copying import save_copy
from evolution.studies.store import columns
from evolution.studies.store.database import pack, unpack, writing

KEPT_BITS = 13  # of a value's mantissa


def rounded(values: columns.Column) -> columns.Column:
    mantissas, exponents = np.frexp(values)
    return np.where(values % 1 == 0, values, np.ldexp(np.round(mantissas * 2**KEPT_BITS), exponents - KEPT_BITS))


def ship(source: Path, out: Path, every: int) -> None:
    study = save_copy(source, out, every, overwrite=True)
    for run in study.runs():
        history = study.history(run)
        del history["generation"]
        with writing(out) as db:
            columns.append(db, run.id, 0, {name: rounded(values) for name, values in history.items()})
    with closing(sqlite3.connect(out)) as db:
        db.create_function("tighter", 1, lambda blob: pack(unpack(blob), level=9))
        db.executescript("UPDATE metrics SET data = tighter(data); VACUUM")


if __name__ == "__main__":
    ship(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
