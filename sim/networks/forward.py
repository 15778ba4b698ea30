"""One step of every lane's network.

Here a vector spans a layer's units, not worlds: lanes hold different genomes, whose weights are then read in place,
and an idle lane costs nothing.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.lanes import WIDTH, Lanes, Memory, kernel, logistic, maximum, routine, tanh
from sim.lanes.arrays import item, load, load_tile, put, repeat_tile, store, store_tile, zeros
from sim.networks.packing import ACTIVATIONS, BLOCK, PackedNetworks

Floats = NDArray[np.float32]
TANH, RELU, SIGMOID = (ACTIVATIONS.index(name) for name in ("tanh", "relu", "sigmoid"))
NARROW = 16  # units. A layer this small is summed for four lanes at once, as one lane's sums would wait on each other.
wide_zeros, narrow_zeros = zeros(2 * BLOCK), zeros(4 * NARROW // WIDTH)


class NetworkState(NamedTuple):
    """What one thread's lanes hold. A lane whose genome is -1 is idle."""

    genome: NDArray[np.int64]
    dead_neuron: NDArray[np.int64]
    values: Floats  # (WIDTH, values)


@routine
def forward(networks: PackedNetworks, network_state: NetworkState, sensors: Memory, outputs: Memory) -> None:
    for i in range(networks.inputs):
        for lane in range(WIDTH):
            put(network_state.values, lane * network_state.values.shape[1] + i, item(sensors, i * WIDTH + lane))
    if len(networks.layers):
        _forward_layered(networks, network_state, outputs)
    else:
        _forward_graphs(networks, network_state, networks.inputs, outputs)


@kernel
def _activate(x: Lanes, activation: int) -> Lanes:
    if activation == TANH:
        return tanh(x)
    if activation == RELU:
        return maximum(x, 0.0)
    return logistic(x) if activation == SIGMOID else x


@kernel
def _forward_layered(networks: PackedNetworks, network_state: NetworkState, outputs: Memory) -> None:
    values, size = network_state.values, network_state.values.shape[1]
    for index in range(len(networks.layers)):
        layer = networks.layers[index]
        _sum_inputs(layer, networks, network_state)
        if index == len(networks.layers) - 1:
            sums = layer.sums
            for i in range(len(outputs)):
                for lane in range(WIDTH):
                    put(outputs, i * WIDTH + lane, item(values, lane * size + sums + i))
            return
        if layer.gates > 1:
            for lane in range(WIDTH):
                if network_state.genome[lane] >= 0:
                    _update_cells(layer, values[lane])
        else:
            sums, output, activation = layer.sums, layer.output, layer.activation
            for unit in range(0, layer.units, WIDTH):
                for lane in range(WIDTH):
                    at = lane * size + unit
                    store(values, at + output, _activate(load(values, at + sums), activation))
        for lane in range(WIDTH):
            dead = network_state.dead_neuron[lane] - layer.first_neuron
            if 0 <= dead < layer.units:
                values[lane, layer.output + dead] = values[lane, layer.fed_back + dead] = 0.0


@kernel
def _sum_inputs(layer: Any, networks: PackedNetworks, network_state: NetworkState) -> None:
    width, size = layer.gates * layer.units, network_state.values.shape[1]
    if width <= NARROW:
        for lane in range(0, WIDTH, 4):
            genomes = (
                _genome_start(networks, network_state, lane),
                _genome_start(networks, network_state, lane + 1),
                _genome_start(networks, network_state, lane + 2),
                _genome_start(networks, network_state, lane + 3),
            )
            lanes = lane * size, (lane + 1) * size, (lane + 2) * size, (lane + 3) * size
            _weigh(layer, networks.weights, genomes, network_state.values, lanes, 0, narrow_zeros())
        return
    for column in range(0, width, BLOCK * WIDTH):  # lanes with the same genome then find these columns in the cache
        for lane in range(0, WIDTH, 2):
            if network_state.genome[lane] >= 0 or network_state.genome[lane + 1] >= 0:
                pair = _genome_start(networks, network_state, lane), _genome_start(networks, network_state, lane + 1)
                _weigh(
                    layer,
                    networks.weights,
                    pair,
                    network_state.values,
                    (lane * size, (lane + 1) * size),
                    column,
                    wide_zeros(),
                )


@kernel
def _genome_start(networks: PackedNetworks, network_state: NetworkState, lane: int) -> int:
    return item(networks.starts, 2 * max(item(network_state.genome, lane), 0))


@kernel
def _weigh(layer: Any, weights: Floats, genomes: Any, values: Floats, lanes: Any, column: int, total: Any) -> None:
    """For each of some lanes, sum as many columns of the layer's block as fit in its share of `total`."""
    at, row = layer.weights + column, layer.gates * layer.units
    for first, count in ((layer.source, layer.inputs), (layer.fed_back, layer.units * layer.recurrent)):
        for i in range(first, first + count):
            total += load_tile(weights, genomes, at, total) * repeat_tile(values, lanes, i, total)
            at += row
    for _ in range(layer.biases):
        total += load_tile(weights, genomes, at, total)
        at += row
    store_tile(values, lanes, layer.sums + column, total)


@kernel
def _update_cells(layer: Any, values: Floats) -> None:
    units, span = layer.units, layer.fed_back - layer.output
    for unit in range(0, units, WIDTH):
        sums, parts = layer.sums + unit, layer.parts + unit
        admit, keep = logistic(load(values, sums)), logistic(load(values, sums + units))
        candidate, release = tanh(load(values, sums + 2 * units)), logistic(load(values, sums + 3 * units))
        cell = keep * load(values, parts + 4 * span) + admit * candidate
        hidden = release * tanh(cell)
        store(values, parts, admit)
        store(values, parts + span, keep)
        store(values, parts + 2 * span, candidate)
        store(values, parts + 3 * span, release)
        store(values, parts + 4 * span, cell)
        store(values, layer.output + unit, _activate(hidden, layer.activation))
        store(values, layer.fed_back + unit, hidden)


@kernel
def _forward_graphs(networks: PackedNetworks, network_state: NetworkState, inputs: int, outputs: Memory) -> None:
    weights, wiring = networks.weights, networks.wiring
    for lane in range(WIDTH):
        if network_state.genome[lane] < 0:
            continue
        values, biases, head = (
            network_state.values[lane],
            networks.starts[network_state.genome[lane], 0],
            networks.starts[network_state.genome[lane], 1],
        )
        nodes, activation = item(wiring, head), item(wiring, head + 1)
        sums = len(values) - (nodes + WIDTH - 1) // WIDTH * WIDTH
        link = 0
        for node in range(nodes):
            total, end = item(weights, biases + node), item(wiring, head + 2 + node)
            while link < end:
                total += item(weights, biases + 2 * nodes + link) * item(values, item(wiring, head + 2 + nodes + link))
                link += 1
            values[sums + node] = total
        for node in range(0, nodes, WIDTH):
            linked = load(weights, biases + nodes + node)
            store(values, inputs + node, _activate(load(values, sums + node), activation) * linked)
        if 0 <= network_state.dead_neuron[lane] < nodes - len(outputs):
            values[inputs + len(outputs) + network_state.dead_neuron[lane]] = 0.0
        for i in range(len(outputs)):
            outputs[i, lane] = item(values, inputs + i)
