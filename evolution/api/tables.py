"""Builds the API's tables."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from evolution.studies.design.setting_paths import as_read, in_words
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study
from sim.errors import UserError

Table = dict[str, np.ndarray]
StudySource = Study | str | Path


def opened(study: StudySource) -> Study:
    return study if isinstance(study, Study) else Study(study)


def table_of(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Table:
    columns = list(zip(*rows, strict=True)) or [()] * len(header)
    return {name: np.array(column) for name, column in zip(header, columns, strict=True)}


def run_columns(study: Study, runs: Sequence[RunInfo], repeats: Any = 1) -> Table:
    """Treatment, replicate and every swept setting, with so many rows for each run."""
    names = [run.treatment for run in runs]
    columns = {"treatment": np.array(names, object), "replicate": np.array([run.replicate for run in runs], int)}
    return {name: np.repeat(column, repeats) for name, column in (columns | swept_columns(study, names)).items()}


def swept_columns(study: Study, treatments: Sequence[str]) -> Table:
    """By dotted path. A treatment that was not swept has its own value, or NaN or "" if it has no such setting."""
    swept = {name: study.swept(name) for name in study.treatment_names()}
    table = {}
    for path in dict.fromkeys(path for values in swept.values() for path in values):
        values = {name: own[path] if path in own else _own_value(study, name, path) for name, own in swept.items()}
        if all(value is None or type(value) in (int, float) for value in values.values()):
            column = np.array([np.nan if values[name] is None else values[name] for name in treatments])
        else:
            column = np.array(["" if values[name] is None else in_words(values[name]) for name in treatments], object)
        table[f"swept_{path}" if path in ("generations", "episodes") else path] = column  # those are results' names too
    return table


def _own_value(study: Study, name: str, path: str) -> Any:
    with suppress(UserError):
        return as_read(study.treatment(name), path, None)[1]
    return None
