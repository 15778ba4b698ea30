"""Featherstone's articulated-body algorithm. A constraint that pushes adds to its link's inertia, or its joint's."""

from typing import Any

from sim.lanes import Lanes, dot, kernel, routine
from sim.lanes.matrices import plus_outer, solved, times
from sim.tasks.robot.fast.geometry import damp_base, inertia_of, note_base


@kernel
def gather_limb(world: Any, limb: int, damping: bool) -> None:
    """Go inward along one of the base's subtrees. With `damping`, that replaces contacts, stops and torques."""
    mechanism = world.mechanism
    first, i = mechanism.limbs[limb], mechanism.limbs[limb + 1] - 1
    link = world.links[i]
    inertia, force = inertia_of(link), link.bias
    while True:
        part = mechanism.parts[i]
        child = part.branch
        while child:
            inertia += world.links[child].handed_inertia
            force += world.links[child].handed_force
            child = mechanism.parts[child].sibling
        if damping:
            extra, torque = link.drag, -link.drag * world.qacc[part.speed]
        else:
            inertia, force = _with_contacts(world, link, inertia, force)
            extra, torque = link.stop_weight, link.torque + link.stop_weight * link.stop_way * link.stop_target
        momentum = times(inertia, link.axis)
        inverse = 1.0 / (dot(momentum, link.axis) + (part.armature + extra))
        pull, torque = momentum * inverse, torque - dot(force, link.axis)
        link.inverse, link.pull, link.push = inverse, pull, torque * inverse
        inertia, force = plus_outer(inertia, -momentum, pull), force + pull * torque
        i -= 1
        if part.parent == i and i >= first:
            link = world.links[i]
            inertia, force = inertia + inertia_of(link), force + link.bias
            continue
        link.handed_inertia, link.handed_force = inertia, force
        if i < first:
            return
        link = world.links[i]
        inertia, force = inertia_of(link), link.bias


@kernel
def _with_contacts(world: Any, link: Any, inertia: Any, force: Any) -> tuple[Any, Any]:
    for place in range(link.first_contact, link.end_contact):
        edges = world.contacts[world.live[place]].edges
        for k in range(len(edges)):
            weighted = edges[k].screw * edges[k].weight
            inertia, force = plus_outer(inertia, weighted, edges[k].screw), force - weighted * edges[k].target
    return inertia, force


@kernel
def accelerate_base(world: Any, damping: bool) -> None:
    """Once its limbs are gathered."""
    mechanism, base = world.mechanism, world.links[0]
    if not mechanism.floating:
        base.change = base.velocity
        return
    inertia, force = inertia_of(base), base.bias
    if not damping:
        inertia, force = _with_contacts(world, base, inertia, force)
    for limb in range(mechanism.limb_count):
        link = world.links[mechanism.limbs[limb]]
        inertia, force = inertia + link.handed_inertia, force + link.handed_force
    if mechanism.pair_count:
        base.handed_inertia = inertia
    base.change = solved(inertia, -force)


@kernel
def accelerate_link(world: Any, part: Any, link: Any) -> Lanes:
    """After its parent. Return its joint's acceleration."""
    above = world.links[part.parent].change
    acceleration = link.push - dot(link.pull, above)
    link.change = above + link.axis * acceleration
    return acceleration


@routine
def damp(world: Any) -> None:
    """Turn the accelerations a into (M + drag)⁻¹ M a, which takes the damping implicitly."""
    mechanism, base = world.mechanism, world.links[0]
    before, resistance = base.change, damp_base(world)
    for i in range(1, mechanism.link_count):
        world.links[i].bias = before * 0.0
    base.bias = resistance
    for limb in range(mechanism.limb_count):
        gather_limb(world, limb, True)
    accelerate_base(world, True)
    for i in range(1, mechanism.link_count):
        world.qacc[mechanism.parts[i].speed] += accelerate_link(world, mechanism.parts[i], world.links[i])
    if mechanism.floating:
        base.change += before
        note_base(world)


@routine
def pass_inward(world: Any, torques: Any, remaining: Any) -> Any:
    """Give each joint's share of these further torques, once its children have taken theirs. Return the base's."""
    mechanism, links, spare = world.mechanism, world.links, world.spare
    nothing = links[0].velocity * 0.0
    force = nothing
    for i in range(mechanism.link_count - 1, 0, -1):
        part = mechanism.parts[i]
        child = part.branch
        while child:
            force += spare[child]
            child = mechanism.parts[child].sibling
        remaining[i] = torques[i] - dot(force, links[i].axis)
        force += links[i].pull * remaining[i]
        if part.parent != i - 1 or i == 1:
            spare[i], force = force, nothing
    for limb in range(mechanism.limb_count):
        force += spare[mechanism.limbs[limb]]
    return force


@kernel
def base_response(world: Any, force: Any) -> Any:
    return solved(world.links[0].handed_inertia, -force) if world.mechanism.floating else force * 0.0


@kernel
def pass_outward(world: Any, remaining: Any, base_change: Any) -> None:
    """Add the accelerations that follow from `pass_inward`."""
    mechanism, links, spare = world.mechanism, world.links, world.spare
    spare[0] = base_change
    links[0].change += base_change
    for i in range(1, mechanism.link_count):
        part, link = mechanism.parts[i], links[i]
        acceleration = remaining[i] * link.inverse - dot(link.pull, spare[part.parent])
        spare[i] = spare[part.parent] + link.axis * acceleration
        link.change += spare[i]
        world.qacc[part.speed] += acceleration
