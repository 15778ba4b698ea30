"""The JSON that neat-python's `export_network_json` writes, as a controller."""

from collections import Counter
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from sim.controllers.controller import Controller
from sim.errors import UserError
from sim.networks.graph import MAX_LINKS, MAX_NODES, Graph
from sim.networks.shapes import GraphNetwork
from sim.parsing import parse
from sim.task import Task


class _Exported(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)


class _Function(_Exported):
    name: str
    custom: bool = False


class _Node(_Exported):
    id: int
    activation: _Function
    aggregation: _Function
    bias: float
    response: float


class _Link(_Exported):
    source: int = Field(alias="from")
    to: int
    weight: float
    enabled: bool = True


class _Topology(_Exported):
    input_keys: list[int] = Field(max_length=MAX_NODES)
    output_keys: list[int] = Field(max_length=MAX_NODES)


class _Export(_Exported):
    network_type: Literal["feedforward", "recurrent"]
    topology: _Topology
    nodes: list[_Node] = Field(max_length=2 * MAX_NODES)
    connections: list[_Link] = Field(max_length=MAX_LINKS)


def is_neat_export(content: Any) -> bool:
    return isinstance(content, dict) and {"network_type", "topology"} <= content.keys()


def task_for(inputs: int, outputs: int, where: str, task: Task | None, advice: str) -> Task:
    """neat-python's files name no task. With none given, it is the built-in one that has these sizes."""
    fits = (kind.fitting(inputs, outputs) for kind in Task.members().values())
    if (task := task or next(filter(None, fits), None)) is None:
        raise UserError(f"{where} has {inputs} inputs and {outputs} outputs, which fit no built-in task. {advice}")
    if (sizes := (len(task.sensors), len(task.actuators))) != (inputs, outputs):
        raise UserError(
            f"{where} has {inputs} inputs and {outputs} outputs, but the task has {sizes[0]} and {sizes[1]}."
        )
    return task


def read_neat_export(content: Any, where: str, task: Task | None) -> Controller:
    export = parse(_Export, content, where)
    inputs, outputs = export.topology.input_keys, export.topology.output_keys
    task = task_for(len(inputs), len(outputs), where, task, "Name its task, as `evoyard convert --task` does.")
    nodes = {node.id: node for node in export.nodes if node.id not in inputs}
    links = [link for link in export.connections if link.enabled and link.to in nodes]
    keys = list(dict.fromkeys([*inputs, *outputs, *nodes, *(link.source for link in links)]))
    index, counts = {key: place for place, key in enumerate(keys)}, Counter(link.to for link in links)
    for node in nodes.values():
        if node.activation.custom or node.aggregation.custom or node.aggregation.name not in ("sum", "mean"):
            raise UserError(
                f"{where}: node {node.id} has {node.activation.name} of a {node.aggregation.name}, but Evoyard runs "
                "only neat-python's own activations, of a sum or a mean."
            )
    scale = {key: n.response / (counts[key] or 1) ** (n.aggregation.name == "mean") for key, n in nodes.items()}
    # A node that the export leaves out is never updated, and so stays 0.
    names = [nodes[key].activation.name if key in nodes else "identity" for key in keys[len(inputs) :]]
    table = {
        "inputs": len(inputs),
        "activation": names[0],
        "activations": names if len(set(names)) > 1 else [],
        "biases": [nodes[key].bias if key in nodes else 0 for key in keys[len(inputs) :]],
        "links": [(index[link.source], index[link.to], link.weight * scale[link.to]) for link in links],
    }
    graph = parse(Graph, table, where)
    network = GraphNetwork(activation=graph.activation, recurrent=export.network_type == "recurrent")
    return Controller(Path(where).stem, task, network, graph)
