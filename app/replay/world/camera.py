"""An orbiting camera, and what it makes of a point."""

from dataclasses import dataclass, replace
from math import cos, sin
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QPointF, QRectF

SPREAD = 0.27  # half the view's height at a distance of 1
NARROWEST = 1.5  # a view narrower than this aspect sees more above and below, rather than less to the sides
TURN_RATE = 0.007  # rad for each pixel dragged
FLATTENING = 100  # the side view is taken from so many times further, through a lens as many times longer


@dataclass(frozen=True)
class Lens:
    eye: NDArray[np.float64]
    axes: NDArray[np.float64]  # rows: right, up, ahead
    spread: tuple[float, float]  # half the view's width and height at a distance of 1
    distance: float  # m to what is looked at
    rect: QRectF

    @property
    def scale(self) -> float:
        """Pixels to a metre, at what is looked at."""
        return self.rect.height() / (2 * self.spread[1] * self.distance)

    def sees(self, points: ArrayLike) -> NDArray[np.bool_]:
        """Whether each is in front of it."""
        return (np.asarray(points) - self.eye) @ self.axes[2] > 0.05 * self.distance

    def project(self, points: ArrayLike) -> NDArray[np.float64]:
        """Where points (..., 3) fall in `rect`."""
        seen = (np.asarray(points) - self.eye) @ self.axes.T
        sideways = seen[..., :2] / np.maximum(seen[..., 2:], 1e-3) * (1, -1)
        return sideways * self.distance * self.scale + (self.rect.center().x(), self.rect.center().y())


@dataclass(frozen=True)
class Orbit:
    yaw: float = -1.98  # rad: where the camera stands, anticlockwise from +x
    pitch: float = 0.36  # rad above the ground
    distance: float = 1.95  # m, for a robot of size 1
    shift: tuple[float, float] = (0.0, 0.0)  # m along the ground, from what it would look at

    def turned(self, drag: QPointF) -> Self:
        pitch = min(max(self.pitch + drag.y() * TURN_RATE, 0.03), 1.55)
        return replace(self, yaw=self.yaw - drag.x() * TURN_RATE, pitch=pitch)

    def zoomed(self, factor: float) -> Self:
        return replace(self, distance=min(max(self.distance / factor, 0.6), 20))

    def shifted(self, by: NDArray[np.float64]) -> Self:
        return replace(self, shift=(self.shift[0] + by[0], self.shift[1] + by[1]))

    def lens(self, focus: ArrayLike, rect: QRectF, flat: bool, size: float) -> Lens:
        yaw, pitch, length = (-np.pi / 2, 0.0, FLATTENING) if flat else (self.yaw, self.pitch, 1)
        back = np.array((cos(yaw) * cos(pitch), sin(yaw) * cos(pitch), sin(pitch)))
        up = (-cos(yaw) * sin(pitch), -sin(yaw) * sin(pitch), cos(pitch))
        aspect = rect.width() / rect.height()
        spread = SPREAD * max(1, NARROWEST / aspect) / length
        distance = self.distance * size * length
        eye = np.add(focus, (*self.shift, 0)) + back * distance
        axes = np.array(((-sin(yaw), cos(yaw), 0), up, -back))
        return Lens(eye, axes, (spread * aspect, spread), distance, rect)
