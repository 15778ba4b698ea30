"""Keeps a run's encoding in step with what its controllers have sensed."""

from typing import Any

import numpy as np

from evolution.algorithms.encoding import Code
from evolution.algorithms.normalising import SensorMoments
from sim.errors import UserError
from sim.networks.shapes import Weights
from sim.results import Scores
from sim.task import Task


class Normaliser:
    """The scales change only between generations, so the latest population's weights are those that were scored."""

    def __init__(self, code: Code, task: Task) -> None:
        self._code, self._task = code, task
        self._seen = self._applied = SensorMoments.none(len(task.sensors))
        self.founders: Weights | None = None  # evolved weights, which cannot become genes until they have been watched

    @property
    def has_seen(self) -> bool:
        return bool(self._seen)

    def note(self, scores: Scores) -> None:
        if scores.sensed is None:
            raise UserError(f'The engine "{self._task.engine}" does not report its sensors. Set normalised to "off".')
        self._seen = self._seen.including(scores.sensed[scores.outcome != len(self._task.outcomes) - 1])

    def apply(self) -> None:
        self._applied = self._seen
        self._code.normalise(self._applied)

    def saved(self) -> dict[str, Any]:
        waiting = {} if self.founders is None else {"unwatched founders": self.founders}
        return {"sensor moments": np.array([self._applied.row, self._seen.row])} | waiting

    def restore(self, packed: dict[str, Any]) -> None:
        """Takes what is its own out of `packed`."""
        self._applied, self._seen = map(SensorMoments, packed.pop("sensor moments").reshape(2, len(self._seen.row)))
        self.founders = packed.pop("unwatched founders", None)
        self._code.normalise(self._applied)
