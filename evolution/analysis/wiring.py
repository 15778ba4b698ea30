"""Any controller's network as nodes and weighted links, and what each node held during a replay."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sim.controllers.controller import Controller
from sim.networks.activity import layout
from sim.networks.graph import Graph
from sim.networks.shapes import Layered, Weights
from sim.results import Replay

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Wiring:
    """Nodes are numbered sensors first, then hidden neurons as the dead_neuron knob counts them, then outputs."""

    sensors: tuple[str, ...]
    outputs: tuple[str, ...]
    columns: Indices  # (nodes,) how far each is from the sensors; outputs have the last to themselves
    sources: Indices  # (links,)
    targets: Indices
    weights: Weights  # (links, gates); a link with no gates has the same weight in each

    @property
    def hidden(self) -> range:
        return range(len(self.sensors), len(self.columns) - len(self.outputs))

    def name(self, node: int) -> str:
        if node in self.hidden:
            return f"neuron {node - self.hidden.start}"
        return self.sensors[node] if node < self.hidden.start else self.outputs[node - self.hidden.stop]


def hidden_layers(controller: Controller) -> list[dict[str, slice]]:
    task = controller.task
    return layout(controller.network, controller.genome, len(task.sensors), len(task.actuators))


def hidden_count(controller: Controller) -> int:
    return sum(layer["output"].stop - layer["output"].start for layer in hidden_layers(controller))


def node_values(controller: Controller, replay: Replay) -> NDArray[np.float32]:
    """(frames, nodes). What overflowed reads as 0."""
    hidden = (replay.activity[:, layer["output"]] for layer in hidden_layers(controller))
    return np.nan_to_num(np.hstack([replay.frames["sensors"], *hidden, replay.frames["outputs"]]), posinf=0, neginf=0)


def wiring(controller: Controller) -> Wiring:
    task, network, genome = controller.task, controller.network, controller.genome
    if isinstance(genome, Graph):
        return _graph_wiring(genome, task.sensors, task.actuators)
    assert isinstance(network, Layered)
    shape = len(task.sensors), len(task.actuators)
    stack = network.stack(*shape)
    gates, first, parts = max(layer.gates for layer in stack), 0, []
    for layer, block in zip(stack, network.split(genome, *shape), strict=True):
        rows = len(block) - layer.biases  # a recurrent layer's own nodes follow its inputs, as its rows do
        sources, targets = np.mgrid[first : first + rows, first + layer.inputs : first + layer.inputs + layer.units]
        weights = np.broadcast_to(block[:rows].transpose(0, 2, 1), (rows, layer.units, gates))
        parts.append((sources.ravel(), targets.ravel(), weights.reshape(-1, gates)))
        first += layer.inputs
    columns = np.repeat(np.arange(len(stack) + 1), [shape[0], *(layer.units for layer in stack)])
    return Wiring(task.sensors, task.actuators, columns, *map(np.concatenate, zip(*parts, strict=True)))


def _graph_wiring(graph: Graph, sensors: tuple[str, ...], outputs: tuple[str, ...]) -> Wiring:
    inputs, end = graph.inputs, graph.inputs + len(graph.biases)
    first_output = end - len(outputs)
    number = np.r_[:inputs, first_output:end, inputs:first_output]  # a graph has its outputs before its hidden nodes
    links = np.array(graph.links).reshape(-1, 3)
    sources, targets = number[links[:, :2].astype(int)].T
    columns = np.where(np.arange(end) < inputs, 0, -1)
    depth = 0
    while len(reached := targets[(columns[sources] == depth) & (columns[targets] < 0) & (targets < first_output)]):
        depth += 1
        columns[reached] = depth
    columns[columns < 0] = 1  # no sensor reaches these
    columns[first_output:] = columns[:first_output].max() + 1
    return Wiring(sensors, outputs, columns, sources, targets, links[:, 2:].astype(np.float32))
