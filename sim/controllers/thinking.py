"""One step of every lane's network.

Here a vector spans a layer's units, not worlds: lanes hold different genomes, whose weights are then read in place,
and an idle lane costs nothing.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.controllers.packing import ACTIVATIONS, BLOCK, Brains
from sim.lanes import WIDTH, Lanes, Memory, kernel, logistic, maximum, routine, tanh
from sim.lanes.arrays import item, load, load_like, store, zeros

Floats = NDArray[np.float32]
TANH, RELU, SIGMOID = (ACTIVATIONS.index(name) for name in ("tanh", "relu", "sigmoid"))
NARROW = max(1, 16 // WIDTH)  # vectors of sums that a small layer works on at once
wide_zeros, narrow_zeros = zeros(BLOCK), zeros(NARROW)


class Minds(NamedTuple):
    """What one thread's lanes hold. A lane whose genome is -1 is idle."""

    genome: NDArray[np.int64]
    dead_neuron: NDArray[np.int64]
    values: Floats  # (WIDTH, values)


@routine
def think(brains: Brains, minds: Minds, sensors: Memory, outputs: Memory) -> None:
    for lane in range(WIDTH):
        for i in range(brains.inputs):
            minds.values[lane, i] = sensors[i, lane]
    if len(brains.layers):
        _think_layered(brains, minds, outputs)
    else:
        _think_graphs(brains, minds, brains.inputs, outputs)


@kernel
def _activate(x: Lanes, activation: int) -> Lanes:
    if activation == TANH:
        return tanh(x)
    if activation == RELU:
        return maximum(x, 0.0)
    return logistic(x) if activation == SIGMOID else x


@kernel
def _think_layered(brains: Brains, minds: Minds, outputs: Memory) -> None:
    # Lanes are the inner loops, so that the processor overlaps one lane's waits with the next one's work.
    for index in range(len(brains.layers)):
        layer = brains.layers[index]
        for lane in range(WIDTH):
            if minds.genome[lane] >= 0:
                _sum_inputs(
                    layer, brains.weights, brains.starts[minds.genome[lane], 0] + layer.weights, minds.values[lane]
                )
        for lane in range(WIDTH):
            if minds.genome[lane] >= 0:
                values, dead = minds.values[lane], minds.dead_neuron[lane] - layer.first_neuron
                if layer.gates > 1:
                    _update_cells(layer, values)
                else:
                    for unit in range(0, layer.units, WIDTH):
                        store(values, layer.output + unit, _activate(load(values, layer.sums + unit), layer.activation))
                if 0 <= dead < layer.units and index < len(brains.layers) - 1:
                    values[layer.output + dead] = values[layer.fed_back + dead] = 0.0
    last = brains.layers[-1].output
    for lane in range(WIDTH):
        for i in range(len(outputs)):
            outputs[i, lane] = item(minds.values[lane], last + i)


@kernel
def _sum_inputs(layer: Any, weights: Floats, start: int, values: Floats) -> None:
    done, width = 0, layer.gates * layer.units
    while done < width:
        if width - done > NARROW * WIDTH:
            store(values, layer.sums + done, _weigh(layer, weights, start + done, values, wide_zeros()))
            done += BLOCK * WIDTH
        else:
            store(values, layer.sums + done, _weigh(layer, weights, start + done, values, narrow_zeros()))
            done += NARROW * WIDTH


@kernel
def _weigh(layer: Any, weights: Floats, at: int, values: Floats, total: Any) -> Any:
    """Sum as many columns of the layer's block as fit in `total`."""
    row = layer.gates * layer.units
    for i in range(layer.inputs):
        total += load_like(weights, at, total) * item(values, layer.source + i)
        at += row
    for i in range(layer.units * layer.recurrent):
        total += load_like(weights, at, total) * item(values, layer.fed_back + i)
        at += row
    for _ in range(layer.biases):
        total += load_like(weights, at, total)
        at += row
    return total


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
def _think_graphs(brains: Brains, minds: Minds, inputs: int, outputs: Memory) -> None:
    weights, wiring = brains.weights, brains.wiring
    for lane in range(WIDTH):
        if minds.genome[lane] < 0:
            continue
        values, biases, head = (
            minds.values[lane],
            brains.starts[minds.genome[lane], 0],
            brains.starts[minds.genome[lane], 1],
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
        if 0 <= minds.dead_neuron[lane] < nodes - len(outputs):
            values[inputs + len(outputs) + minds.dead_neuron[lane]] = 0.0
        for i in range(len(outputs)):
            outputs[i, lane] = item(values, inputs + i)
