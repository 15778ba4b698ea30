"""The impulses of joints, motors, stops and ground.

Box2D treats three free bodies, and passes impulses between them 180 times. Here the joints hold by construction, which
leaves five freedoms. In flight the rest is solved directly. On the ground, Box2D does not converge, as each iteration
can push only as hard as would stop a leg alone: the craft wobbles, and that decides when it sleeps. So the same
creeping is followed here, in a few long strides.
"""

from sim.lanes import (
    Lanes,
    Mask,
    Vec2,
    Vec3,
    any_lane,
    clamp,
    cross,
    dot,
    kernel,
    maximum,
    minimum,
    routine,
    splat,
    where,
)
from sim.tasks.lander.fast.constants import (
    FOLDED_STOP,
    FRICTION,
    HINGE_INERTIA,
    HULL_INERTIA,
    HULL_MASS,
    LEG_INERTIA,
    LEG_MASS,
    MOTOR_IMPULSE,
    MOTOR_SPEED,
    OPEN_STOP,
    VELOCITY_ITERATIONS,
)
from sim.tasks.lander.fast.memory import (
    MAX_CONTACTS,
    Body,
    Contact,
    Foothold,
    Leg,
    Push,
    World,
    hull_arm,
    leg_arm,
    leg_mobility,
    perpendicular,
    side_of,
    to_world,
)

STRIDES = 16  # with 12, outcomes agree with Gymnasium's a point less often; with 180, a point more
STRIDE = VELOCITY_ITERATIONS / STRIDES  # of Box2D's iterations
UNBOUNDED = 1e9
# Even in flight Box2D leaves a share R = (1 - HINGE_INERTIA K)^179 of the motors' errors, where K is the two hinges'
# response to impulses. Adding K R / (1 - R) to K does the same. These are its entries at the start of an episode.
OWN_SOFTNESS, MUTUAL_SOFTNESS = 0.0469, 0.0142

# Each body's momentum for a unit of spin about the pivot (x, then y), its inverse inertia about the pivot, and the
# columns of the inverse mass that is left to the pivot when the bodies spin freely.
Inertia = tuple[Vec3, Vec3, Vec3, Vec2, Vec2]
Velocity = tuple[Vec2, Vec3]  # as in `Motion`


@kernel
def solve_velocities(world: World) -> None:
    hull, right, left = world.hull, world.legs[0].body, world.legs[1].body
    arms = hull_arm(hull), leg_arm(right, 1.0), leg_arm(left, -1.0)
    inertia = _inertia(arms)
    momentum = hull.velocity * HULL_MASS + (right.velocity + left.velocity) * LEG_MASS
    turning = Vec3(
        HULL_INERTIA * hull.spin + HULL_MASS * cross(arms[0], hull.velocity),
        LEG_INERTIA * right.spin + LEG_MASS * cross(arms[1], right.velocity),
        LEG_INERTIA * left.spin + LEG_MASS * cross(arms[2], left.velocity),
    )
    velocity = _respond(inertia, momentum, turning)
    for i in range(2):
        velocity = _warm_start(world, i, inertia, velocity)

    grounded = world.footholds[0].count + world.footholds[1].count > 0.0
    pivot, spins = _fly(world, velocity, ~grounded)
    if any_lane(grounded):
        standing = _stand(world, velocity, grounded)
        pivot, spins = where(grounded, standing[0], pivot), where(grounded, standing[1], spins)
    hull.velocity, hull.spin = pivot + perpendicular(arms[0]) * spins.x, spins.x
    _finish(world.legs[0], world.footholds[0], pivot + perpendicular(arms[1]) * spins.y, spins.y)
    _finish(world.legs[1], world.footholds[1], pivot + perpendicular(arms[2]) * spins.z, spins.z)


