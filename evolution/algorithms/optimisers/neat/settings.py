"""NEAT's settings."""

import re
import tomllib
from typing import Any, Literal

from evolution.algorithms.algorithm import Algorithm
from sim.networks.graph import GraphActivation
from sim.networks.shapes import GraphNetwork
from sim.settings import ASSUMED, EVOYARD, PAPER, setting

# The keys of neat-python's [DefaultGenome] that `genome_options` may set.
NUMBER_OPTIONS = re.compile(
    r"(weight|bias|response)_(init_mean|init_stdev|replace_rate|mutate_rate|mutate_power|max_value|min_value)"
    r"|enabled_rate_to_(true|false)_add|compatibility_disjoint_coefficient"
)
WORD_OPTIONS = {
    **{f"{gene}_init_type": ("gaussian", "normal", "uniform") for gene in ("weight", "bias", "response")},
    "single_structural_mutation": ("true", "false"),
    "structural_mutation_surer": ("true", "false", "default"),
    "enabled_default": ("true", "false", "random"),
    "activation_default": ("random",),
}


def _chance(default: float, event: str) -> float:
    return setting(default, ge=0, le=1, source=ASSUMED, advanced=True, help=f"The chance that {event}.")


class NeatSettings(Algorithm):
    evolves = GraphNetwork

    population: int = setting(30, ge=2, le=1_000, source=PAPER, help="The individuals in each generation.")
    hidden: int = setting(1, ge=0, le=20, source=PAPER, unit="nodes", help="The hidden nodes of a first network.")
    least_species_size: int = setting(3, ge=1, le=1_000, source=PAPER, help="The fewest places that a species gets.")
    elites: int = setting(2, ge=0, le=1_000, source=PAPER, help="How many of each species pass on unchanged.")
    most_species: int = setting(
        0,
        ge=0,
        le=1_000,
        source=EVOYARD,
        advanced=True,
        help="Further species join the nearest. 0 means half as many as the population has room for.",
    )
    compatibility: float = setting(
        1.5, gt=0, le=1_000, source=ASSUMED, advanced=True, help="Genomes nearer than this can share a species."
    )
    survival: float = setting(
        0.2, gt=0, le=1, source=ASSUMED, advanced=True, help="The share of each species that may be parents."
    )
    stagnation: int = setting(
        20,
        ge=1,
        le=10**7,
        source=ASSUMED,
        unit="generations",
        advanced=True,
        help="A species that has not improved for so long dies, unless it is one of the protected.",
    )
    protected_species: int = setting(
        2,
        ge=0,
        le=1_000,
        source=ASSUMED,
        advanced=True,
        help="How many of the best species never die of stagnation. If all die, the population starts afresh.",
    )
    species_fitness: Literal["max", "mean", "median", "min"] = setting(
        "max", source=ASSUMED, advanced=True, help="What must improve, of its members' scores, for a species to live."
    )
    weight_coefficient: float = setting(
        0.5, ge=0, le=1_000, source=ASSUMED, advanced=True, help="How much unlike weights add to two genomes' distance."
    )
    first_links: Literal["all", "through hidden", "one input", "one input to outputs"] = setting(
        "all",
        source=ASSUMED,
        advanced=True,
        help="Which links a first network may have. through hidden leaves out those from an input to an output, if "
        "there are hidden nodes. The last two join a single input, to every node or to the outputs.",
    )
    first_link_share: float = setting(
        1.0, ge=0, le=1, source=ASSUMED, advanced=True, help="The share of all, or of through hidden, that it has."
    )
    add_node: float = _chance(0.2, "a child gains a node")
    delete_node: float = _chance(0.2, "a child loses a node")
    add_link: float = _chance(0.5, "a child gains a link")
    delete_link: float = _chance(0.5, "a child loses a link")
    toggle_link: float = _chance(0.01, "a link is enabled or disabled at random")
    mutation_rate: float = _chance(0.8, "a weight or bias is nudged")
    replace_rate: float = _chance(0.1, "a weight or bias is drawn anew")
    mutation_size: float = setting(
        0.5, gt=0, le=100, source=ASSUMED, advanced=True, help="The standard deviation of a nudge."
    )

    response_rate: float = _chance(0.0, "a node's response, which scales its sum, is nudged")
    response_size: float = setting(
        0.01, ge=0, le=100, source=EVOYARD, advanced=True, help="The standard deviation of that nudge."
    )
    activation_rate: float = _chance(0.0, "a node's activation is drawn anew")
    activations: tuple[GraphActivation, ...] = setting(
        (), max_length=18, source=EVOYARD, advanced=True, help="What it is drawn from. None means the network's own."
    )
    genome_options: str = setting(
        "",
        max_length=4_000,
        source=EVOYARD,
        advanced=True,
        help="Further keys of neat-python's [DefaultGenome], as in bias_mutate_rate = 0.7, weight_max_value = 8.",
    )

    @property
    def species_size(self) -> int:
        """The fewest places that a species gets: as in neat-python, always enough for its elites."""
        return max(self.least_species_size, self.elites)

    @property
    def species_limit(self) -> int:
        room = self.population // self.species_size
        return min(room, self.most_species or max(1, room // 2))

    def further_options(self) -> dict[str, Any]:
        try:
            options = tomllib.loads(f"options = {{{self.genome_options}}}")["options"]
        except (ValueError, RecursionError):
            raise ValueError("genome_options must be keys and values, as in bias_mutate_rate = 0.7.") from None
        for key, value in options.items():
            number = NUMBER_OPTIONS.fullmatch(key) and isinstance(value, int | float) and abs(value) <= 1e6
            if not (number or str(value).lower() in WORD_OPTIONS.get(key, ())):
                raise ValueError(f"genome_options cannot set {key} to {value}.")
        return {key: value if NUMBER_OPTIONS.fullmatch(key) else str(value).lower() for key, value in options.items()}

    def check(self, genes: int) -> None:
        if self.elites >= self.population:
            raise ValueError(f"elites is {self.elites}, but must be below the population, {self.population}.")
        if self.least_species_size > self.population:
            raise ValueError(
                f"least_species_size is {self.least_species_size}, but must be at most the population, "
                f"{self.population}."
            )
        self.further_options()
