"""The picture of a robot on terrain: the camera, the choice between 3D and the side view, and shoves."""

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from app.kit.theme import theme
from app.replay.scene import Scene, Shot, faded, frame_at, paint_arrow
from app.replay.world import marks
from app.replay.world.arena import Arena, Target, flag, look, trail
from app.replay.world.camera import Lens, Orbit
from app.replay.world.marks import Points
from app.replay.world.side import paint_side
from app.replay.world.solids import SOLID, Colour, Mesh, Solids, rgba
from sim.results import Replay
from sim.task import Task
from sim.terrain.ground import Ground
from sim.terrain.pieces import OBSTACLES
from sim.terrain.task import TerrainTask

if TYPE_CHECKING:
    from app.replay.world.renderer import Renderer

STEADYING = 0.6  # s before and after the playhead over which the following camera averages
LOOK_AHEAD = 0.16  # the share of the way to the target that it looks ahead of the robot
OVERVIEW = 1.6  # times further away when it does not follow
SEE_OVER = 1.7  # times the eye level
SHOVE_KNOBS = ("shove_x", "shove_y", "shove_z")
SHOVE_SHOWN = 0.8  # s
# These are for a robot of size 1.
COURSE = 2.0  # m: the most that is looked ahead, and what the overview shows at its usual distance
LONGEST_DRAG = 5 / 3  # m: it gives the strongest shove


@cache
def renderer() -> "Renderer | str":
    """The one renderer, or the reason why there is none."""
    try:
        from app.replay.world.renderer import Renderer

        return Renderer()
    except (ImportError, AttributeError):  # PyOpenGL raises either when the system's library is missing
        return "the system has no OpenGL library"
    except RuntimeError as error:
        return str(error.args[0]).splitlines()[0]