@kernel
def _finish(leg: Leg, foothold: Foothold, velocity: Vec2, spin: Lanes) -> None:
    """Set the leg's velocity, and keep the impulses that gave it for the next step."""
    leg.joint_impulse = (velocity - leg.body.velocity) * LEG_MASS
    leg.body.velocity, leg.body.spin = velocity, spin
    for k in range(MAX_CONTACTS):
        footprint, contact = leg.footprints[k], foothold.contacts[k]
        footprint.features = where(foothold.count > k, contact.features, 0.0)
        if k < foothold.most:
            friction, support = contact.friction, contact.support
            footprint.friction, footprint.support = friction.impulse, support.impulse
            leg.joint_impulse -= friction.direction * friction.impulse + support.direction * support.impulse


@kernel
def _hinge(leg: int) -> Vec3:
    """Its dot product with the spins is the speed at which this leg unfolds."""
    return Vec3(side_of(leg), leg - 1.0, float(leg))


@kernel
def _inertia(arms: tuple[Vec2, Vec2, Vec2]) -> Inertia:
    hull, right, left = arms[0] * HULL_MASS, arms[1] * LEG_MASS, arms[2] * LEG_MASS
    along_x, along_y = -Vec3(hull.y, right.y, left.y), Vec3(hull.x, right.x, left.x)
    leg = 1 / (LEG_INERTIA + dot(right, arms[1]))
    inverse = Vec3(1 / (HULL_INERTIA + dot(hull, arms[0])), leg, leg)
    xx = HULL_MASS + 2 * LEG_MASS - dot(along_x, along_x * inverse)
    yy = HULL_MASS + 2 * LEG_MASS - dot(along_y, along_y * inverse)
    xy = -dot(along_x, along_y * inverse)
    scale = 1 / (xx * yy - xy * xy)
    return along_x, along_y, inverse, Vec2(yy, -xy) * scale, Vec2(-xy, xx) * scale


@kernel
def _respond(inertia: Inertia, impulse: Vec2, turning: Vec3) -> Velocity:
    """The velocity that comes of an impulse at the pivot, and an angular impulse about it on each body."""
    along_x, along_y, inverse, for_x, for_y = inertia
    spins = turning * inverse
    pivot = for_x * (impulse.x - dot(along_x, spins)) + for_y * (impulse.y - dot(along_y, spins))
    return pivot, spins - (along_x * pivot.x + along_y * pivot.y) * inverse


@kernel
def _warm_start(world: World, i: int, inertia: Inertia, velocity: Velocity) -> Velocity:
    """Apply the last step's impulses again, and then the motor's first iteration.

    That iteration sees the leg before its joint does, so the motor takes up whatever load a stop or a contact has shed.
    """
    leg, turned, side = world.legs[i], world.footholds[i].response, side_of(i)
    turned.pivot, turned.spins = _respond(inertia, Vec2(0.0, 0.0), _hinge(i))
    fold = side * (leg.body.angle - world.hull.angle)
    stop = where(fold <= OPEN_STOP, -1.0, where(fold >= FOLDED_STOP, 1.0, 0.0))
    leg.stop, leg.stop_impulse = stop, where((stop == leg.stop) & (stop != 0.0), leg.stop_impulse, 0.0)

    twist = cross(leg.joint_impulse, leg_arm(leg.body, side)) - side * (leg.motor_impulse + leg.stop_impulse)
    if world.footholds[i].most:
        velocity, twist = _prepare_contacts(world, i, inertia, velocity, twist)
    speed = side * (world.hull.spin - leg.body.spin - twist * (1 / LEG_INERTIA))
    leg.motor_impulse = clamp(leg.motor_impulse + HINGE_INERTIA * (MOTOR_SPEED - speed), -MOTOR_IMPULSE, MOTOR_IMPULSE)
    total = leg.motor_impulse + leg.stop_impulse
    return velocity[0] + turned.pivot * total, velocity[1] + turned.spins * total


