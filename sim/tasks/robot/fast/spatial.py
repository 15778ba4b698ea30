"""The geometry of a robot that moves in three dimensions. `planar` is its twin."""

from sim.lanes import Lanes, Vec2, Vec3, cross, dot, kernel, routine, sin_cos, splat, sqrt, where
from sim.lanes.matrices import Symmetric6, Vec6, halves, joined
from sim.tasks.robot.fast.scratch import SpatialContact, SpatialLink, SpatialWorld
from sim.tasks.robot.fast.tables import Part


@kernel
def turn(link: SpatialLink, own: Vec3) -> Vec3:
    return link.frame[0] * own.x + link.frame[1] * own.y + link.frame[2] * own.z


@kernel
def screw(link: SpatialLink, at: Vec3, force: Vec3) -> Vec6:
    return joined((cross(at, force), force))


@kernel
def inertia_of(link: SpatialLink) -> Symmetric6:
    """Adding -0 costs nothing, where adding 0 would."""
    d, p, h, m = link.diagonal, link.products, link.moment, link.mass
    turning = joined((d.x, p.z, d.y, p.y, p.x, d.z))
    return joined((turning, -0.0, h.z, -h.y, m, -h.z, -0.0, h.x, -0.0, m, h.y, -h.x, -0.0, -0.0, -0.0, m))


@kernel
def rolling_way(link: SpatialLink, axis: Vec3) -> Vec2:
    """On the floor, a capsule's friction pyramid follows its axis."""
    turned = turn(link, axis)
    level = Vec2(turned.x, turned.y)
    square = dot(level, level)
    return where(square > 1e-12, level * (1.0 / sqrt(square)), Vec2(1.0, 0.0))


@kernel
def lay_edges(contact: SpatialContact, normal: Vec6, along: Vec6, across: Vec6, spring: Lanes) -> None:
    edges = contact.edges
    edges[0].screw, edges[1].screw = normal + along, normal - along
    edges[2].screw, edges[3].screw = normal + across, normal - across
    for k in range(len(edges)):
        edges[k].target = spring


@routine
def go_outward(world: SpatialWorld) -> None:
    """Find each link's place, velocity, inertia and bias."""
    mechanism, nothing = world.mechanism, Vec3(0.0, 0.0, 0.0)
    _place_base(world)
    for i in range(1, mechanism.link_count):
        part, link = mechanism.parts[i], world.links[i]
        above, moved, speed = world.links[part.parent], world.qpos[part.position] - part.zero, world.qvel[part.speed]
        x, y, z = turn(above, part.frame[0]), turn(above, part.frame[1]), turn(above, part.frame[2])
        position = above.position + turn(above, part.offset)
        if part.slides:
            position += z * moved
            angular, linear = nothing, z
        else:
            sine, cosine = sin_cos(moved)
            x, y = x * cosine + y * sine, y * cosine - x * sine
            angular, linear = z, cross(position, z)
        link.position, link.frame[0], link.frame[1], link.frame[2] = position, x, y, z
        spin, velocity = halves(above.velocity)
        more = joined((cross(spin, angular), cross(spin, linear) + cross(velocity, angular)))
        link.axis = joined((angular, linear))
        link.velocity, link.drift = above.velocity + link.axis * speed, above.drift + more * speed
        _weigh(link, part, world.knobs.mass)


@kernel
def _place_base(world: SpatialWorld) -> None:
    mechanism, base, q, v, nothing = world.mechanism, world.links[0], world.qpos, world.qvel, Vec3(0.0, 0.0, 0.0)
    lift, part = Vec3(0.0, 0.0, world.knobs.gravity) - mechanism.side_gravity, mechanism.parts[0]
    if not mechanism.floating:
        world.origin, base.position = world.trunk.position, -world.trunk.position
        base.frame[0], base.frame[1], base.frame[2] = Vec3(1.0, 0.0, 0.0), Vec3(0.0, 1.0, 0.0), Vec3(0.0, 0.0, 1.0)
        base.velocity, base.drift = joined((nothing, nothing)), joined((nothing, lift))
        _weigh(base, part, world.knobs.mass)
        return
    w, axis = q[3], Vec3(q[4], q[5], q[6])
    scale = 2.0 / (w * w + dot(axis, axis))
    twice, diagonal = axis * scale, w * w * scale - 1.0
    skew = twice * w
    base.frame[0] = twice * axis.x + Vec3(diagonal, skew.z, -skew.y)
    base.frame[1] = twice * axis.y + Vec3(-skew.z, diagonal, skew.x)
    base.frame[2] = twice * axis.z + Vec3(skew.y, -skew.x, diagonal)
    spin, velocity = turn(base, Vec3(v[3], v[4], v[5])), Vec3(v[0], v[1], v[2])
    world.origin, base.position = Vec3(q[0], q[1], q[2]), nothing
    base.velocity, base.drift = joined((spin, velocity)), joined((nothing, lift - cross(spin, velocity)))
    _weigh(base, part, world.knobs.mass)
    base.bias += base.velocity * part.damping
    _stiffen(base, part.armature)


@kernel
def _stiffen(base: SpatialLink, inertia: Lanes) -> None:
    """Add the same to each of a free joint's six freedoms."""
    base.mass += inertia
    base.diagonal += Vec3(inertia, inertia, inertia)


@kernel
def _weigh(link: SpatialLink, part: Part, scale: Lanes) -> None:
    if not part.has_mass:
        nothing = Vec3(0.0, 0.0, 0.0)
        link.mass, link.bias = splat(0.0), joined((nothing, nothing))
        link.moment = link.diagonal = link.products = nothing
        return
    centre, mass, own = link.position + turn(link, part.centre), part.mass * scale, part.moment * scale
    spin, velocity = halves(link.velocity)
    spin_rate, acceleration = halves(link.drift)
    force = (acceleration + cross(spin_rate, centre) + cross(spin, velocity + cross(spin, centre))) * mass
    torque, moment = spin_rate * own + cross(centre, force), centre * mass
    squares, products = moment * centre, moment * Vec3(centre.y, centre.z, centre.x)
    whole = own + squares.x + squares.y + squares.z
    for k in range(part.arm_count):
        arm = turn(link, part.arms[k])
        scaled = arm * scale
        torque = torque - scaled * dot(arm, spin_rate) - cross(spin, scaled) * dot(arm, spin)
        squares, products = squares + scaled * arm, products + scaled * Vec3(arm.y, arm.z, arm.x)
    link.mass, link.moment, link.bias = mass, moment, joined((torque, force))
    link.diagonal, link.products = Vec3(whole, whole, whole) - squares, -Vec3(products.y, products.z, products.x)


@kernel
def damp_base(world: SpatialWorld) -> Vec6:
    """Add the base's implicit damping to its inertia, and return the force that it puts against its acceleration."""
    base, drag = world.links[0], world.mechanism.parts[0].damping * world.mechanism.joint_lag
    _stiffen(base, drag)
    return base.change * drag


@kernel
def note_base(world: SpatialWorld) -> None:
    base, qacc = world.links[0], world.qacc
    angular, linear = halves(base.change)
    qacc[0], qacc[1], qacc[2] = linear.x, linear.y, linear.z
    for k in range(3):
        qacc[3 + k] = dot(base.frame[k], angular)
