"""An episode's fitness, measures and outcome. Both engines use this."""

from math import pi

from sim.lanes import Lanes, Mask, any_lane, dot, kernel, maximum, minimum, routine, splat, where
from sim.tasks.quadruped.body import BODY_COUNT, TARGET_RADIUS
from sim.tasks.quadruped.boxes import box_of, reach
from sim.tasks.quadruped.sensing import TIME_STEP
from sim.tasks.quadruped.state import LEG_COUNT, Observed
from sim.terrain.kernels import placed
from sim.terrain.outcomes import ARRIVED, FELL, FLUNG, MISSED, PASSED, SHORT, STOPPED, STUCK

WORST_FITNESS = -10.0  # m: no robot walks this far, so one that gets there has been flung
FLUNG_HEIGHT = 1.5  # m, of the head: clear above a robot that stands on the tallest wall
STRIDE = 0.05  # m: how far a robot that pushes against something draws back between pushes
FALLEN_TILT = 0.45 * pi  # rad: a head that lies on its side is at a right angle


@kernel
def add_up(world: Observed) -> None:
    """Once in a step, after `score`. The motors add their own work."""
    totals = world.totals
    totals.height += world.bodies[0].position.z
    totals.tilt += world.tilt
    for leg in range(LEG_COUNT):
        totals.touching[leg] += world.touching[leg]


@kernel
def _last_work(world: Observed) -> Lanes:
    work = splat(0.0)
    for joint in range(len(world.angles)):
        work += joint_work(world, joint)
    return work


@kernel
def joint_work(world: Observed, joint: int) -> Lanes:
    """In the step that led here."""
    return abs(world.torques[joint] * (world.angles[joint] - world.last_angles[joint]))


@kernel
def score(world: Observed) -> None:
    """The outcome, and the measures that are means, are worked out only when an episode ends."""
    own, head = world.score, world.bodies[0].position
    own.fitness = minimum(TARGET_RADIUS - own.distance, 0.0)
    own.energy, own.final_x, own.final_y = world.totals.work, head.x, head.y
    flung = _is_flung(world) | (own.fitness < WORST_FITNESS)
    ends = flung | (own.fitness == 0.0) | (own.steps >= world.constants.last_step)
    if any_lane(ends & (own.done == 0.0)):
        _sum_up(world, ends, flung)
    own.done = where(ends, 1.0, 0.0)


@routine
def _sum_up(world: Observed, ends: Mask, flung: Mask) -> None:
    own, totals, touching = world.score, world.totals, world.touching
    arrived, share = own.fitness == 0.0, where(ends, 1.0 / (own.steps + 1.0), 0.0)
    own.outcome = where(ends, where(flung, FLUNG, where(arrived, ARRIVED, _shortfall(world))), 0.0)
    own.arrival_time = where(ends, where(arrived, own.steps, world.constants.last_step) * TIME_STEP, 0.0)
    own.energy += where(ends, _last_work(world), 0.0)
    own.mean_height, own.mean_tilt = (
        (totals.height + world.bodies[0].position.z) * share,
        (totals.tilt + world.tilt) * share,
    )
    share = where(ends, 1.0 / maximum(own.steps, 1.0), 0.0)
    own.contact_front_right = (totals.touching[0] + touching[0]) * share
    own.contact_rear_right = (totals.touching[1] + touching[1]) * share
    own.contact_rear_left = (totals.touching[2] + touching[2]) * share
    own.contact_front_left = (totals.touching[3] + touching[3]) * share


@kernel
def _shortfall(world: Observed) -> Lanes:
    """What became of a robot that did not arrive."""
    knobs, terrain, head = world.knobs, world.terrain, world.bodies[0].position
    rear = front = tip = head.x
    for body in range(BODY_COUNT):
        box = box_of(world, body)
        rear, front, tip = (
            minimum(rear, box.centre.x),
            maximum(front, box.centre.x),
            maximum(tip, box.centre.x + reach(box)),
        )
    near, facing = placed(knobs, terrain.near), abs(head.y) < terrain.half_width
    place = where(facing & (front > near), STUCK, where(facing & (tip > near - STRIDE), STOPPED, SHORT))
    place = where(rear > placed(knobs, terrain.far), PASSED, place)
    return where(
        world.tilt > FALLEN_TILT, FELL, where((terrain.count > 0.0) & (knobs.wall_height > 0.0), place, MISSED)
    )


@kernel
def _is_flung(world: Observed) -> Mask:
    """High in the air, or coming apart: a hip that has opened by half the head's size no longer holds."""
    head, size = world.bodies[0].position, world.constants.half_head
    most, flung = (1.0 + 3**0.5) * size + world.constants.half_length, head.z > FLUNG_HEIGHT
    for leg in range(LEG_COUNT):
        thigh = world.bodies[1 + 2 * leg].position - head
        flung = flung | (dot(thigh, thigh) > most * most)
    return flung
