"""A replay as a table: one row for each step, and one column for each number that was recorded."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from app.inspect.session import Episode
from app.views.registry import view_of
from evolution.studies.files import staged


def save_traces(episode: Episode, path: Path) -> None:
    task, frames = episode.controller.task, episode.replay.frames
    names = {"sensors": task.sensors, "outputs": task.actuators, **view_of(task).columns}
    steps = np.arange(len(frames))
    table = {"step": steps, "time": (steps * task.time_step).round(9), **dict(_columns(frames, (), names))}
    with staged(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(table)
        writer.writerows(zip(*table.values(), strict=True))


def _columns(
    values: np.ndarray, path: tuple[str, ...], names: Mapping[str, Sequence[str]]
) -> Iterator[tuple[str, np.ndarray]]:
    """`names` names the items of an array by its field; an array in an array goes by "field.item"."""
    if values.ndim > 1:
        field = path[-1] if path[-1] in names else f"{path[-2]}.item" if len(path) > 1 else ""
        labels = names.get(field, [str(index) for index in range(values.shape[1])])
        for index, label in enumerate(labels):
            yield from _columns(values[:, index], (*path, label.replace(" ", "_")), names)
    elif values.dtype.names:
        for field in values.dtype.names:
            yield from _columns(values[field], (*path, field), names)
    else:
        yield ".".join(path), values
