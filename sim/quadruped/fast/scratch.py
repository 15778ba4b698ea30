"""What one step of the fast engine works out and then forgets."""

from typing import Annotated

from sim.lanes import Lanes, Record, Row, Vec3
from sim.quadruped.state import LEG_COUNT, Observed

SLOTS = 8  # contacts that one leg, or the head, can have
HEAD = LEG_COUNT  # the head's contacts come after those of the legs


class Contact(Record):
    point: Vec3
    normal_x: Lanes  # neither the ground nor the wall pushes along y
    normal_z: Lanes
    depth: Lanes
    on_shin: Lanes  # 1 or 0


class Touches(Record):
    count: Lanes
    slots: int  # the largest count in any lane
    contacts: Annotated[Row[Contact], SLOTS]


class Drift(Record):
    """The velocity that mends a segment's joints."""

    velocity: Vec3
    spin: Vec3


class Triangle(Record):
    """A lower triangular 3 x 3 factor."""

    inverse_diagonal: Vec3
    yx: Lanes
    zx: Lanes
    zy: Lanes


class Leg(Record):
    """A Vec3 of joints is (yaw, pitch, knee)."""

    hip: Vec3  # from the head's centre
    thigh_drift: Drift
    shin_drift: Drift
    factor: Triangle
    linear: Annotated[Row[Vec3], 3]  # how each whitened joint couples to the head's velocity
    angular: Annotated[Row[Vec3], 3]  # and to its spin
    speed: Vec3  # whitened


class Trunk(Record):
    """The head's block of the factor, [[linear, 0], [coupling, angular]]."""

    linear: Triangle
    coupling: Annotated[Row[Vec3], 3]
    angular: Triangle
    velocity: Vec3  # whitened
    spin: Vec3  # whitened


class Constraint(Record):
    """One row of the problem, in whitened speeds."""

    joints: Vec3
    linear: Vec3
    angular: Vec3
    target: Lanes
    reach: Lanes  # the impulse that changes its speed by 1; 0 in lanes that lack this row
    impulse: Lanes


class ContactConstraints(Record):
    normal: Constraint
    sideways: Constraint
    along: Constraint
    grip: Lanes  # the most impulse that friction gives in either direction


class Constraints(Record):
    stop_count: int
    stops: Annotated[Row[Constraint], 3]
    contacts: Annotated[Row[ContactConstraints], SLOTS]


class World(Observed):
    trunk: Trunk
    legs: Annotated[Row[Leg], LEG_COUNT]
    touches: Annotated[Row[Touches], LEG_COUNT + 1]
    constraints: Annotated[Row[Constraints], LEG_COUNT + 1]
