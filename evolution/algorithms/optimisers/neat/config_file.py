"""Reads a neat-python config file as a treatment's settings."""

import configparser
from typing import Any

from evolution.algorithms.algorithm import Shape
from evolution.algorithms.optimisers.neat.algorithm import Neat
from evolution.algorithms.optimisers.neat.settings import NUMBER_OPTIONS, WORD_OPTIONS
from sim.errors import UserError
from sim.networks.shapes import GraphNetwork
from sim.parsing import parse

SETTINGS = {  # NEAT's, by section and key
    "NEAT": {"pop_size": "population"},
    "DefaultGenome": {
        "num_hidden": "hidden",
        "compatibility_weight_coefficient": "weight_coefficient",
        "node_add_prob": "add_node",
        "node_delete_prob": "delete_node",
        "conn_add_prob": "add_link",
        "conn_delete_prob": "delete_link",
        "enabled_mutate_rate": "toggle_link",
        "weight_mutate_rate": "mutation_rate",
        "weight_replace_rate": "replace_rate",
        "weight_mutate_power": "mutation_size",
        "response_mutate_rate": "response_rate",
        "response_mutate_power": "response_size",
        "activation_mutate_rate": "activation_rate",
    },
    "DefaultSpeciesSet": {"compatibility_threshold": "compatibility"},
    "DefaultStagnation": {
        "species_fitness_func": "species_fitness",
        "max_stagnation": "stagnation",
        "species_elitism": "protected_species",
    },
    "DefaultReproduction": {
        "elitism": "elites",
        "survival_threshold": "survival",
        "min_species_size": "least_species_size",
    },
}
# neat-python's own defaults, where they are not Evoyard's.
LEFT_OUT = {"species_fitness": "mean", "stagnation": 15, "protected_species": 0, "elites": 0, "least_species_size": 1}
USUAL_WORDS = ("gaussian", "normal", "default")
FIRST_LINKS = {
    **dict.fromkeys(("full_direct", "partial_direct", "unconnected"), "all"),
    **dict.fromkeys(("full", "full_nodirect", "partial", "partial_nodirect"), "through hidden"),
    **dict.fromkeys(("fs_neat", "fs_neat_nohidden"), "one input to outputs"),
    "fs_neat_hidden": "one input",
}
READ_APART = (
    *("num_inputs", "num_outputs", "feed_forward", "initial_connection", "activation_default", "activation_options"),
    *("aggregation_default", "aggregation_options", "aggregation_mutate_rate"),
    *("fitness_criterion", "fitness_threshold", "no_fitness_termination", "reset_on_extinction", "seed"),
)


def is_config(text: str) -> bool:
    return any(line.strip().startswith("[NEAT]") for line in text.splitlines())


def read_config(text: str, where: str) -> tuple[dict[str, Any], tuple[int, int]]:
    """A treatment's `algorithm`, `network` and `target_fitness`; and the network's inputs and outputs."""
    config = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))
    try:
        config.read_file(text.splitlines(), where)
        return _translated(config, where)
    except KeyError as error:
        raise UserError(f"{where} lacks {error}.") from None
    except (configparser.Error, ValueError) as error:
        raise UserError(f"{where} is not a valid neat-python config: {error}") from None


def _translated(config: configparser.ConfigParser, where: str) -> tuple[dict[str, Any], tuple[int, int]]:
    from evolution.algorithms.optimisers.neat.genomes import genome_section

    run, genome, settings = config["NEAT"], config["DefaultGenome"], dict(LEFT_OUT)
    for section, names in SETTINGS.items():
        for key, value in config[section].items():
            if key in names:
                settings[names[key]] = value
            elif not (key in READ_APART or key in WORD_OPTIONS or NUMBER_OPTIONS.fullmatch(key)):
                raise UserError(f"{where}: Evoyard has nothing for {key} in [{section}].")
    aggregations = {genome["aggregation_default"], *genome["aggregation_options"].split()} - {"random"}
    if aggregations != {"sum"}:
        raise UserError(f"{where}: aggregation_options has {min(aggregations - {'sum'})}, but nodes can only sum.")
    links, share, *_ = *genome.get("initial_connection", "unconnected").lower().split(), "", ""
    if links not in FIRST_LINKS:
        raise UserError(f'{where}: initial_connection is "{links}", but must be one of: {", ".join(FIRST_LINKS)}.')
    options, first = genome["activation_options"].split(), genome.get("activation_default", "random")
    settings |= {
        "first_links": FIRST_LINKS[links],
        "first_link_share": share or int(links != "unconnected"),
        "activations": [] if options == [first] else options,
        "most_species": run["pop_size"],  # neat-python has no limit
    }
    table = {"activation": options[0] if first == "random" else first, "recurrent": not _is_on(genome["feed_forward"])}
    network, algorithm = parse(GraphNetwork, table, where), parse(Neat, settings, where)
    sizes = int(genome["num_inputs"]), int(genome["num_outputs"])
    usual, further = genome_section(algorithm, Shape(network, *sizes)), []
    for key, value in genome.items():
        if NUMBER_OPTIONS.fullmatch(key) and float(value) != usual.get(key, 0):
            further.append(f"{key} = {float(value)}")
        elif key in WORD_OPTIONS and (word := _word(value)) not in (usual.get(key), *USUAL_WORDS):
            further.append(f'{key} = "{word}"')
    parts = {
        "algorithm": algorithm.model_dump() | {"genome_options": ", ".join(further)},
        "network": network.model_dump(),
    }
    if _is_on(run.get("no_fitness_termination", "false")):
        return parts, sizes
    if run["fitness_criterion"].lower() != "max":
        raise UserError(f"{where}: fitness_criterion must be max, as a run stops when its best reaches the target.")
    return parts | {"target_fitness": float(run["fitness_threshold"])}, sizes


def _word(value: str) -> str:
    switch = configparser.ConfigParser.BOOLEAN_STATES.get(value.lower())
    return value.lower() if switch is None else str(switch).lower()


def _is_on(value: str) -> bool:
    if (word := _word(value)) not in ("true", "false"):
        raise ValueError(f'"{value}" is neither True nor False.')
    return word == "true"
