"""neat-python's configuration and genomes, to and from Evoyard's settings, graphs and arrays.

neat-python numbers inputs -1, -2 and so on, outputs from 0, and hidden nodes after them.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from neat import DefaultGenome
from neat.genes import DefaultConnectionGene, DefaultNodeGene
from neat.graphs import required_for_output

from evolution.algorithms.algorithm import Shape
from sim.networks.graph import Graph
from sim.networks.shapes import GraphNetwork

if TYPE_CHECKING:
    from evolution.algorithms.optimisers.neat import Neat

WEIGHT_LIMIT = 30

Node = tuple[int, float]  # key, bias
Link = tuple[int, int, int, bool, float]  # from, to, innovation, enabled, weight


def genome_config(settings: "Neat", shape: Shape) -> Any:
    assert isinstance(shape.network, GraphNetwork)
    evolving = {
        "init_mean": 0,
        "init_stdev": 1,
        "mutate_rate": settings.mutation_rate,
        "mutate_power": settings.mutation_size,
        "replace_rate": settings.replace_rate,
        "min_value": -WEIGHT_LIMIT,
        "max_value": WEIGHT_LIMIT,
    }
    always_one = dict.fromkeys(evolving, 0) | {"init_mean": 1, "min_value": 1, "max_value": 1}
    attributes: dict[str, dict[str, Any]] = {
        "weight": evolving,
        "bias": evolving,
        "response": always_one,
        "enabled": {"default": "true", "mutate_rate": settings.toggle_link},
        "activation": {"default": shape.network.activation, "options": shape.network.activation, "mutate_rate": 0},
        "aggregation": {"default": "sum", "options": "sum", "mutate_rate": 0},
    }
    return DefaultGenome.parse_config(
        {
            "num_inputs": shape.inputs,
            "num_outputs": shape.outputs,
            "num_hidden": settings.hidden,
            "feed_forward": "false",
            "single_structural_mutation": "false",
            "initial_connection": "full_direct",
            "compatibility_disjoint_coefficient": 1.0,
            "compatibility_weight_coefficient": 0.5,
            "node_add_prob": settings.add_node,
            "node_delete_prob": settings.delete_node,
            "conn_add_prob": settings.add_link,
            "conn_delete_prob": settings.delete_link,
            **{f"{name}_{key}": value for name, values in attributes.items() for key, value in values.items()},
        }
    )


def make_genome(key: int, nodes: Iterable[Node], links: Iterable[Link], config: Any) -> Any:
    genome = DefaultGenome(key)
    for name, bias in nodes:
        node = genome.nodes[name] = DefaultNodeGene(name)
        node.bias, node.response, node.time_constant = bias, 1.0, 1.0
        node.activation, node.aggregation = config.activation_default, config.aggregation_default
    for source, target, innovation, enabled, weight in links:
        link = genome.connections[source, target] = DefaultConnectionGene((source, target), innovation)
        link.enabled, link.weight = bool(enabled), weight
    return genome


def to_graph(genome: Any, config: Any) -> Graph:
    """Only what can reach an output, so that an idle node costs nothing and cannot overflow."""
    enabled = {key: link.weight for key, link in genome.connections.items() if link.enabled}
    needed = required_for_output(config.input_keys, config.output_keys, enabled)
    nodes = sorted(needed)
    index = {key: i for i, key in enumerate(config.input_keys + nodes)}
    return Graph(
        inputs=config.num_inputs,
        activation=config.activation_default,
        biases=tuple([genome.nodes[key].bias for key in nodes]),
        links=tuple([(index[a], index[b], weight) for (a, b), weight in enabled.items() if b in needed]),
    )


def from_graph(key: int, graph: Graph, config: Any) -> Any:
    keys = config.input_keys + list(range(len(graph.biases)))
    weights: dict[tuple[int, int], float] = {}
    for source, target, weight in graph.links:  # a graph may join two nodes twice, but a genome may not
        weights[keys[source], keys[target]] = weights.get((keys[source], keys[target]), 0) + weight
    number = config.innovation_tracker.get_innovation_number
    links = [(a, b, number(a, b), True, weight) for (a, b), weight in weights.items()]
    return make_genome(key, enumerate(graph.biases), links, config)
