"""The geometry of a robot that stays in the x-z plane, with hinges about y. `spatial` is its twin."""

from sim.lanes import Lanes, Vec2, Vec3, dot, kernel, routine, sin_cos
from sim.lanes.matrices import Symmetric3, joined
from sim.tasks.robot.fast.scratch import PlanarContact, PlanarLink, PlanarWorld
from sim.tasks.robot.fast.tables import Part

ROOT_TWO = 2**0.5


@kernel
def turn(link: PlanarLink, own: Vec3) -> Vec3:
    return Vec3(link.cosine * own.x + link.sine * own.z, own.y, link.cosine * own.z - link.sine * own.x)


@kernel
def screw(link: PlanarLink, at: Vec3, force: Vec3) -> Vec3:
    return Vec3(at.z * force.x - at.x * force.z, force.x, force.z)


@kernel
def inertia_of(link: PlanarLink) -> Symmetric3:
    return joined((link.inertia, link.moment.y, link.mass, -link.moment.x, -0.0, link.mass))


@kernel
def rolling_way(link: PlanarLink, axis: Vec3) -> Vec2:
    return Vec2(1.0, 0.0)


@kernel
def lay_edges(contact: PlanarContact, normal: Vec3, along: Vec3, across: Vec3, spring: Lanes) -> None:
    edges = contact.edges
    edges[0].screw, edges[1].screw, edges[2].screw = normal + along, normal - along, normal * ROOT_TWO
    edges[0].target, edges[1].target, edges[2].target = spring, spring, spring * ROOT_TWO


@routine
def go_outward(world: PlanarWorld) -> None:
    """Find each link's place, velocity, inertia and bias."""
    mechanism, base, x, q, v = world.mechanism, world.links[0], world.marking.x_slide, world.qpos, world.qvel
    world.origin = world.marking.root_offset + Vec3(q[x], 0.0, q[1 - x])
    base.position, base.velocity, base.angle = Vec3(0.0, 0.0, 0.0), Vec3(v[2], v[x], v[1 - x]), q[2]
    base.sine, base.cosine = sin_cos(q[2])
    base.drift = Vec2(-mechanism.side_gravity.x, world.knobs.gravity)
    _weigh(base, mechanism.parts[0], world.knobs.mass)
    for i in range(1, mechanism.link_count):
        part, link = mechanism.parts[i], world.links[i]
        above = world.links[part.parent]
        angle = above.angle + (q[part.position] - part.zero) * part.way
        arm, spin = turn(above, part.offset), above.velocity.x
        position = above.position + arm
        axis = Vec3(1.0, -position.z, position.x) * part.way
        link.drift = above.drift - Vec2(arm.x, arm.z) * (spin * spin)
        link.velocity = above.velocity + axis * v[part.speed]
        link.angle, link.position, link.axis = angle, position, axis
        link.sine, link.cosine = sin_cos(angle)
        _weigh(link, part, world.knobs.mass)


@kernel
def _weigh(link: PlanarLink, part: Part, scale: Lanes) -> None:
    own, mass, spin = turn(link, part.centre), part.mass * scale, link.velocity.x
    arm = Vec2(own.x, own.z)
    centre = Vec2(link.position.x, link.position.z) + arm
    force, moment = (link.drift - arm * (spin * spin)) * mass, centre * mass
    link.mass, link.moment, link.inertia = mass, moment, part.moment * scale + dot(moment, centre)
    link.bias = Vec3(centre.y * force.x - centre.x * force.y, force.x, force.y)


@kernel
def damp_base(world: PlanarWorld) -> Vec3:
    """A planar trunk has no damping."""
    return Vec3(0.0, 0.0, 0.0)


@kernel
def note_base(world: PlanarWorld) -> None:
    change, x = world.links[0].change, world.marking.x_slide
    world.qacc[2], world.qacc[x], world.qacc[1 - x] = change.x, change.y, change.z