class WorldScene(Scene):
    """A subclass says where its robot's parts are."""

    following = True
    first_orbit: ClassVar[Orbit] = Orbit()
    milestones: ClassVar[bool] = True  # whether distances are written on a ground that has no target

    def __init__(self) -> None:
        self.orbit = self.first_orbit
        self._renderer = renderer()
        self.side_on = None if isinstance(self._renderer, str) else False
        self.notice = f"Side view: {self._renderer}." if self._flat else ""

    def size(self, task: Task) -> float:
        """How many times as large as the quadruped the robot is."""
        return 1.0

    def eye_level(self, task: Task) -> float:
        """The height that the camera looks at, m."""
        return 0.15

    def robot(self, task: Task, frame: np.void, paint: Colour) -> Solids:
        """The trunk comes first."""
        raise NotImplementedError

    def meshes(self, task: Task) -> tuple[Mesh, ...]:
        return ()

    def trimmings(self, task: Task, robot: Solids, paint: Colour) -> Solids:
        """Boxes that only decorate it."""
        return np.zeros(0, SOLID)

    def path(self, task: Task, replay: Replay) -> Points:
        """The trunk's centre in each frame."""
        raise NotImplementedError

    def target(self, task: Task, frame: np.void) -> Target | None:
        return None

    def contacts(self, task: Task, replay: Replay, step: int) -> Points:
        raise NotImplementedError

    def sightings(self, task: Task, frame: np.void) -> Points:
        """Where its ground sensors look. Only x and y count."""
        return np.zeros((0, 3))

    def describe_world(self, task: Task, frame: np.void) -> str:
        if not self.ground(task, frame).spans:
            return ""
        knobs = frame["knobs"]
        obstacle, size = OBSTACLES[int(knobs["obstacle"])].replace("-", " "), knobs["wall_height"]
        return f"{obstacle.capitalize()}, {size:.3g} m {'deep' if obstacle == 'trench' else 'high'}"

    def ground(self, task: Task, frame: np.void) -> Ground:
        assert isinstance(task, TerrainTask)
        return task.ground(frame["knobs"])

    @property
    def hint(self) -> str:  # type: ignore[override]
        return f"Drag to {'move' if self._flat else 'orbit'} · Scroll to zoom · Drag the robot to shove it"

    def paint(self, painter: QPainter, rect: QRectF, shot: Shot, step: int, draft: bool) -> None:
        arena, lens = self._arena(shot, step), self._lens(rect, shot, step)
        if self._flat or isinstance(self._renderer, str):
            paint_side(painter, arena, lens)
        else:
            size = painter.deviceTransform().mapRect(rect).size().toSize()
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(rect, self._renderer.draw(arena, lens, size, draft))
        if self.milestones and not arena.target:
            marks.paint_milestones(painter, lens, arena, self._flat)
        marks.paint_sightings(painter, lens, arena, self.sightings(shot.task, frame_at(shot.replay, step)))
        contacts = self.contacts(shot.task, shot.replay, min(step, shot.replay.steps))
        marks.paint_contacts(painter, lens, contacts, arena.size)
        self._paint_shoves(painter, lens, shot, step)

    def drag(self, rect: QRectF, shot: Shot, by: QPointF, sideways: bool) -> None:
        moved = sideways or self._flat
        self.orbit = self.orbit.shifted(-self._in_world(rect, shot, by)) if moved else self.orbit.turned(by)

    def zoom(self, factor: float) -> None:
        self.orbit = self.orbit.zoomed(factor)

    def reset_camera(self) -> None:
        self.orbit = self.first_orbit

    def handle(self, rect: QRectF, shot: Shot, step: int) -> QRectF:
        lens = self._lens(rect, shot, step)
        x, y = lens.project(self._trunk(shot, step))
        radius = max(0.16 * self.size(shot.task) * lens.scale, 16)
        return QRectF(x - radius, y - radius, 2 * radius, 2 * radius)

    def shove(self, rect: QRectF, shot: Shot, by: QPointF) -> dict[str, float]:
        drag, knobs = self._in_world(rect, shot, by), shot.task.knobs
        drag /= max(1, float(np.linalg.norm(drag)) / (LONGEST_DRAG * self.size(shot.task)))
        impulse = (drag * self._shove_per_metre(shot.task)).round(2).tolist()
        return {knob: value for knob, value in zip(SHOVE_KNOBS, impulse, strict=True) if value and knob in knobs}

    @property
    def _flat(self) -> bool:
        return self.side_on is not False

    def _shove_per_metre(self, task: Task) -> float:
        """N s for each metre dragged. The strongest shove is twice the sliders' own."""
        knob = task.knobs[SHOVE_KNOBS[0]]
        return min(2 * (knob.usual or (0, knob.high))[1], knob.high) / (LONGEST_DRAG * self.size(task))

    def _trunk(self, shot: Shot, step: int) -> Points:
        return self.path(shot.task, shot.replay)[min(step, shot.replay.steps)]

    def _arena(self, shot: Shot, step: int) -> Arena:
        task, frame, paint, size = shot.task, frame_at(shot.replay, step), rgba(shot.colour), self.size(shot.task)
        robot, ground, target = self.robot(task, frame, paint), self.ground(task, frame), self.target(task, frame)
        props = [self.trimmings(task, robot, paint), trail(self.path(task, shot.replay), step, ground, size, paint)]
        props += [flag(target, ground, size)] if target else []
        ghost = self.robot(task, frame_at(shot.ghost, step), paint) if shot.ghost else np.zeros(0, SOLID)
        ghost["colour"] = look().ghost
        for field in ("reach", "bevel"):  # hidden inside the robot until the two part
            ghost[field] = np.maximum(ghost[field] - 0.001 * size, ghost[field] / 2)
        see_over = SEE_OVER * self.eye_level(task)
        return Arena(robot, np.concatenate(props), ghost, self.meshes(task), ground, target, size, see_over, look())

    def _in_world(self, rect: QRectF, shot: Shot, by: QPointF) -> NDArray[np.float64]:
        """A drag as metres along the ground or, in the side view, forward and up."""
        lens = self._lens(rect, shot, 0)
        right, up, _ = lens.axes
        if not self._flat:
            up = np.array((-right[1], right[0], 0)) / max(np.sin(self.orbit.pitch), 0.3)
        return (by.x() * right - by.y() * up) / lens.scale

    def _lens(self, rect: QRectF, shot: Shot, step: int) -> Lens:
        """It depends on nothing but the step, so scrubbing and videos see what playing sees."""
        task, frame, path = shot.task, frame_at(shot.replay, step), self.path(shot.task, shot.replay)
        size, level, target = self.size(task), self.eye_level(task), self.target(task, frame)
        if self.following:
            x, y, z = _steadied(path, step, round(STEADYING / task.time_step))
            ahead = np.clip(np.subtract(target[:2], (x, y)), -COURSE * size, COURSE * size) if target else (0, 0)
            height = np.clip(level, z - level, z + level)
            focus = x + LOOK_AHEAD * ahead[0], y + LOOK_AHEAD * ahead[1], height
        else:
            page = COURSE * size  # with no target, it jumps on whenever the robot leaves the view
            middle = np.divide(target[:2], 2) if target else (self._trunk(shot, step)[:2] / page).round() * page
            focus = middle[0], middle[1], level
            size *= OVERVIEW * (max(1, float(np.hypot(*target[:2])) / page) if target else 1)
        lens, ground = self.orbit.lens(focus, rect, self._flat, size), self.ground(task, frame)
        lowest = max(ground.floor, min(ground.height_at(*lens.eye[:2].tolist()), 0)) + level / 3
        if lens.eye[2] < lowest and not self._flat:  # it would be under the ground
            return replace(lens, eye=np.array((*lens.eye[:2], lowest)))
        return lens

    def _paint_shoves(self, painter: QPainter, lens: Lens, shot: Shot, step: int) -> None:
        trunk, shown = self._trunk(shot, step), SHOVE_SHOWN / shot.task.time_step
        shoves = [c for c in shot.replay.case.changes if c.knob in SHOVE_KNOBS and 0 <= step - c.step < shown]
        for made in {shove.step for shove in shoves}:
            given = {shove.knob: shove.value for shove in shoves if shove.step == made}
            if (impulse := np.array([given.get(knob, 0) for knob in SHOVE_KNOBS])).any():
                arrow = QLineF(*lens.project((trunk, trunk + impulse / self._shove_per_metre(shot.task))).ravel())
                paint_arrow(painter, arrow, faded(theme.colours.warning, 1 - (step - made) / shown))


def _steadied(path: Points, step: int, reach: int) -> NDArray[np.float64]:
    """The mean place around a step. The stretch shrinks towards the ends, where a runner would otherwise be lost."""
    step = min(step, len(path) - 1)
    reach = min(reach, step, len(path) - 1 - step)
    return path[step - reach : step + reach + 1].mean(axis=0, dtype=float)
