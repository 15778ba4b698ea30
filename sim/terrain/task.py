"""What a task adds to its description if its robot crosses obstacles: their settings, knobs and graded cases."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any, Self

from pydantic import ModelWrapValidatorHandler, model_validator

from sim.cases import Case, Knob
from sim.engines.compiled.task import CompiledTask
from sim.settings import AUTHORS, EVOYARD, PAPER, setting
from sim.terrain.ground import Ground, Profile
from sim.terrain.pieces import MAX_PIECES, OBSTACLES, Obstacle, Piece, Shape, solids

# These are for a `scale` of 1.
MIDDLE = 1.0  # m: where an obstacle stands
HALF_WIDTH = 2.5  # m
REACH = 40.0  # m: how far the ground goes on from a trench
TALLEST = 1.0  # m
SHAPING_KNOBS = ("wall_height", "wall_position", "obstacle_length")  # these may change at any step


class TerrainTask(CompiledTask):
    obstacle: Obstacle = setting(
        "wall", source=PAPER, help="What stands in the way. course is a row of pieces that you lay out."
    )
    more_obstacles: tuple[Shape, ...] = setting(
        (), source=EVOYARD, advanced=True, label="Also train on", help="Further kinds, which share the cases equally."
    )
    course: tuple[Piece, ...] = setting(
        (), max_length=MAX_PIECES, source=EVOYARD, advanced=True, help="The pieces of the obstacle called course."
    )
    max_wall: float = setting(
        0.1,
        gt=0,
        le=TALLEST,
        source=AUTHORS,
        unit="m",
        label="Tallest obstacle",
        help="The hardest case's height, or a trench's depth.",
    )
    walls: int = setting(
        100,
        ge=1,
        le=1000,
        source=PAPER,
        advanced=True,
        label="Heights",
        help="How many even heights, or bearings, there are to train on.",
    )

    @classmethod
    def _from_mapping(cls, data: dict[str, Any], handler: ModelWrapValidatorHandler[Self]) -> Self:
        if isinstance(kinds := data.get("obstacle"), list | tuple) and kinds and not data.get("more_obstacles"):
            data |= {"obstacle": kinds[0], "more_obstacles": kinds[1:]}
        if isinstance(more := data.get("more_obstacles"), list | tuple):
            data["more_obstacles"] = [kind.strip().lower() if isinstance(kind, str) else kind for kind in more]
        if data.get("course"):
            data.setdefault("obstacle", "course")
        return super()._from_mapping(data, handler)

    @model_validator(mode="after")
    def _course_has_pieces(self) -> Self:
        if self.obstacle == "course" and not self.course:
            raise ValueError('obstacle is "course", but course has no pieces. Add at least one.')
        return self

    @property
    def scale(self) -> float:
        """How many times as long as the wall paper's robot this one is. Obstacles and distances grow to match."""
        return 1.0

    @property
    def obstacles(self) -> tuple[Obstacle, ...]:
        """The kinds that it trains and is tested on."""
        return tuple(dict.fromkeys((self.obstacle, *self.more_obstacles)))

    @property
    def terrain_knobs(self) -> tuple[Knob, ...]:
        return _knobs(self.obstacle, bool(self.course), self.max_wall, self.scale)

    def obstacle_cases(self, count: int, first_seed: int | None) -> list[list[Case]]:
        """For each kind, `count` even heights up to the tallest. Without a seed, their starts are exact."""
        return [
            list(_graded(None if kind == self.obstacle else OBSTACLES.index(kind), self.max_wall, count, first_seed))
            for kind in self.obstacles
        ]

    def profile(self, obstacle: float) -> Profile:
        """For a value of the `obstacle` knob."""
        return _profile(OBSTACLES[int(obstacle)], self.course, self.scale)

    def ground(self, knobs: Mapping[str, Any] | Any) -> Ground:
        """`knobs` gives each by name, as a frame's do."""
        size, position, stretch = (float(knobs[name]) for name in SHAPING_KNOBS)
        return self.profile(knobs["obstacle"]).ground(size, position, stretch)


@lru_cache(maxsize=256)
def _profile(obstacle: Obstacle, course: tuple[Piece, ...], scale: float) -> Profile:
    middle = MIDDLE * scale
    pieces = course if obstacle == "course" else () if obstacle == "none" else (Piece(kind=obstacle, position=middle),)
    outline = [span for piece in pieces for span in piece.outline(scale, middle)]
    spans, floor = solids(outline, REACH * scale)
    near, far = min((span.start for span in outline), default=0), max((span.end for span in outline), default=0)
    return Profile(tuple(spans), floor, near, far, (REACH if floor else HALF_WIDTH) * scale)


@cache
def _graded(obstacle: int | None, tallest: float, count: int, first_seed: int | None) -> tuple[Case, ...]:
    kind = {} if obstacle is None else {"obstacle": obstacle}
    return tuple(
        Case.of(None if first_seed is None else first_seed + i, **kind, wall_height=round(tallest * (i + 1) / count, 9))
        for i in range(count)
    )


@lru_cache(maxsize=256)
def _knobs(obstacle: Obstacle, has_course: bool, tallest: float, scale: float) -> tuple[Knob, ...]:
    noun = {"two-walls": "Wall", "stairs": "Stair", "none": "Obstacle"}.get(obstacle, obstacle.capitalize())
    return (
        Knob(
            "wall_height",
            "Trench depth" if obstacle == "trench" else f"{noun} height",
            f"Training goes up to {tallest:g} m.",
            neutral=0,
            low=0,
            high=TALLEST,
            unit="m",
            usual=(0, min(TALLEST, 2 * tallest)),
        ),
        Knob(
            "wall_position",
            f"{noun} position",
            "How far its middle is from the start.",
            neutral=MIDDLE * scale,
            low=-2 * scale,
            high=4 * scale,
            unit="m",
            usual=(0.4 * scale, 1.7 * scale),
        ),
        Knob("obstacle_length", f"{noun} length", "Stretches it along the way.", 1, 0.25, 8, "×", usual=(0.25, 2)),
        Knob(
            "obstacle",
            "Obstacle",
            "What stands in the way." + ("" if has_course else " This task's course is empty."),
            neutral=OBSTACLES.index(obstacle),
            low=0,
            high=len(OBSTACLES) - 1,
            choices=OBSTACLES,
            start_only=True,
        ),
    )
