"""The ground of one episode, in metres, for reference engines and views. `sim.terrain.kernels` is its twin on lanes."""

from dataclasses import dataclass
from math import atan2, cos, hypot, sin
from typing import NamedTuple

from sim.terrain.pieces import Span

RAMP_THICKNESS = 0.5  # of its run: thin enough to end inside the top that it leads to, however steep


class Block(NamedTuple):
    """A box that is centred on y = 0."""

    x: float
    z: float
    half_length: float
    half_width: float
    half_height: float
    incline: float  # rad; positive if its top rises with x


@dataclass(frozen=True)
class Profile:
    """An obstacle of any size, about x = 0."""

    spans: tuple[Span, ...]  # what stands on the floor
    floor: float  # its level, as a multiple of the size
    near: float  # m: where the obstacle begins
    far: float  # m: where it ends
    half_width: float  # m

    def ground(self, size: float, position: float, stretch: float) -> "Ground":
        spans = tuple(
            Span(position + start * stretch, position + end * stretch, first * size, last * size)
            for start, end, first, last in (self.spans if size > 0 else ())
        )
        near, far = position + self.near * stretch, position + self.far * stretch
        return Ground(spans, self.floor * size, near, far, self.half_width)


@dataclass(frozen=True)
class Ground:
    """A plane with blocks on it. Here a span's levels are heights. The start is at the origin."""

    spans: tuple[Span, ...]
    floor: float
    near: float
    far: float
    half_width: float

    @property
    def blocks(self) -> list[Block]:
        return [self._block(span) for span in self.spans]

    def _block(self, span: Span) -> Block:
        run, rise = span.end - span.start, span.end_level - span.start_level
        x, top, incline = (span.start + span.end) / 2, (span.start_level + span.end_level) / 2, atan2(rise, run)
        half = (RAMP_THICKNESS * run if rise else top - self.floor) / 2
        x, z = x + half * sin(incline), top - half * cos(incline)
        return Block(x, z, hypot(run, rise) / 2, self.half_width, half, incline)

    def height_at(self, x: float, y: float = 0.0) -> float:
        tops = (
            first + (last - first) * (x - start) / (end - start)
            for start, end, first, last in self.spans
            if start <= x <= end and abs(y) < self.half_width
        )
        return max(tops, default=self.floor)
