"""What one step of the fast engine works out and then forgets."""

from typing import Annotated

from sim.lanes import Lanes, Record, Row, Vec2, Vec3
from sim.tasks.quadruped.state import LEG_COUNT, Observed
from sim.terrain.pieces import MAX_SPANS

SLOTS = 8  # contacts that one leg, or the head, can have
HEAD = LEG_COUNT  # the head's contacts come after those of the legs


class Contact(Record):
    point: Vec3
    normal_x: Lanes  # no ground pushes along y
    normal_z: Lanes
    depth: Lanes
    on_shin: Lanes  # 1 or 0


class Lever(Record):
    """How a contact's point moves."""

    arm: Vec3  # from the head's centre
    by_joint: Annotated[Row[Vec3], 3]  # its velocity when each joint turns at unit rate
    drift: Vec3


class Touches(Record):
    count: Lanes
    slots: int  # the largest count in any lane
    first_pair: int  # where their normals' rows begin
    contacts: Annotated[Row[Contact], SLOTS]
    levers: Annotated[Row[Lever], SLOTS]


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
    """One row of the problem, in whitened speeds. It is scaled so that the impulse to add is simply its shortfall."""

    joints: Vec3
    linear: Vec3
    angular: Vec3
    target: Lanes
    softness: Lanes
    scale: Lanes  # N s for each unit of `impulse`; 0 in lanes that lack this row
    least: Lanes
    most: Lanes
    impulse: Lanes


class Pair(Record):
    """Two rows of one leg. Solving them together halves the chain of steps that must wait for each other."""

    leg: int
    coupling: Lanes
    both: Annotated[Row[Constraint], 2]


class PlacedBlock(Record):
    """A `Block`, worked out once for all of the robot's parts."""

    centre: Vec2
    along: Vec2
    half_length: Lanes
    half_height: Lanes


class World(Observed):
    trunk: Trunk
    legs: Annotated[Row[Leg], LEG_COUNT]
    touches: Annotated[Row[Touches], LEG_COUNT + 1]
    pair_count: int
    pairs: Annotated[Row[Pair], (LEG_COUNT + 1) * (SLOTS + (SLOTS + 3 + 1) // 2)]
    blocks: Annotated[Row[PlacedBlock], MAX_SPANS]
