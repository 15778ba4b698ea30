"""The fast engine's own memory, and the plane geometry that all its parts use."""

from typing import Annotated

from sim.lanes import Lanes, Record, Row, Vec2, Vec3, cross, dot, kernel, opener, sin_cos
from sim.tasks.lander.craft import LEG_AWAY, LEG_DOWN, TERRAIN_POINTS
from sim.tasks.lander.fast.constants import HULL_CENTRE, LEG_INERTIA, LEG_MASS
from sim.tasks.lander.frame import PilotedCraft

MAX_CONTACTS = 4  # for a leg: two points on each of two edges


class Edge(Record):
    """A straight piece of the terrain."""

    number: Lanes
    left: Vec2
    right: Vec2
    normal: Vec2
    gap: Lanes  # to the body when last measured, or any large value if it is far
    touching: Lanes
    age: Lanes  # steps since a leg came near enough for Box2D's broad phase to pair them


class Body(Record):
    centre: Vec2  # of mass
    angle: Lanes
    heading: Vec2  # the angle's cosine and sine
    velocity: Vec2
    spin: Lanes
    nearest: Lanes  # which point of the terrain the two edges meet at
    edges: Annotated[Row[Edge], 2]  # an even one and an odd one, so that an edge keeps its place as the body moves


class Footprint(Record):
    """A contact's impulses, from which the next step's solver starts if the same features touch."""

    features: Lanes  # 0 for none
    friction: Lanes
    support: Lanes


class Leg(Record):
    body: Body
    stop: Lanes  # -1 at the open stop, 1 at the folded stop, and 0 between
    joint_impulse: Vec2  # on the leg, at the pivot
    motor_impulse: Lanes  # both are positive when they unfold the leg
    stop_impulse: Lanes
    footprints: Annotated[Row[Footprint], MAX_CONTACTS]


class State(PilotedCraft):
    heights: Annotated[Row[Lanes], TERRAIN_POINTS]
    kick: Vec2
    phases: Vec2  # of the wind and the turbulence
    hull: Body
    legs: Annotated[Row[Leg], 2]
    hull_gap: Lanes
    time_at_rest: Lanes


class Motion(Record):
    """The craft's five freedoms, once its joints hold: the pivot's velocity, and the spin of hull and legs."""

    pivot: Vec2
    spins: Vec3


class Push(Record):
    """One direction in which the ground pushes a leg."""

    direction: Vec2
    leg_lever: Lanes  # about the leg's centre
    pivot_levers: Vec3  # about the pivot, on hull and legs
    response: Motion  # to a unit impulse
    unfolding: Lanes  # the same, of the leg's hinge
    mass: Lanes  # the impulse that mends a unit of speed if the hinge is free; 0 in lanes without this contact
    held_mass: Lanes  # the same if a stop holds the hinge
    impulse: Lanes


class Contact(Record):
    features: Lanes
    point: Vec2  # on the leg, in its frame
    normal: Vec2  # of the ground
    level: Lanes  # how far along the normal the ground is
    friction: Push
    support: Push


class Foothold(Record):
    """What one leg needs within a step."""

    most: int  # contacts, in any lane
    count: Lanes
    contacts: Annotated[Row[Contact], MAX_CONTACTS]
    response: Motion  # to a unit impulse that unfolds the leg
    last_pose: Vec3


class World(State):
    footholds: Annotated[Row[Foothold], 2]


open_world = opener(World)


@kernel
def side_of(leg: int) -> float:
    """1 for the right leg, and -1 for the left."""
    return 1.0 - 2.0 * leg


@kernel
def perpendicular(v: Vec2) -> Vec2:
    """A quarter turn anticlockwise."""
    return Vec2(-v.y, v.x)


@kernel
def to_world(body: Body, v: Vec2) -> Vec2:
    return body.heading * v.x + perpendicular(body.heading) * v.y


@kernel
def to_body(body: Body, v: Vec2) -> Vec2:
    return Vec2(dot(body.heading, v), cross(body.heading, v))


@kernel
def turn_to(body: Body, angle: Lanes) -> None:
    sine, cosine = sin_cos(angle)
    body.angle, body.heading = angle, Vec2(cosine, sine)


@kernel
def hull_arm(hull: Body) -> Vec2:
    """From the pivot, which is the hull's origin, to its centre of mass."""
    return perpendicular(hull.heading) * HULL_CENTRE


@kernel
def leg_arm(leg: Body, side: float) -> Vec2:
    """From the pivot to the leg's centre."""
    return to_world(leg, Vec2(side * LEG_AWAY, -LEG_DOWN))


@kernel
def leg_mobility(lever: Lanes) -> Lanes:
    """The speed that a unit impulse gives its own point of a leg that is joined to nothing."""
    return 1 / LEG_MASS + lever * lever * (1 / LEG_INERTIA)
