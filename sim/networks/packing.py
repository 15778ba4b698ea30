"""Lays a population's networks out as the flat arrays that `forward` runs on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from operator import mul
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from sim.errors import UserError
from sim.lanes import WIDTH, allocate
from sim.lanes.arrays import padded
from sim.networks.activity import LSTM_PARTS
from sim.networks.graph import Graph, GraphActivation
from sim.networks.shapes import Activation, Choice, Genomes, GraphNetwork, Layered, Network

ACTIVATIONS = get_args(GraphActivation)
ON_VECTORS = get_args(Activation)  # a recurrent graph with one of these applies it to many nodes at once
RECURRENT, FEED_FORWARD = -1, -2  # in place of the activation of any other graph
USE_ALL, SETTLE_TIES, SAMPLE = range(3)  # what is done about the outputs
BLOCK = 5  # vectors of sums that a wide layer works on at once
OVERRUN = BLOCK * WIDTH  # floats that may be read past the end of anything
GRAPH_GAINS = {"tanh": 2.5, "sigmoid": 5.0}  # as neat-python has them

# Where a layer's parts start: `weights` within a genome, and the others within a lane's values.
LAYER = np.dtype(
    [
        (name, np.int64)
        for name in (
            *("inputs", "units", "gates", "recurrent", "biases", "activation", "first_neuron"),
            *("weights", "source", "sums", "parts", "fed_back", "output"),
        )
    ]
)


class PackedNetworks(NamedTuple):
    """A lane's values are its inputs, then whatever its network keeps. Graphs have no `layers`."""

    inputs: int  # these two may be fewer than a task's frame has room for
    outputs: int
    choice: int
    layers: NDArray[np.void]
    weights: NDArray[np.float32]
    wiring: NDArray[np.int32]  # see `_pack_graphs`
    starts: NDArray[np.int64]  # (genomes, 2): where each begins in `weights` and in `wiring`


@dataclass(frozen=True)
class Packed:
    networks: PackedNetworks
    values: int  # floats that each lane needs
    activity: NDArray[np.int64]  # which of them a replay reports, in the order of `activity.layout`


def pack(network: Network, genomes: Genomes, inputs: int, outputs: int, choice: Choice = "none") -> Packed:
    if isinstance(network, Layered):
        return _pack_layered(network, genomes, inputs, outputs, SAMPLE if choice == "sampled" else USE_ALL)
    assert isinstance(network, GraphNetwork)
    graphs = [genome for genome in genomes if isinstance(genome, Graph)]
    rule = {"sampled": SAMPLE, "largest": SETTLE_TIES if network.precision == "double" else USE_ALL}.get(choice)
    try:
        if len(graphs) < len(genomes):
            raise ValueError("this network needs graphs, and not weights.")
        for graph in graphs:
            network.check(graph, inputs, outputs)
        return _pack_graphs(network, graphs, inputs, outputs, rule or USE_ALL)
    except ValueError as error:
        raise UserError(f"A controller does not fit: {error}") from None


def _pack_layered(network: Layered, genomes: Genomes, inputs: int, outputs: int, choice: int) -> Packed:
    layers, genes, values, activity = _plan(network, inputs, outputs)
    given = np.asarray(genomes)
    if given.shape != (len(given), genes):
        raise UserError(
            f"This network takes {genes:,} weights on this task, but was given the shape {given.shape[1:]}."
        )
    stride = padded(genes)
    weights = allocate(1, len(given) * stride + OVERRUN)[0]
    weights[:-OVERRUN].reshape(len(given), stride)[:, :genes] = given
    starts = np.arange(len(given))[:, None] * np.array([stride, 0])
    networks = PackedNetworks(inputs, outputs, choice, layers, weights, np.zeros(0, np.int32), starts)
    return Packed(networks, values, activity)


@lru_cache(maxsize=64)
def _plan(network: Layered, inputs: int, outputs: int) -> tuple[NDArray[np.void], int, int, NDArray[np.int64]]:
    rows, activity = [], []
    genes, neurons, source, free = 0, 0, 0, padded(inputs)
    for layer in network.stack(inputs, outputs):
        span = padded(layer.units)
        sums = free
        parts = sums + padded(layer.gates * layer.units) + OVERRUN
        shown = len(LSTM_PARTS) if layer.gates > 1 else 1
        output = parts + (shown - 1) * span
        fed_back = output + span * (layer.gates > 1)
        shape = (layer.inputs, layer.units, layer.gates, layer.recurrent, layer.biases)
        rows.append(
            (*shape, ACTIVATIONS.index(layer.activation), neurons, genes, source, sums, parts, fed_back, output)
        )
        activity.append((parts + span * np.arange(shown)[:, None] + np.arange(layer.units)).ravel())
        genes, neurons, source, free = genes + layer.genes, neurons + layer.units, output, fed_back + span
    return np.array(rows, LAYER), genes, free, np.concatenate([np.zeros(0, np.int64), *activity[:-1]])


def _pack_graphs(network: GraphNetwork, graphs: Sequence[Graph], inputs: int, outputs: int, choice: int) -> Packed:
    """A graph's weights are its biases, then 1 for each node that is to update, then its links' weights.

    Its wiring is its number of nodes, its activation, where each node's links end, and each link's source. If its nodes
    go one by one, each node's activation follows, and then their order.
    """
    weights: list[float] = []
    wiring: list[int] = []
    starts = []
    for graph in graphs:
        starts.append((len(weights), len(wiring)))
        names = graph.activations or (graph.activation,) * len(graph.biases)
        gains = [GRAPH_GAINS.get(name, 1.0) for name in names]
        links = sorted(graph.links, key=lambda link: link[1])
        counts = [0] * len(graph.biases)
        for _, target, _ in links:
            counts[target - inputs] += 1
        weights += map(mul, gains, graph.biases)
        weights += [count > 0 or not network.recurrent for count in counts]
        weights += [gains[target - inputs] * weight for _, target, weight in links]
        together = network.recurrent and not graph.activations and graph.activation in ON_VECTORS
        form = ACTIVATIONS.index(graph.activation) if together else RECURRENT if network.recurrent else FEED_FORWARD
        wiring += [len(counts), form, *accumulate(counts)]
        wiring += [source for source, _, _ in links]
        if not together:
            wiring += map(ACTIVATIONS.index, names)
            wiring += range(len(counts)) if network.recurrent else graph.feed_forward_order()
    nodes = max(len(graph.biases) for graph in graphs)
    flat, places = np.array(weights + [0.0] * OVERRUN, np.float32), np.array(starts, np.int64)
    networks = PackedNetworks(inputs, outputs, choice, np.zeros(0, LAYER), flat, np.array(wiring, np.int32), places)
    return Packed(networks, padded(inputs) + 2 * padded(nodes), inputs + np.arange(nodes))
