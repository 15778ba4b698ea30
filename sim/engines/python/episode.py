"""One episode of a plain Python task, as that task sees it."""

from collections.abc import Callable
from functools import cached_property
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.cases import Case
from sim.engines.python.kernels import FAULTS, LoneNetwork
from sim.errors import UserError
from sim.task import Task

MOST_PICTURES = 400  # a longer episode keeps every second, fourth or eighth


class Ended(BaseException):
    """Ends an episode from inside the task's loop. It passes through the task's own `except Exception`."""


class Episode:
    """The task calls `act` once a step, and adds to `fitness` and to its `measures`."""

    def __init__(self, task: Task, network: LoneNetwork, case: Case) -> None:
        self.seed = case.seed or 0
        self.step = 0  # how many times the controller has acted
        self.fitness = 0.0
        self.measures = dict.fromkeys(task.extras, 0.0)
        self._network, self._limit, self._known = network, task.max_steps, task.knobs
        self.knobs = {name: knob.neutral for name, knob in self._known.items()}  # as they are at this step
        self._due: dict[int, dict[str, float]] = {}
        for change in case.changes:
            if self._known[change.knob].momentary:
                self._due.setdefault(change.step + 1, {}).setdefault(change.knob, self._known[change.knob].neutral)
            self._due.setdefault(change.step, {})[change.knob] = change.value
        self._apply_changes()

    @cached_property
    def rng(self) -> np.random.Generator:
        """The only source of luck, so that a case is the same for every controller."""
        return np.random.default_rng(self.seed)

    def act(self, sensors: Any) -> NDArray[np.float32]:
        """The network's outputs. At the task's limit of steps, or if a number is not finite, the episode ends here."""
        network = self._network
        if np.shape(sensors) != network.sensors.shape:
            raise ValueError(f"act takes {len(network.sensors)} sensors, but was given the shape {np.shape(sensors)}.")
        self._apply_changes()
        network.sensors[:] = sensors
        finite = network.step(self.seed, self.step)
        self._note()
        if not finite or self.step >= self._limit:
            raise Ended("timed out" if finite else "diverged")
        self.step += 1
        return network.outputs.copy()

    def draw(self, paint: Callable[[], Any]) -> None:
        """Offer a picture of this step. `paint` gives (height, width, 3) bytes, and is called only for the window."""

    def _apply_changes(self) -> None:
        if self.step in self._due:
            self.knobs |= self._due.pop(self.step)
            self._network.faults[:] = [self.knobs[name] for name in FAULTS]

    def _note(self) -> None: ...


class RecordedEpisode(Episode):
    def __init__(self, task: Task, network: LoneNetwork, case: Case, pictures: bool) -> None:
        super().__init__(task, network, case)
        self.rows: dict[int, tuple[Any, ...]] = {}
        self.values: dict[int, NDArray[np.float32]] = {}
        self.pictures: dict[int, bytes] = {}
        self._stride = int(pictures)

    def draw(self, paint: Callable[[], Any]) -> None:
        from PIL import Image

        if not self._stride or self.step % self._stride:
            return
        if (pixels := paint()) is None:
            self._stride = 0
            return
        if np.ndim(pixels) != 3 or np.shape(pixels)[2] != 3:
            raise UserError(f"A picture must be (height, width, 3), but the task drew the shape {np.shape(pixels)}.")
        Image.fromarray(np.asarray(pixels, np.uint8)).save(file := BytesIO(), "JPEG", quality=90, subsampling=0)
        self.pictures[self.step] = file.getvalue()
        if len(self.pictures) > MOST_PICTURES:
            self._stride *= 2
            self.pictures = {step: picture for step, picture in self.pictures.items() if not step % self._stride}

    def finish(self) -> None:
        """The last frame has the final score. If the task ended the episode, it repeats the last sensors."""
        self._note()

    def _note(self) -> None:
        network, score = self._network, (self.step, self.fitness, *self.measures.values())
        self.rows[self.step] = score, tuple(self.knobs.values()), network.sensors.copy(), network.outputs.copy()
        self.values[self.step] = network.values.copy()
