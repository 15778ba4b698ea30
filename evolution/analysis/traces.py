"""A replay as a table: one row for each step, and one column for each number that was recorded."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from evolution.files import staged
from sim.results import Replay
from sim.task import Task

Axes = dict[str, tuple[Sequence[str], ...]]  # for an array in a frame, the names of the items along each axis
BOOKKEEPING = ("case", "parted")  # the fast engines' own fields


def traces(task: Task, replay: Replay) -> dict[str, np.ndarray]:
    axes: Axes = {"sensors": (task.sensors,), "outputs": (task.actuators,), **task.frame_axes}
    steps = np.arange(len(replay.frames))
    table = {"step": steps, "time": (steps * task.time_step).round(9)}
    for field in replay.frames.dtype.names or ():
        if field not in BOOKKEEPING:
            table.update(_columns(replay.frames[field], field, field, axes))
    return table


def save_traces(task: Task, replay: Replay, path: Path) -> None:
    table = traces(task, replay)
    with staged(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(table)
        writer.writerows(zip(*table.values(), strict=True))


def _columns(values: np.ndarray, field: str, title: str, axes: Axes) -> Iterator[tuple[str, np.ndarray]]:
    for index in np.ndindex(values.shape[1:]):
        labels = [names[i] for names, i in zip(axes[field], index, strict=True)] if field in axes else map(str, index)
        name, column = ".".join((title, *labels)).replace(" ", "_"), values[:, *index]
        if column.dtype.names:
            for part in column.dtype.names:
                yield from _columns(column[part], part, f"{name}.{part}", axes)
        else:
            yield name, column
