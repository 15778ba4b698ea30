"""The one description of the robot and its arena, which both engines and the views are built from.

z is up and +x is forward. Bodies are numbered head first, then thigh and shin for each leg. Joints are numbered as the
controller sees them: (yaw, pitch) for each hip, then the four knees. Positive pitch and knee bend down, and positive
yaw is clockwise from above.
"""

from math import pi
from typing import Literal

from sim.settings import PAPER, Settings, setting

LEGS = ("front right", "rear right", "rear left", "front left")
LEG_CORNERS = ((1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0))  # signs of each hip's x and y on the head
JOINTS = (*(f"{leg} {axis}" for leg in LEGS for axis in ("yaw", "pitch")), *(f"{leg} knee" for leg in LEGS))
BODY_COUNT = 1 + 2 * len(LEGS)

START_HEIGHT = 0.4  # m, of the head's centre
GROUND_AHEAD = (0.2, 0.35, 0.5)  # m: where ground sensors look, from the head's centre along the way that it faces
TARGET_DISTANCE = 2.0  # m
TARGET_RADIUS = 0.2  # m: the head's centre has arrived when it is this near

EAR_SIZE = 0.05  # m
EAR_MASS = 0.01  # kg
LOOSE_STOP = pi / 2  # rad


def _length(default: float, help: str) -> float:
    return setting(default, ge=0.01, le=0.3, source=PAPER, unit="m", help=help, advanced=True)


def _mass(default: float, help: str) -> float:
    return setting(default, ge=0.05, le=20, source=PAPER, unit="kg", help=help, advanced=True)


def _travel(help: str) -> float:
    return setting(pi / 2, ge=0.1, le=pi / 2, source=PAPER, unit="rad", help=help, advanced=True)


class Body(Settings):
    """Table 1 and Equation 1."""

    variant: Literal["paper", "authors-2022"] = setting(
        "paper",
        source=PAPER,
        label="Body",
        help="paper is Table 1 as printed. authors-2022 adds two ears, and lets the left hips swing to ±90°.",
    )
    head_size: float = _length(0.2, "The edge of the cubic head.")
    segment_length: float = _length(0.075, "The length of a thigh or a shin.")
    segment_width: float = _length(0.05, "The width of a thigh or a shin.")
    head_mass: float = _mass(2.0, "The mass of the head.")
    segment_mass: float = _mass(0.5, "The mass of a thigh or a shin.")
    yaw_travel: float = _travel("How far a hip sweeps sideways, centred on the diagonal.")
    pitch_travel: float = _travel("How far a hip bends down from level.")
    knee_travel: float = _travel("How far a knee bends down from straight.")
    max_torque: float = setting(
        0.125, ge=0, le=10, source=PAPER, unit="N m", help="The most torque that a motor gives.", advanced=True
    )
    cap_negative_torque: bool = setting(
        True,
        source=PAPER,
        help="Limit torque in both directions. The authors' code suggests that they limited only positive torque.",
    )
    spring: float = setting(
        0.5,
        ge=0,
        le=10,
        source=PAPER,
        unit="N m/rad",
        help="Torque for each radian short of the target.",
        advanced=True,
    )
    damper: float = setting(
        0.5,
        ge=0,
        le=10,
        source=PAPER,
        unit="N m/rad",
        help="Torque against each radian moved in a step.",
        advanced=True,
    )

    @property
    def ears(self) -> tuple[float, ...]:
        """The y of each ear's centre on the head, m."""
        return (-self.head_size / 2, self.head_size / 2) if self.variant == "authors-2022" else ()

    @property
    def sizes(self) -> list[tuple[float, float, float]]:
        """Each body's edges along its own axes, m."""
        segment = (self.segment_length, self.segment_width, self.segment_width)
        return [(self.head_size, self.head_size, self.head_size), *[segment] * (BODY_COUNT - 1)]

    @property
    def ranges(self) -> list[tuple[float, float]]:
        """The targets that the controller can ask of each joint, rad."""
        hip = [(-self.yaw_travel / 2, self.yaw_travel / 2), (0.0, self.pitch_travel)]
        return hip * len(LEGS) + [(0.0, self.knee_travel)] * len(LEGS)

    @property
    def stops(self) -> list[tuple[float, float]]:
        """Where each joint meets its stops, rad."""
        loose = self.variant == "authors-2022"
        return [
            (-LOOSE_STOP, LOOSE_STOP) if loose and "left" in joint and "knee" not in joint else limits
            for joint, limits in zip(JOINTS, self.ranges, strict=True)
        ]
