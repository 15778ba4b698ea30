"""One step of one lane's graph, laid out as `packing` describes."""

import numpy as np
from numpy.typing import NDArray

from sim.lanes import WIDTH, Memory, kernel, routine
from sim.lanes.arrays import item, load, store
from sim.networks.activations import IDENTITY, RELU, activate, activate_exactly
from sim.networks.packing import FEED_FORWARD, SETTLE_TIES, PackedNetworks

Floats = NDArray[np.float32]
NEAR = 1e-4  # outputs this close may be in another order in double precision
LAST_PLACE = 2.0**-22  # taking this share off a float32 makes it smaller


@kernel
def forward_graph(networks: PackedNetworks, genome: int, dead: int, values: Floats, outputs: Memory, lane: int) -> None:
    weights, wiring, inputs = networks.weights, networks.wiring, networks.inputs
    biases, head = networks.starts[genome, 0], networks.starts[genome, 1]
    nodes, activation = item(wiring, head), item(wiring, head + 1)
    sums = len(values) - (nodes + WIDTH - 1) // WIDTH * WIDTH
    dead_node = len(outputs) + dead if 0 <= dead < nodes - len(outputs) else -1
    if activation < 0:
        _node_by_node(networks, biases, head, sums, dead_node, values)
    else:
        link = 0
        for node in range(nodes):
            end = item(wiring, head + 2 + node)
            values[sums + node] = _sum(networks, biases, head, node, link, end, values)
            link = end
        for node in range(0, nodes, WIDTH):
            linked = load(weights, biases + nodes + node)
            store(values, inputs + node, activate(load(values, sums + node), activation) * linked)
    if dead_node >= 0:
        values[inputs + dead_node] = 0.0
    for i in range(len(outputs)):
        outputs[i, lane] = item(values, inputs + i)
    if networks.choice == SETTLE_TIES and activation != RELU and activation != IDENTITY:
        _settle_ties(networks, biases, head, sums, values, outputs, lane)


@kernel
def _sum(networks: PackedNetworks, biases: int, head: int, node: int, link: int, end: int, values: Floats) -> float:
    weights, wiring = networks.weights, networks.wiring
    total, nodes = item(weights, biases + node), item(wiring, head)
    while link < end:
        total += item(weights, biases + 2 * nodes + link) * item(values, item(wiring, head + 2 + nodes + link))
        link += 1
    return total


@kernel
def _exact_value(networks: PackedNetworks, biases: int, head: int, node: int, total: float) -> float:
    wiring = networks.wiring
    nodes, activation = item(wiring, head), item(wiring, head + 1)
    if activation < 0:
        activation = item(wiring, head + 2 + nodes + item(wiring, head + 1 + nodes) + node)
    return activate_exactly(np.float64(total), activation) if item(networks.weights, biases + nodes + node) else 0.0


@routine
def _node_by_node(networks: PackedNetworks, biases: int, head: int, sums: int, dead_node: int, values: Floats) -> None:
    wiring, inputs = networks.wiring, networks.inputs
    nodes, in_turn = item(wiring, head), item(wiring, head + 1) == FEED_FORWARD
    order = head + 2 + 2 * nodes + item(wiring, head + 1 + nodes)
    for place in range(nodes):
        node = item(wiring, order + place)
        first = item(wiring, head + 1 + node) if node else 0
        values[sums + node] = total = _sum(networks, biases, head, node, first, item(wiring, head + 2 + node), values)
        if in_turn:
            values[inputs + node] = 0.0 if node == dead_node else _exact_value(networks, biases, head, node, total)
    if not in_turn:
        for node in range(nodes):
            values[inputs + node] = _exact_value(networks, biases, head, node, values[sums + node])


@kernel
def _settle_ties(
    networks: PackedNetworks, biases: int, head: int, sums: int, values: Floats, outputs: Memory, lane: int
) -> None:
    """Leave as the largest output the one that is so in double precision, and the first of those."""
    top, rivals = item(values, networks.inputs), 0
    for i in range(1, len(outputs)):
        top = max(top, item(values, networks.inputs + i))
    for i in range(len(outputs)):
        rivals += item(values, networks.inputs + i) >= top - NEAR
    if rivals < 2:
        return
    winner, best, lower = 0, -np.inf, top - max(abs(top), 1e-30) * LAST_PLACE
    for i in range(len(outputs)):
        if outputs[i, lane] >= top - NEAR:
            exact = _exact_value(networks, biases, head, i, values[sums + i])
            if exact > best:
                winner, best = i, exact
            outputs[i, lane] = min(outputs[i, lane], lower)
    outputs[winner, lane] = top
