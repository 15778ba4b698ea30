"""A robot as tables, which all lanes share.

It is a tree of links. Link 0 is the base: a floating trunk, or else the world. Each other link has one hinge or slide,
and comes after its parent. Its frame is at its joint, with z along the axis; in a planar robot, it is turned only by
the joints. Whatever is welded to a link is part of it.
"""

from typing import Annotated

from sim.lanes import Lanes, Record, Row, Vec3
from sim.tasks.robot.limits import MAX_FREEDOMS, MAX_MOTORS, MAX_PAIRS, MAX_SHAPES

MAX_LINKS = MAX_FREEDOMS + 1
SPHERE, CAPSULE, BOX = range(3)
Axes = Annotated[Row[Vec3], 3]


class Softness(Record):
    """MuJoCo's solref and solimp. The impedance goes from `least` up by `rise` as x goes from 0 to 1."""

    margin: Lanes
    spring: Lanes
    damper: Lanes
    least: Lanes
    rise: Lanes
    per_width: Lanes
    middle: Lanes  # of x
    linear: Lanes  # 1 if it rises in a line, and 0 if in two parabolas
    early: Lanes  # their curvatures
    late: Lanes
    mobility: Lanes  # MuJoCo's invweight0


class Surface(Softness):
    """An edge of the friction pyramid has the mobility `mobility` * (`gripping` * f² * (1 + f²) + `sliding`)."""

    friction: Lanes
    gripping: Lanes
    sliding: Lanes
    edges: int  # 1 if it has no friction


class Part(Record):
    """A link."""

    parent: int
    branch: int  # a child that is not the next link, or 0
    sibling: int  # the parent's next such child, or 0
    position: int  # in qpos
    speed: int  # in qvel
    slides: int
    offset: Vec3  # these two are in the parent's frame
    frame: Axes
    way: Lanes  # of a planar hinge: 1 if it is about +y, and -1 if about -y
    zero: Lanes
    has_mass: int
    mass: Lanes
    centre: Vec3
    moment: Lanes  # its inertia about its centre is this, less arm armᵀ for each arm
    arm_count: int
    arms: Annotated[Row[Vec3], 2]
    armature: Lanes
    damping: Lanes
    stiffness: Lanes
    preload: Lanes  # the spring's force where the joint is at 0
    least_drive: Lanes
    most_drive: Lanes
    low: Lanes  # where its stops begin to act
    high: Lanes
    stop: Softness
    first_point: int
    end_point: int
    first_shape: int
    end_shape: int


class Point(Record):
    """Where a shape may meet the floor: a sphere, a capsule's end or a box's corner."""

    at: Vec3
    reach: Lanes  # its radius and margin
    along: Vec3  # a capsule's axis; from a box's corner, its centre
    shape: int
    slot: int


class Shape(Record):
    kind: int
    link: int
    foot: int  # or -1
    first_slot: int  # of its contacts with obstacles
    slot_count: int  # 0 if it passes through the ground
    centre: Vec3
    axes: Axes  # unit vectors. A capsule lies along the first.
    half: Vec3  # its half lengths along those, without the radius
    radius: Lanes
    surface: Surface  # with the ground


class Pair(Record):
    first: int
    second: int
    bound: Lanes  # squared: they cannot touch if their centres are further apart
    surface: Surface


class Motor(Record):
    """Its torque is gain * control + bias + spring * position + damper * speed, within low and high."""

    link: int
    gain: Lanes
    bias: Lanes
    spring: Lanes
    damper: Lanes
    low: Lanes
    high: Lanes


class Mechanism(Record):
    planar: int
    floating: int
    positions: int
    speeds: int
    link_count: int
    limb_count: int
    shape_count: int
    pair_count: int
    motor_count: int
    substeps: int
    runge_kutta: int
    implicit: int  # whether a step takes any damping implicitly
    has_servos: int
    step: Lanes  # s
    joint_lag: Lanes  # the step if joints' damping is implicit, or else 0
    servo_lag: Lanes
    side_gravity: Vec3
    total_mass: Lanes
    reach: Lanes  # how far from the trunk any shape can be
    trunk_link: int
    trunk_origin: Vec3  # these two are in that link's frame
    trunk_centre: Vec3
    trunk_turn: Lanes  # these two are the trunk's quaternion with every joint at its zero
    trunk_axis: Vec3
    trunk_hinges: Annotated[Row[Vec3], MAX_LINKS]  # the axes that the trunk's own joints have then
    limbs: Annotated[Row[int], MAX_LINKS]  # each child of the base, and then `link_count`
    parts: Annotated[Row[Part], MAX_LINKS]
    motors: Annotated[Row[Motor], MAX_MOTORS]
    shapes: Annotated[Row[Shape], MAX_SHAPES]
    points: Annotated[Row[Point], 8 * MAX_SHAPES]
    pairs: Annotated[Row[Pair], MAX_PAIRS]
