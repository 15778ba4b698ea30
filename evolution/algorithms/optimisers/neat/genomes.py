"""neat-python's configuration and genomes, to and from Evoyard's settings, graphs and arrays.

neat-python numbers inputs -1, -2 and so on, outputs from 0, and hidden nodes after them.
"""

from collections.abc import Iterable
from typing import Any

from neat import DefaultGenome
from neat.genes import DefaultConnectionGene, DefaultNodeGene
from neat.graphs import required_for_output

from evolution.algorithms.algorithm import Shape
from evolution.algorithms.optimisers.neat.settings import NeatSettings
from sim.errors import UserError
from sim.networks.graph import Graph
from sim.networks.shapes import GraphNetwork

WEIGHT_LIMIT = 30

FIRST_LINKS = {
    "all": "direct",
    "through hidden": "nodirect",
    "one input": "fs_neat_hidden",
    "one input to outputs": "fs_neat_nohidden",
}

Node = tuple[int, float, float, str]  # key, bias, response, activation
Link = tuple[int, int, int, bool, float]  # from, to, innovation, enabled, weight


def genome_config(settings: NeatSettings, shape: Shape) -> Any:
    try:
        return DefaultGenome.parse_config(genome_section(settings, shape))
    except RuntimeError as error:
        raise UserError(f"neat-python refuses genome_options: {error}") from None


def genome_section(settings: NeatSettings, shape: Shape) -> dict[str, Any]:
    """As in a config file's [DefaultGenome]."""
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
    response = {"init_mean": 1, "init_stdev": 0, "mutate_rate": settings.response_rate, "replace_rate": 0}
    activation, share, links = shape.network.activation, settings.first_link_share, FIRST_LINKS[settings.first_links]
    if not links.startswith("fs_neat"):
        links = f"full_{links}" if share == 1 else f"partial_{links} {share}" if share else "unconnected"
    attributes: dict[str, dict[str, Any]] = {
        "weight": evolving,
        "bias": evolving,
        "response": evolving | response | {"mutate_power": settings.response_size},
        "enabled": {"default": "true", "mutate_rate": settings.toggle_link},
        "activation": {
            "default": activation,
            "options": " ".join(settings.activations or [activation]),
            "mutate_rate": settings.activation_rate,
        },
        "aggregation": {"default": "sum", "options": "sum", "mutate_rate": 0},
    }
    return {
        "num_inputs": shape.inputs,
        "num_outputs": shape.outputs,
        "num_hidden": settings.hidden,
        "feed_forward": str(not shape.network.recurrent).lower(),
        "single_structural_mutation": "false",
        "initial_connection": links,
        "compatibility_disjoint_coefficient": 1.0,
        "compatibility_weight_coefficient": settings.weight_coefficient,
        "node_add_prob": settings.add_node,
        "node_delete_prob": settings.delete_node,
        "conn_add_prob": settings.add_link,
        "conn_delete_prob": settings.delete_link,
        **{f"{name}_{key}": value for name, values in attributes.items() for key, value in values.items()},
        **settings.further_options(),
    }


def make_genome(key: int, nodes: Iterable[Node], links: Iterable[Link], config: Any) -> Any:
    genome = DefaultGenome(key)
    for name, bias, response, activation in nodes:
        node = genome.nodes[name] = DefaultNodeGene(name)
        node.bias, node.response, node.time_constant = bias, response, 1.0
        node.activation, node.aggregation = activation, config.aggregation_default
    for source, target, innovation, enabled, weight in links:
        link = genome.connections[source, target] = DefaultConnectionGene((source, target), innovation)
        link.enabled, link.weight = bool(enabled), weight
    return genome


def to_graph(genome: Any, config: Any, activation: Any) -> Graph:
    """Only what can reach an output, so that an idle node costs nothing and cannot overflow."""
    enabled = {key: link.weight for key, link in genome.connections.items() if link.enabled}
    needed = required_for_output(config.input_keys, config.output_keys, enabled)
    nodes = sorted(needed)
    index = {key: i for i, key in enumerate(config.input_keys + nodes)}
    genes = genome.nodes
    own = [genes[key].activation for key in nodes]
    return Graph(
        inputs=config.num_inputs,
        activation=activation,
        activations=() if own.count(activation) == len(own) else tuple(own),
        biases=tuple([genes[key].bias for key in nodes]),
        links=tuple(
            [(index[a], index[b], weight * genes[b].response) for (a, b), weight in enabled.items() if b in needed]
        ),
    )


def from_graph(key: int, graph: Graph, config: Any) -> Any:
    keys = config.input_keys + list(range(len(graph.biases)))
    weights: dict[tuple[int, int], float] = {}
    for source, target, weight in graph.links:  # a graph may join two nodes twice, but a genome may not
        weights[keys[source], keys[target]] = weights.get((keys[source], keys[target]), 0) + weight
    number = config.innovation_tracker.get_innovation_number
    links = [(a, b, number(a, b), True, weight) for (a, b), weight in weights.items()]
    names = graph.activations or [graph.activation] * len(graph.biases)
    return make_genome(key, [(i, bias, 1.0, names[i]) for i, bias in enumerate(graph.biases)], links, config)
