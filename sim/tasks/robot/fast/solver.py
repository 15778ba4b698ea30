"""Finds MuJoCo's accelerations exactly, by Newton's method on which of the constraints push.

Given that set, the problem is linear, and one pass through the tree solves it. Then each constraint that pulls is let
go, and each that is violated is taken up, until none is. A lane that has settled gets the same answer again.
"""

from typing import Any

from sim.lanes import Lanes, Mask, any_lane, dot, kernel, routine, splat, where
from sim.tasks.robot.fast.articulation import (
    accelerate_base,
    accelerate_link,
    base_response,
    gather_limb,
    pass_inward,
    pass_outward,
)
from sim.tasks.robot.fast.geometry import note_base

BOLD_PASSES = 6  # after these, which may go in a circle, a pass changes only one constraint (Murty's rule)
MOST_PASSES = 50
SLACK = 2e-3  # m/s² or rad/s²: a constraint that is wrong by less is left, or rounding could flip it for ever


@routine
def solve(world: Any) -> None:
    mechanism, never = world.mechanism, splat(0.0) > 0.0
    stale = -1  # a bit for each limb that must be gathered again
    for number in range(MOST_PASSES):
        for limb in range(mechanism.limb_count):
            if stale >> limb & 1:
                gather_limb(world, limb, False)
        accelerate_base(world, False)
        for i in range(1, mechanism.link_count):
            world.qacc[mechanism.parts[i].speed] = accelerate_link(world, mechanism.parts[i], world.links[i])
        careful, changed, stale = splat(number) >= BOLD_PASSES, never, 0
        if world.row_count:
            changed = _add_self_contacts(world, careful, changed)
        changed = _revise_contacts(world, world.links[0], careful, changed)
        for limb in range(mechanism.limb_count):
            settled = careful & changed
            own = settled
            for i in range(mechanism.limbs[limb], mechanism.limbs[limb + 1]):
                link = world.links[i]
                lack = link.stop_target - link.stop_way * world.qacc[mechanism.parts[i].speed]
                link.stop_weight, own = _revised(link.stop_weight, link.stop_firmness, lack, careful, own)
                own = _revise_contacts(world, link, careful, own)
            stale |= any_lane(own & ~settled) << limb
            changed |= own
        if not any_lane(changed):
            break
    if mechanism.floating:
        note_base(world)


@kernel
def _revise_contacts(world: Any, link: Any, careful: Mask, changed: Mask) -> Mask:
    for place in range(link.first_contact, link.end_contact):
        contact = world.contacts[world.live[place]]
        for k in range(len(contact.edges)):
            edge = contact.edges[k]
            lack = edge.target - dot(edge.screw, link.change)
            edge.weight, changed = _revised(edge.weight, contact.firmness, lack, careful, changed)
    return changed


@kernel
def _revised(weight: Lanes, firmness: Lanes, lack: Lanes, careful: Mask, changed: Mask) -> tuple[Lanes, Mask]:
    wanted = where(lack > 0.0, firmness, 0.0)
    wrong = (wanted != weight) & (abs(lack) > SLACK) & ~(careful & changed)
    return where(wrong, wanted, weight), changed | wrong


@routine
def _add_self_contacts(world: Any, careful: Mask, changed: Mask) -> Mask:
    """A contact between two links closes a loop, so its force is found apart, from how the tree responds to it."""
    rows, links = world.self_rows, world.mechanism.link_count
    for r in range(world.row_count):
        world.base_forces[r] = pass_inward(world, rows[r].levers, rows[r].remaining)
    _find_self_forces(world)
    for i in range(1, links):
        total = splat(0.0)
        for r in range(world.row_count):
            total += rows[r].remaining[i] * rows[r].force
        world.levers[i] = total
    force = world.base_forces[0] * rows[0].force
    for r in range(1, world.row_count):
        force += world.base_forces[r] * rows[r].force
    pass_outward(world, world.levers, base_response(world, force))
    for r in range(world.row_count):
        rows[r].weight, changed = _revised(rows[r].weight, rows[r].firmness, _lack(world, rows[r]), careful, changed)
    return changed


@kernel
def _lack(world: Any, row: Any) -> Lanes:
    lack = row.target
    for i in range(1, world.mechanism.link_count):
        lack -= row.levers[i] * world.qacc[world.mechanism.parts[i].speed]
    return lack


@kernel
def _find_self_forces(world: Any) -> None:
    """By L D Lᵀ on the rows that push. The factor's diagonal holds 1 / D, which is 0 for the other rows."""
    rows, factor = world.self_rows, world.factor
    for r in range(world.row_count):
        own, force = r * (r + 1) // 2, _lack(world, rows[r])
        base_change = base_response(world, world.base_forces[r])
        for i in range(1, world.mechanism.link_count):
            world.levers[i] = rows[r].remaining[i] * world.links[i].inverse
        for c in range(r + 1):
            other, entry = c * (c + 1) // 2, -dot(base_change, world.base_forces[c])
            for i in range(1, world.mechanism.link_count):
                entry += world.levers[i] * rows[c].remaining[i]
            for k in range(c):
                entry -= factor[own + k] * factor[other + k] * factor[k * (k + 3) // 2]
            if c < r:
                factor[own + c] = entry
                force -= entry * rows[c].force
            else:
                factor[own + r] = rows[r].weight / (1.0 + rows[r].weight * entry)
        rows[r].force = force * factor[own + r]
    for r in range(world.row_count - 1, 0, -1):
        for c in range(r):
            rows[c].force -= factor[r * (r + 1) // 2 + c] * rows[r].force * factor[c * (c + 3) // 2]
