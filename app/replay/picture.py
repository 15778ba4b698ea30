"""Episodes side by side, with their captions: what the viewport shows, and what is saved."""

from dataclasses import dataclass

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from app.kit.theme import theme
from app.replay.caption import Line, paint_card, result_lines
from app.replay.describing import TERRAIN_KNOBS, describe
from app.replay.scene import Scene, Shot, frame_at
from app.replay.task_views import view_of

DIVIDER = 2  # px
MOST_CHANGES = 5  # the latest so many are listed


@dataclass(frozen=True, eq=False)
class Picture:
    scene: Scene
    shots: tuple[Shot, ...]
    results: bool = True  # False keeps the ending a surprise
    facts: bool = False  # whether it gives the time, the obstacle and the changes so far

    def panes(self, rect: QRectF) -> list[tuple[QRectF, Shot]]:
        width = (rect.width() + DIVIDER) // max(len(self.shots), 1)
        return [(QRectF(i * width, 0, width - DIVIDER, rect.height()), shot) for i, shot in enumerate(self.shots)]

    def caption(self, shot: Shot) -> list[Line]:
        title = [[("■ ", shot.colour), (shot.title, theme.colours.text)]] if shot.title else []
        return [*title, *(result_lines(self.scene, shot) if self.results else ())]

    def facts_at(self, step: int) -> list[str]:
        shot = self.shots[0]
        task, case, cockpit = shot.task, shot.replay.case, view_of(shot.task).cockpit
        world = self.scene.describe_world(task, frame_at(shot.replay, step))
        told = (*TERRAIN_KNOBS[:2], cockpit and cockpit.knob)
        changes = sorted((c for c in case.changes if c.step <= step and c.knob not in told), key=lambda c: c.step)
        heading = " · ".join(filter(None, (f"{step * task.time_step:.2f} s", world)))
        return [heading, *(describe(task, case, change) for change in changes[-MOST_CHANGES:])]

    def _paint(self, painter: QPainter, rect: QRectF, step: int, draft: bool) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(rect, QColor(theme.colours.border if self.shots else theme.colours.surface))
        for pane, shot in self.panes(rect):
            painter.save()
            painter.setClipRect(pane)
            self.scene.paint(painter, pane, shot, step, draft)
            if lines := self.caption(shot):
                paint_card(painter, pane, self.scene.caption_edge | Qt.AlignmentFlag.AlignLeft, lines)
            painter.restore()
        if self.facts and self.shots:
            lines = [[(fact, theme.colours.text)] for fact in self.facts_at(step)]
            paint_card(painter, rect, self.scene.free_edge | Qt.AlignmentFlag.AlignLeft, lines)

    def image(self, size: QSize, step: int, sharpness: float = 1, draft: bool = False) -> QImage:
        """An image of `sharpness` times `size` pixels."""
        image = QImage(size * sharpness, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(sharpness)
        with QPainter(image) as painter:
            self._paint(painter, QRectF(0, 0, size.width(), size.height()), step, draft)
        return image
