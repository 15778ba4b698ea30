"""A replay as a table: one row for each step, and one column for each number that was recorded."""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from app.replay.inspection import Episode
from app.replay.task_views import Axes, view_of
from evolution.files import staged


def save_traces(episode: Episode, path: Path) -> None:
    from sim.engines.compiled.simulator import FrameHead

    task, frames = episode.controller.task, episode.replay.frames
    axes: Axes = {"sensors": (task.sensors,), "outputs": (task.actuators,), **view_of(task).axes}
    steps = np.arange(len(frames))
    table = {"step": steps, "time": (steps * task.time_step).round(9)}
    for field in frames.dtype.names or ():
        if field not in (FrameHead.dtype().names or ()):  # those are the engine's own bookkeeping
            table.update(_columns(frames[field], field, field, axes))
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