@kernel
def _fly(world: World, velocity: Velocity, chosen: Mask) -> Velocity:
    """With no load on it, a leg rests against its open stop or moves toward it at the motor's speed."""
    pivot, spins = velocity
    right, left = world.footholds[0].response, world.footholds[1].response
    held = world.legs[0].stop < 0.0, world.legs[1].stop < 0.0
    right_error = where(held[0], 0.0, MOTOR_SPEED) - dot(_hinge(0), spins)
    left_error = where(held[1], 0.0, MOTOR_SPEED) - dot(_hinge(1), spins)
    right_right = dot(_hinge(0), right.spins) + where(held[0], 0.0, OWN_SOFTNESS)
    left_left = dot(_hinge(1), left.spins) + where(held[1], 0.0, OWN_SOFTNESS)
    mutual = dot(_hinge(0), left.spins) + where(held[0] | held[1], 0.0, MUTUAL_SOFTNESS)
    scale = 1 / (right_right * left_left - mutual * mutual)
    changes = (
        (left_left * right_error - mutual * left_error) * scale,
        (right_right * left_error - mutual * right_error) * scale,
    )
    for i in range(2):
        leg = world.legs[i]
        total = leg.motor_impulse + leg.stop_impulse + changes[i]
        straining = minimum(leg.motor_impulse + VELOCITY_ITERATIONS * HINGE_INERTIA * MOTOR_SPEED, MOTOR_IMPULSE)
        leg.motor_impulse = where(chosen, where(held[i], straining, total), leg.motor_impulse)
        leg.stop_impulse = where(chosen, total - leg.motor_impulse, leg.stop_impulse)
    return (
        pivot + right.pivot * changes[0] + left.pivot * changes[1],
        spins + right.spins * changes[0] + left.spins * changes[1],
    )


@routine
def _stand(world: World, velocity: Velocity, chosen: Mask) -> Velocity:
    right = world.legs[0].motor_impulse, world.legs[0].stop_impulse, splat(0.0)
    left = world.legs[1].motor_impulse, world.legs[1].stop_impulse, splat(0.0)
    for stride in range(STRIDES):
        # The motors act between the contacts' strides: before the first, they would see a leg with no load on it.
        gain = HINGE_INERTIA * VELOCITY_ITERATIONS / (STRIDES - 1) if stride else 0.0
        velocity, left = _stride(world, 1, velocity, left, gain)
        velocity, right = _stride(world, 0, velocity, right, gain)
    for i, (motor, stop, _) in enumerate((right, left)):
        leg = world.legs[i]
        leg.motor_impulse = where(chosen, motor, leg.motor_impulse)
        leg.stop_impulse = where(chosen, stop, leg.stop_impulse)
    return velocity


@routine
def _prepare_contacts(
    world: World, i: int, inertia: Inertia, velocity: Velocity, twist: Lanes
) -> tuple[Velocity, Lanes]:
    """Work out how each contact moves the craft, and apply the impulses that it had in the last step."""
    leg, foothold = world.legs[i], world.footholds[i]
    pivot, spins = velocity
    for k in range(foothold.most):
        contact, real = foothold.contacts[k], foothold.count > k
        friction = support = splat(0.0)
        for j in range(MAX_CONTACTS):
            same = real & (leg.footprints[j].features == contact.features)
            friction = where(same, leg.footprints[j].friction, friction)
            support = where(same, leg.footprints[j].support, support)
        arm = contact_arm(leg.body, contact)
        for push, direction, impulse in (
            (contact.friction, -perpendicular(contact.normal), friction),
            (contact.support, contact.normal, support),
        ):
            lever = cross(arm + leg_arm(leg.body, side_of(i)), direction)
            push.direction, push.leg_lever, push.impulse = direction, cross(arm, direction), impulse
            push.pivot_levers = Vec3(0.0, 1.0 - i, float(i)) * lever
            push.response.pivot, push.response.spins = _respond(inertia, direction, push.pivot_levers)
            _weigh(push, foothold, i, real)
            pivot, spins = pivot + push.response.pivot * impulse, spins + push.response.spins * impulse
            twist += push.leg_lever * impulse
    return (pivot, spins), twist


