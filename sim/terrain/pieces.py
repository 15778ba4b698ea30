"""Obstacles, as outlines seen from the side. One number, the size, scales every height, and so grades them."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from sim.settings import EVOYARD, Settings, setting

Shape = Literal["wall", "two-walls", "platform", "stairs", "slope", "trench"]
Obstacle = Literal[Shape, "course", "none"]
OBSTACLES: tuple[Obstacle, ...] = get_args(Obstacle)
MAX_PIECES = 8
FURTHEST = 100.0  # m


class Span(NamedTuple):
    """A stretch of ground whose top is straight. It runs right across the way."""

    start: float  # m
    end: float  # m
    start_level: float  # as a multiple of the size; below 0 it is a hole
    end_level: float


# For a robot 0.4 m across, about each one's middle. All come back to the ground, so that any may follow another.
OUTLINES: dict[Shape, tuple[Span, ...]] = {
    "wall": (Span(-0.025, 0.025, 1, 1),),
    "two-walls": (Span(-0.275, -0.225, 1, 1), Span(0.225, 0.275, 1, 1)),
    "platform": (Span(-0.25, 0.25, 1, 1),),
    "stairs": (Span(-0.375, 0.375, 1 / 3, 1 / 3), Span(-0.225, 0.225, 2 / 3, 2 / 3), Span(-0.075, 0.075, 1, 1)),
    "slope": (Span(-0.4, -0.1, 0, 1), Span(-0.1, 0.1, 1, 1), Span(0.1, 0.4, 1, 0)),
    "trench": (Span(-0.1, 0.1, -1, -1),),
}
MAX_SPANS = MAX_PIECES * max(map(len, OUTLINES.values())) + 1


class Piece(Settings):
    """One obstacle of a course."""

    kind: Shape = setting("wall", source=EVOYARD, help="Its shape.")
    position: float = setting(
        1.0, ge=-FURTHEST, le=FURTHEST, source=EVOYARD, unit="m", help="How far its middle is from the start."
    )
    height: float = setting(
        1.0, ge=0.05, le=4, source=EVOYARD, unit="×", help="Its height, or depth, as a multiple of the case's."
    )
    length: float = setting(1.0, ge=0.25, le=8, source=EVOYARD, unit="×", help="Stretches it along the way.")

    def outline(self, scale: float, origin: float) -> list[Span]:
        """For a robot `scale` times as large, and measured from `origin`."""
        middle, stretch = self.position - origin, self.length * scale
        return [
            Span(middle + start * stretch, middle + end * stretch, first * self.height, last * self.height)
            for start, end, first, last in OUTLINES[self.kind]
        ]


def solids(outline: Sequence[Span], reach: float) -> tuple[list[Span], float]:
    """What stands on the floor, and the floor's level.

    An engine's ground is an endless plane, which can have no hole. So it sinks to the bottom of the deepest trench, and
    slabs make up the rest, as far as `reach` each way.
    """
    holes = [span for span in outline if span.start_level < 0]
    if not holes:
        return list(outline), 0.0
    floor = min(hole.start_level for hole in holes)
    edges = sorted({edge for hole in holes for edge in hole[:2]})
    slabs = []
    for start, end in zip([edges[0] - reach, *edges], [*edges, edges[-1] + reach], strict=True):
        level = min((hole.start_level for hole in holes if hole.start <= start < hole.end), default=0.0)
        if level > floor:
            slabs.append(Span(start, end, level, level))
    return slabs + [span for span in outline if span.start_level >= 0], floor


def next_piece(positions: Sequence[object], scale: float) -> Piece:
    """What a form adds to a course whose pieces are at these positions."""
    last = max((each for each in positions if isinstance(each, int | float)), default=0.2 * scale)
    return Piece(position=min(round(last + 0.4 * scale, 3), FURTHEST))
