"""One step of every lane's network.

Here a vector spans a layer's units, not worlds: lanes hold different genomes, whose weights are then read in place,
and an idle lane costs nothing.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.lanes import WIDTH, Memory, kernel, logistic, routine, tanh
from sim.lanes.arrays import item, load, load_tile, put, repeat_tile, store, store_tile, zeros
from sim.networks.activations import activate
from sim.networks.forward_graph import forward_graph
from sim.networks.packing import BLOCK, PackedNetworks

Floats = NDArray[np.float32]
NARROW = 16  # units. A layer this small is summed for four lanes at once, as one lane's sums would wait on each other.
wide_zeros, narrow_zeros = zeros(2 * BLOCK), zeros(4 * NARROW // WIDTH)


class NetworkState(NamedTuple):
    """What one thread's lanes hold. A lane whose genome is -1 is idle."""

    genome: NDArray[np.int64]
    dead_neuron: NDArray[np.int64]
    values: Floats  # (WIDTH, values)


@routine
def forward(networks: PackedNetworks, state: NetworkState, sensors: Memory, outputs: Memory) -> None:
    for i in range(networks.inputs):
        for lane in range(WIDTH):
            put(state.values, lane * state.values.shape[1] + i, item(sensors, i * WIDTH + lane))
    if len(networks.layers):
        _forward_layered(networks, state, outputs)
    else:
        _forward_graphs(networks, state, outputs)


@kernel
def _forward_layered(networks: PackedNetworks, state: NetworkState, outputs: Memory) -> None:
    values, size = state.values, state.values.shape[1]
    for index in range(len(networks.layers)):
        layer = networks.layers[index]
        _sum_inputs(layer, networks, state)
        if index == len(networks.layers) - 1:
            sums = layer.sums
            for i in range(len(outputs)):
                for lane in range(WIDTH):
                    put(outputs, i * WIDTH + lane, item(values, lane * size + sums + i))
            return
        if layer.gates > 1:
            for lane in range(WIDTH):
                if state.genome[lane] >= 0:
                    _update_cells(layer, values[lane])
        else:
            sums, output, activation = layer.sums, layer.output, layer.activation
            for unit in range(0, layer.units, WIDTH):
                for lane in range(WIDTH):
                    at = lane * size + unit
                    store(values, at + output, activate(load(values, at + sums), activation))
        for lane in range(WIDTH):
            dead = state.dead_neuron[lane] - layer.first_neuron
            if 0 <= dead < layer.units:
                values[lane, layer.output + dead] = values[lane, layer.fed_back + dead] = 0.0


@kernel
def _sum_inputs(layer: Any, networks: PackedNetworks, state: NetworkState) -> None:
    width, size = layer.gates * layer.units, state.values.shape[1]
    if width <= NARROW:
        for lane in range(0, WIDTH, 4):
            genomes = (
                _genome_start(networks, state, lane),
                _genome_start(networks, state, lane + 1),
                _genome_start(networks, state, lane + 2),
                _genome_start(networks, state, lane + 3),
            )
            lanes = lane * size, (lane + 1) * size, (lane + 2) * size, (lane + 3) * size
            _weigh(layer, networks.weights, genomes, state.values, lanes, 0, narrow_zeros())
        return
    for column in range(0, width, BLOCK * WIDTH):  # lanes with the same genome then find these columns in the cache
        for lane in range(0, WIDTH, 2):
            if state.genome[lane] >= 0 or state.genome[lane + 1] >= 0:
                pair = _genome_start(networks, state, lane), _genome_start(networks, state, lane + 1)
                _weigh(
                    layer,
                    networks.weights,
                    pair,
                    state.values,
                    (lane * size, (lane + 1) * size),
                    column,
                    wide_zeros(),
                )


@kernel
def _genome_start(networks: PackedNetworks, state: NetworkState, lane: int) -> int:
    return item(networks.starts, 2 * max(item(state.genome, lane), 0))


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
        store(values, layer.output + unit, activate(hidden, layer.activation))
        store(values, layer.fed_back + unit, hidden)


@kernel
def _forward_graphs(networks: PackedNetworks, state: NetworkState, outputs: Memory) -> None:
    for lane in range(WIDTH):
        genome = state.genome[lane]
        if genome >= 0:
            forward_graph(networks, genome, state.dead_neuron[lane], state.values[lane], outputs, lane)