@kernel
def contact_arm(leg: Body, contact: Contact) -> Vec2:
    """From the leg's centre to midway between the leg and the ground."""
    arm = to_world(leg, contact.point)
    return arm - contact.normal * (0.5 * (dot(contact.normal, leg.centre + arm) - contact.level))


@kernel
def _weigh(push: Push, foothold: Foothold, i: int, real: Mask) -> None:
    """A stride's impulse for each unit of speed: Box2D's for one iteration, times the stride, by the midpoint rule."""
    push.unfolding = dot(_hinge(i), push.response.spins)
    free = dot(push.direction, push.response.pivot) + dot(push.pivot_levers, push.response.spins)
    held = free - push.unfolding * push.unfolding / dot(_hinge(i), foothold.response.spins)
    softness = maximum(leg_mobility(push.leg_lever) * (1 / STRIDE) - 0.5 * held, 0.0)
    push.mass = where(real, 1 / (free + softness), 0.0)
    push.held_mass = where(real, 1 / (held + softness), 0.0)


@kernel
def _stride(
    world: World, i: int, velocity: Velocity, hinge: tuple[Lanes, Lanes, Lanes], motor_gain: float
) -> tuple[Velocity, tuple[Lanes, Lanes, Lanes]]:
    """One leg's motor, stop and contacts in turn.

    `hinge` is the impulses of its motor and its stop, and the angular impulse that the ground last gave the leg:
    Box2D's motor sees the spin that this would give a leg alone, and resists it.
    """
    leg, foothold = world.legs[i], world.footholds[i]
    (pivot, spins), (motor, stop, twist) = velocity, hinge
    turned = foothold.response
    hinge_mass = 1 / dot(_hinge(i), turned.spins)
    least, most = where(leg.stop < 0.0, -UNBOUNDED, 0.0), where(leg.stop > 0.0, UNBOUNDED, 0.0)

    before, speed = motor + stop, dot(_hinge(i), spins)
    pull = motor_gain * (MOTOR_SPEED - speed) + twist * (side_of(i) * HINGE_INERTIA / LEG_INERTIA)
    motor = clamp(motor + pull, -MOTOR_IMPULSE, MOTOR_IMPULSE)
    stop = clamp(before - motor - speed * hinge_mass, least, most)
    pivot, spins = pivot + turned.pivot * (motor + stop - before), spins + turned.spins * (motor + stop - before)

    shove, twist = Vec2(0.0, 0.0), splat(0.0)
    for k in range(foothold.most):
        contact = foothold.contacts[k]
        grip = FRICTION * contact.support.impulse
        for push, low, high in ((contact.friction, -grip, grip), (contact.support, splat(0.0), splat(UNBOUNDED))):
            # The push and the stop are solved together: first as if the stop held, then with what it can give.
            alone = dot(push.direction, shove) * (1 / LEG_MASS) + push.leg_lever * twist * (1 / LEG_INERTIA)
            slip = dot(push.direction, pivot) + dot(push.pivot_levers, spins) + alone * (1 / STRIDE)
            to_hold = -dot(_hinge(i), spins) * hinge_mass
            low, high = low - push.impulse, high - push.impulse
            change = clamp(-(slip + push.unfolding * to_hold) * push.held_mass, low, high)
            held = clamp(to_hold - push.unfolding * hinge_mass * change, least - stop, most - stop)
            held = where(foothold.count > k, held, 0.0)
            change = clamp(-(slip + push.unfolding * held) * push.mass, low, high)
            push.impulse += change
            stop += held
            pivot = pivot + turned.pivot * held + push.response.pivot * change
            spins = spins + turned.spins * held + push.response.spins * change
            shove, twist = shove + push.direction * change, twist + push.leg_lever * change
    return (pivot, spins), (motor, stop, twist)
