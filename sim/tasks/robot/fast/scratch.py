"""What the fast engine works out within a step.

Places are measured from `origin`, which moves with the trunk, so that single precision holds however far it runs. A
screw is a motion (spin, velocity) or a force (torque, force) about that point: six numbers, or three for a planar
robot, which are its spin about y and its velocity along x and z.
"""

from typing import Annotated

from sim.lanes import SHARED, Lanes, Record, Row, Vec2, Vec3
from sim.lanes.matrices import Symmetric3, Symmetric6, Vec6
from sim.tasks.robot.fast.tables import MAX_LINKS, Axes, Mechanism
from sim.tasks.robot.limits import BLOCK_CONTACTS, MAX_CONTACTS, MAX_FREEDOMS, MAX_SELF_ROWS, MAX_SHAPES
from sim.tasks.robot.state import Observed
from sim.terrain.pieces import MAX_SPANS

PerLink = Annotated[Row[Lanes], MAX_LINKS]
PerFreedom = Annotated[Row[Lanes], MAX_FREEDOMS + 1]  # a quaternion has one number more


class Link(Record):
    position: Vec3
    drive: Lanes  # of its motors
    drag: Lanes  # its implicit damping, times the step
    torque: Lanes  # with springs and damping
    stop_way: Lanes
    stop_target: Lanes
    stop_firmness: Lanes  # 0 if it is not at a stop
    stop_weight: Lanes  # that if the stop pushes, or else 0
    inverse: Lanes  # of the inertia that its joint meets
    push: Lanes  # the joint's acceleration if its parent had none
    first_contact: int  # in `live`
    end_contact: int


class PlanarLink(Link):
    angle: Lanes
    cosine: Lanes
    sine: Lanes
    drift: Vec2  # its acceleration while no joint has any, with gravity's
    mass: Lanes
    moment: Vec2
    inertia: Lanes
    axis: Vec3  # the screw of its joint
    velocity: Vec3
    bias: Vec3  # the force that the drift takes
    pull: Vec3  # what the joint's acceleration loses for each part of its parent's
    change: Vec3  # its acceleration beyond the drift
    handed_inertia: Symmetric3  # to its parent, with all that it carries
    handed_force: Vec3


class SpatialLink(Link):
    frame: Axes
    drift: Vec6
    mass: Lanes
    moment: Vec3
    diagonal: Vec3
    products: Vec3  # yz, zx, xy
    axis: Vec6
    velocity: Vec6
    bias: Vec6
    pull: Vec6
    change: Vec6
    handed_inertia: Symmetric6
    handed_force: Vec6


class Edge(Record):
    """Of a friction pyramid. Its force is its weight times what its acceleration lacks of the target."""

    target: Lanes
    weight: Lanes  # its contact's firmness if it pushes, or else 0


class PlanarEdge(Edge):
    screw: Vec3


class SpatialEdge(Edge):
    screw: Vec6


class Contact(Record):
    """With the ground."""

    seen: int  # the evaluation at which it was last live
    foot: int
    firmness: Lanes  # 0 in lanes where it does not touch


class PlanarContact(Contact):
    edges: Annotated[Row[PlanarEdge], 3]  # the two that lean out of the plane act as one


class SpatialContact(Contact):
    edges: Annotated[Row[SpatialEdge], 4]


class SelfRow(Edge):
    """An edge of a contact between two links. Each lane packs its own."""

    firmness: Lanes
    force: Lanes
    levers: PerLink
    remaining: PerLink  # what `pass_inward` makes of those


class Slab(Record):
    """A block of the terrain."""

    centre: Vec2
    along: Vec2
    half: Vec3


class Pose(Record):
    centre: Vec3
    axes: Axes


class Touch(Record):
    at: Vec3
    normal: Vec3
    depth: Lanes  # within the margin; it touches if this is above 0


class World(Observed):
    mechanism: Annotated[Mechanism, SHARED]
    evaluation: int  # counts up, and skips one at each control step
    alive: Lanes
    origin: Vec3
    floor: Lanes  # its height, which is far down in idle lanes
    qacc: PerFreedom
    first_qpos: PerFreedom  # of the control step
    kept_qpos: PerFreedom  # these four are Runge-Kutta's
    kept_qvel: PerFreedom
    mean_qvel: PerFreedom
    mean_qacc: PerFreedom
    live_count: int
    live: Annotated[Row[int], MAX_CONTACTS]
    slab_count: int
    slabs: Annotated[Row[Slab], MAX_SPANS]
    near_count: int
    near: Annotated[Row[int], MAX_SPANS]
    poses: Annotated[Row[Pose], MAX_SHAPES]
    touch_count: int
    touch_counts: Lanes
    touches: Annotated[Row[Touch], max(BLOCK_CONTACTS.values())]
    row_count: int
    row_counts: Lanes
    levers: PerLink
    self_rows: Annotated[Row[SelfRow], MAX_SELF_ROWS]
    factor: Annotated[Row[Lanes], MAX_SELF_ROWS * (MAX_SELF_ROWS + 1) // 2]


class PlanarWorld(World):
    spare: Annotated[Row[Vec3], MAX_LINKS]
    base_forces: Annotated[Row[Vec3], MAX_SELF_ROWS]
    links: Annotated[Row[PlanarLink], MAX_LINKS]
    contacts: Annotated[Row[PlanarContact], MAX_CONTACTS]


class SpatialWorld(World):
    spare: Annotated[Row[Vec6], MAX_LINKS]
    base_forces: Annotated[Row[Vec6], MAX_SELF_ROWS]
    links: Annotated[Row[SpatialLink], MAX_LINKS]
    contacts: Annotated[Row[SpatialContact], MAX_CONTACTS]
