"""Featherstone's articulated-body algorithm. A constraint that pushes adds to its link's inertia, or its joint's."""

from typing import Any

from sim.lanes import Lanes, dot, kernel, routine
from sim.lanes.matrices import plus_outer, solved, times
from sim.tasks.robot.fast.geometry import damp_base, inertia_of, note_base


@kernel
def _go_inward(world: Any, damping: bool) -> Any:
    """Return the base's acceleration. With `damping`, that takes the place of contacts, stops and torques."""
    mechanism, i = world.mechanism, world.mechanism.link_count - 1
    link = world.links[i]
    inertia, force = inertia_of(link), link.bias
    while True:
        part = mechanism.parts[i]
        child = part.branch
        while child:
            inertia += world.links[child].handed_inertia
            force += world.links[child].handed_force
            child = mechanism.parts[child].sibling
        if not damping:
            for place in range(link.first_contact, link.end_contact):
                edges = world.contacts[world.live[place]].edges
                for k in range(len(edges)):
                    weighted = edges[k].screw * edges[k].weight
                    inertia, force = plus_outer(inertia, weighted, edges[k].screw), force - weighted * edges[k].target
        if i == 0:
            break
        if damping:
            extra, torque = link.drag, -link.drag * world.qacc[part.speed]
        else:
            extra, torque = link.stop_weight, link.torque + link.stop_weight * link.stop_way * link.stop_target
        momentum = times(inertia, link.axis)
        inverse = 1.0 / (dot(momentum, link.axis) + (part.armature + extra))
        pull, torque = momentum * inverse, torque - dot(force, link.axis)
        link.inverse, link.pull, link.push = inverse, pull, torque * inverse
        inertia, force = plus_outer(inertia, -momentum, pull), force + pull * torque
        i -= 1
        if part.parent == i:
            link = world.links[i]
            inertia, force = inertia + inertia_of(link), force + link.bias
        else:
            link.handed_inertia, link.handed_force = inertia, force
            link = world.links[i]
            inertia, force = inertia_of(link), link.bias
    if not mechanism.floating:
        return link.velocity
    if mechanism.pair_count:
        link.handed_inertia = inertia
    return solved(inertia, -force)


@kernel
def accelerate_base(world: Any) -> None:
    world.links[0].change = _go_inward(world, False)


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
    base.change = _go_inward(world, True)
    for i in range(1, mechanism.link_count):
        world.qacc[mechanism.parts[i].speed] += accelerate_link(world, mechanism.parts[i], world.links[i])
    if mechanism.floating:
        base.change += before
        note_base(world)


@routine
def respond(world: Any, torques: Any, accelerations: Any) -> None:
    """What these torques, by link, would add to the joints' accelerations. `spare` gets what they add to the links'."""
    mechanism, links, spare = world.mechanism, world.links, world.spare
    for i in range(mechanism.link_count):
        spare[i] = links[i].velocity * 0.0
    for i in range(mechanism.link_count - 1, 0, -1):
        torque = torques[i] - dot(spare[i], links[i].axis)
        accelerations[i] = torque * links[i].inverse
        spare[mechanism.parts[i].parent] += spare[i] + links[i].pull * torque
    spare[0] = solved(links[0].handed_inertia, -spare[0]) if mechanism.floating else links[0].velocity
    for i in range(1, mechanism.link_count):
        above = spare[mechanism.parts[i].parent]
        accelerations[i] -= dot(links[i].pull, above)
        spare[i] = above + links[i].axis * accelerations[i]
