"""The settings of a built robot. z is up and +x is forward. Every joint's angle is 0 in the pose that it stands in."""

from math import pi
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sim.settings import EVOYARD, Settings, setting
from sim.tasks.robot.limits import MAX_FEET, MAX_MOTORS

MAX_SEGMENTS = 4
SHORTEST, LONGEST = 0.02, 2.0  # m

Length = Annotated[float, Field(ge=SHORTEST, le=LONGEST)]


def _length(default: float, help: str, least: float = SHORTEST) -> float:
    return setting(default, ge=least, le=LONGEST, source=EVOYARD, unit="m", help=help)


def _mass(default: float, help: str) -> float:
    return setting(default, ge=0.05, le=200, source=EVOYARD, unit="kg", help=help)


def _travel(default: float, help: str) -> float:
    return setting(default, ge=0, le=pi / 2, source=EVOYARD, unit="rad", help=f"{help} 0 leaves the joint out.")


def _strength(default: float, help: str) -> float:
    return setting(default, ge=0.01, le=500, source=EVOYARD, unit="N m", help=help)


class Body(Settings):
    """The defaults are the hexapod's."""

    trunk: Literal["box", "capsule", "sphere"] = setting(
        "box", source=EVOYARD, label="Trunk shape", help="A capsule lies along the longer of length and height."
    )
    trunk_length: float = _length(0.5, "From back to front. It is a sphere's diameter.")
    trunk_width: float = _length(0.2, "From side to side. It is a capsule's diameter.")
    trunk_height: float = _length(0.08, "From bottom to top.")
    trunk_mass: float = _mass(3.0, "Without the legs.")
    planar: bool = setting(
        False, source=EVOYARD, label="Keep in a plane", help="It can then neither turn nor fall sideways."
    )

    legs: int = setting(6, ge=2, le=MAX_FEET, source=EVOYARD, help="An even number, spread along the trunk in pairs.")
    stance: Literal["sprawled", "upright"] = setting(
        "sprawled", source=EVOYARD, help="Legs reach out sideways, as an insect's do, or stand under the trunk."
    )
    segments: tuple[Length, ...] = setting(
        (0.14, 0.2),
        min_length=1,
        max_length=MAX_SEGMENTS,
        source=EVOYARD,
        unit="m",
        help="The length of each part of a leg, from the hip down. A knee joins each to the next.",
    )
    leg_radius: float = setting(0.022, ge=0.005, le=0.2, source=EVOYARD, unit="m", help="Half a leg's thickness.")
    leg_mass: float = _mass(0.4, "Of one leg with its foot, shared by length.")
    bend: float = setting(
        0.45, ge=-1, le=1, source=EVOYARD, help="How crouched it stands. 0 is straight, and below 0 knees point back."
    )
    splay: float = setting(
        0.6,
        ge=0,
        le=1.4,
        source=EVOYARD,
        unit="rad",
        help="How far sprawled legs at the ends point away from the rest.",
    )
    foot_length: float = _length(0.0, "Of a flat foot. With 0, a leg ends in a round tip.", least=0)
    foot_width: float = _length(0.1, "Of a flat foot.")
    legs_collide: bool = setting(
        False, source=EVOYARD, help="Stop legs from passing through each other, which takes longer to simulate."
    )

    swing_travel: float = _travel(0.6, "How far a hip turns forward and back.")
    lift_travel: float = _travel(0.6, "How far a hip turns outward and inward, which lifts a sprawled leg.")
    knee_travel: float = _travel(0.7, "How far a knee turns each way.")
    ankle_travel: float = _travel(0.5, "How far a flat foot tips each way.")
    damping: float = setting(
        0.3, ge=0, le=50, source=EVOYARD, unit="N m s/rad", help="Each joint's resistance to turning."
    )

    motors: Literal["servo", "torque"] = setting(
        "servo", source=EVOYARD, help="An output is the angle that a servo turns to, or else a share of full torque."
    )
    stiffness: float = setting(
        15.0,
        ge=0,
        le=2000,
        source=EVOYARD,
        unit="N m/rad",
        help="A servo's pull towards its angle. With torque motors, a spring's pull towards the standing pose.",
    )
    hip_strength: float = _strength(4.0, "The most torque of each motor in a hip.")
    knee_strength: float = _strength(4.0, "The most torque of a knee or an ankle.")

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        if self.legs % 2:
            raise ValueError(f"legs is {self.legs}, but must be even, because they come in mirrored pairs.")
        if not self.leg_joints:
            raise ValueError("the legs have no joint. Give one some travel.")
        if (motors := self.legs * len(self.leg_joints)) > MAX_MOTORS:
            raise ValueError(f"that makes {motors} motors, but the most is {MAX_MOTORS}. Use fewer legs or joints.")
        return self

    @property
    def leg_joints(self) -> dict[str, float]:
        """One leg's joints from the hip down, each with its travel."""
        knees = ["knee", *(f"knee {number}" for number in range(2, len(self.segments)))][: len(self.segments) - 1]
        joints = {"swing": self.swing_travel, "lift": self.lift_travel, **dict.fromkeys(knees, self.knee_travel)}
        joints["ankle"] = self.ankle_travel if self.foot_length else 0
        return {name: travel for name, travel in joints.items() if travel}


BODIES = {
    "hexapod": Body(),
    "biped": Body(
        trunk_length=0.16,
        trunk_width=0.28,
        trunk_height=0.3,
        trunk_mass=6.0,
        legs=2,
        stance="upright",
        segments=(0.24, 0.24),
        leg_radius=0.035,
        leg_mass=2.0,
        bend=0.25,
        foot_length=0.22,
        swing_travel=0.8,
        lift_travel=0.25,
        damping=2.0,
        stiffness=80.0,
        hip_strength=30.0,
        knee_strength=30.0,
    ),
}
