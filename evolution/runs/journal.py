"""The scores that a run has been given since its checkpoint, so that stopping inside a slow generation loses little.

A run that goes on from that checkpoint asks for the same episodes in the same order, and is given these again.
"""

from collections import deque
from dataclasses import replace
from typing import Any

import numpy as np

from evolution.runs import checkpoints
from evolution.runs.driver import Request
from sim.results import Scores


class Journal:
    """One thread runs the run. Any other may call `share` and `save`."""

    def __init__(self, saved: bytes | None = None, circumstances: Any = None) -> None:
        """What was saved in other `circumstances`, such as on another CPU, may be of other genomes and is left out."""
        self._circumstances = circumstances
        self._requests: list[Request] = []
        self._generation = 0, 1  # its first request, and its episodes
        self._recalled: deque[Scores] = deque()
        if saved and (table := checkpoints.decode(saved)).pop("circumstances") == circumstances:
            sizes = table.pop("sizes")
            sensed = [table.pop(f"sensed {place}", None) for place in range(len(sizes))]
            whole = Scores(table.pop("fitness"), table.pop("outcome"), table.pop("steps"), {})
            whole.extras.update({name.removeprefix("extra "): values for name, values in table.items()})
            for size, end, its in zip(sizes, np.cumsum(sizes), sensed, strict=True):
                self._recalled.append(replace(whole[end - size : end], sensed=its))

    def begin_generation(self, episodes: int) -> None:
        self._generation = len(self._requests), episodes

    def note(self, request: Request) -> None:
        if self._recalled and len((known := self._recalled.popleft()).steps) == request.size:
            request.known = known
        self._requests.append(request)

    def share(self) -> float:
        """Of the generation that is under way."""
        first, episodes = self._generation
        found = (request.so_far() for request in self._requests[first:])
        return min(1.0, sum(int(np.count_nonzero(scores.steps >= 0)) for scores in found if scores) / episodes)

    def save(self) -> bytes | None:
        parts = []
        for request in list(self._requests):
            if (scores := request.so_far()) is None:
                break
            parts.append(scores)
        if not parts or self._recalled:  # what was recalled is still the most that is known
            return None
        table: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts]) for name in ("fitness", "outcome", "steps")
        }
        table |= {f"extra {name}": np.concatenate([part.extras[name] for part in parts]) for name in parts[0].extras}
        table |= {f"sensed {place}": part.sensed for place, part in enumerate(parts) if part.sensed is not None}
        sizes = [len(part.steps) for part in parts]
        return checkpoints.encode(table | {"sizes": sizes, "circumstances": self._circumstances})
