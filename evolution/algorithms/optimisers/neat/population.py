"""A neat-python population that keeps its size, has randomness of its own, and is saved as data."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import count, islice
from threading import Lock
from types import SimpleNamespace
from typing import Any, Self, get_args

import neat
import numpy as np
from neat.reporting import ReporterSet
from neat.species import Species

from evolution.algorithms.algorithm import Shape
from evolution.algorithms.moment import Fitness, Moment
from evolution.algorithms.optimisers.neat.genomes import from_graph, genome_config, make_genome, to_graph
from evolution.algorithms.optimisers.neat.settings import NeatSettings
from sim.networks.graph import MAX_LINKS, MAX_NODES, Graph, GraphActivation
from sim.networks.shapes import Genomes, GraphNetwork, Weights

ACTIVATIONS = get_args(GraphActivation)
PACKED = (
    *("members", "nodes", "biases", "responses", "activations"),
    *("links", "weights", "species", "counters", "innovations"),
)

# Every name through which neat-python's operators reach the `random` module.
RANDOM_NAMES = {
    neat.attributes: ("choice", "gauss", "random", "uniform", "randint"),
    neat.genes: ("random",),
    neat.genome: ("choice", "random", "shuffle"),
}
_random_lock = Lock()


@contextmanager
def private_randomness(now: Moment, purpose: str) -> Iterator[None]:
    """Seeding `random` would not do: any other thread that drew from it would change the run."""
    source = random.Random(int(now.rng(purpose).integers(2**63)))
    swaps = [(module, name, getattr(source, name)) for module, names in RANDOM_NAMES.items() for name in names]
    swaps.append((neat.reproduction, "random", source))
    with _random_lock:
        originals = [(module, name, getattr(module, name)) for module, name, _ in swaps]
        try:
            for swap in swaps:
                setattr(*swap)
            yield
        finally:
            for original in originals:
                setattr(*original)


class ExactReproduction(neat.DefaultReproduction):
    def _adjust_spawn_exact(self, spawn_amounts: list[int], pop_size: int, min_species_size: int) -> list[int]:
        """The library's own gives up, and raises, if it must take more than one place from a species."""
        while surplus := sum(spawn_amounts) - pop_size:
            species = spawn_amounts.index(max(spawn_amounts) if surplus > 0 else min(spawn_amounts))
            spawn_amounts[species] -= 1 if surplus > 0 else -1
        return spawn_amounts


class NeatPopulation:
    def __init__(self, settings: NeatSettings, shape: Shape) -> None:
        self.settings, self.genes = settings, genome_config(settings, shape)
        assert isinstance(shape.network, GraphNetwork)
        self.activation = shape.network.activation
        self.config = SimpleNamespace(genome_type=neat.DefaultGenome, genome_config=self.genes)
        reporters = ReporterSet()
        stagnation = {
            "species_fitness_func": settings.species_fitness,
            "max_stagnation": settings.stagnation,
            "species_elitism": settings.protected_species,
        }
        reproduction = {
            "elitism": settings.elites,
            "survival_threshold": settings.survival,
            "min_species_size": settings.least_species_size,
        }
        self.reproduction = ExactReproduction(
            ExactReproduction.parse_config(reproduction),
            reporters,
            neat.DefaultStagnation(neat.DefaultStagnation.parse_config(stagnation), reporters),
        )
        self.genes.innovation_tracker = self.reproduction.innovation_tracker
        speciation = neat.DefaultSpeciesSet.parse_config({"compatibility_threshold": settings.compatibility})
        self.species_set = neat.DefaultSpeciesSet(speciation, reporters)
        self.members: dict[int, Any] = {}

    @classmethod
    def found(cls, settings: NeatSettings, shape: Shape, founders: Genomes, now: Moment) -> Self:
        """From graphs or, if there are none, at random."""
        self = cls(settings, shape)
        with private_randomness(now, "first genomes"):
            for founder in founders:
                assert isinstance(founder, Graph)
                key = next(self.reproduction.genome_indexer)
                self.members[key] = from_graph(key, founder, self.genes)
            self._fill()
        self._speciate(now)
        return self

    def _fill(self) -> None:
        while len(self.members) < self.settings.population:
            self.genes.node_indexer = None  # or each genome's first hidden nodes would count as different genes
            self.members |= self.reproduction.create_new(neat.DefaultGenome, self.genes, 1)
        self.genes.node_indexer = count(1 + max(max(genome.nodes) for genome in self.members.values()))

    @cached_property
    def graphs(self) -> list[Graph]:
        return [to_graph(genome, self.genes, self.activation) for genome in self.members.values()]

    def reproduce(self, scores: Fitness, now: Moment) -> dict[int, tuple[int, ...]]:
        """Gives each child's parents, the fitter first. All are keys of members."""
        fitness = dict(zip(self.members, scores.tolist(), strict=True))
        for genome, score in zip(self.members.values(), scores.tolist(), strict=True):
            genome.fitness = score
        room = all(len(g.nodes) < MAX_NODES and len(g.connections) + 3 <= MAX_LINKS for g in self.members.values())
        self.genes.node_add_prob, self.genes.conn_add_prob = (
            room * self.settings.add_node,
            room * self.settings.add_link,
        )
        with private_randomness(now, "variation"):
            self.members = self.reproduction.reproduce(self.config, self.species_set, len(scores), now.generation)
            if not self.members:  # every species has died
                self._fill()
        vars(self).pop("graphs", None)
        ancestors, self.reproduction.ancestors = self.reproduction.ancestors, {}
        for species in self.species_set.species.values():
            species.fitness_history = [max(species.fitness_history)]  # all that stagnation reads of it
        self._speciate(now)
        return {key: (*sorted(pair, key=fitness.__getitem__),)[::-1] for key, pair in ancestors.items()}

    def reset_stagnation(self, now: Moment) -> None:
        for species in self.species_set.species.values():
            species.fitness_history, species.last_improved = [], now.generation

    def _speciate(self, now: Moment) -> None:
        self.species_set.speciate(self.config, self.members, now.generation)
        by_age = self.species_set.species
        surplus = [by_age.pop(key) for key in sorted(by_age)[self.settings.species_limit :]]
        for genome in (genome for species in surplus for genome in species.members.values()):
            distances = {key: genome.distance(kept.representative, self.genes) for key, kept in by_age.items()}
            by_age[min(distances, key=distances.__getitem__)].members[genome.key] = genome

    def metrics(self) -> dict[str, float]:
        """Sizes count only what reaches an output."""
        return {
            "species": len(self.species_set.species),
            "nodes": sum(len(graph.biases) for graph in self.graphs) / len(self.graphs) - self.genes.num_outputs,
            "links": sum(len(graph.links) for graph in self.graphs) / len(self.graphs),
        }

    def points(self) -> Weights:
        """A column for each link in the population, which holds 0 where it is absent or disabled."""
        columns: dict[tuple[int, int], int] = {}
        links = [[link for link in genome.connections.values() if link.enabled] for genome in self.members.values()]
        places = [columns.setdefault(link.key, len(columns)) for row in links for link in row]
        points = np.zeros((len(links), len(columns)), np.float32)
        rows = np.repeat(np.arange(len(links)), [len(row) for row in links])
        points[rows, places] = [link.weight for row in links for link in row]
        return points

    def pack(self) -> dict[str, Any]:
        genomes = self.members.values()
        nodes = [node for genome in genomes for node in genome.nodes.values()]
        links = [link for genome in genomes for link in genome.connections.values()]
        counters = [next(getattr(*counter)) for counter in self._counters()]
        self._set_counters(counters)
        return {
            "members": [(genome.key, len(genome.nodes), len(genome.connections)) for genome in genomes],
            "nodes": np.array([node.key for node in nodes], np.int64),
            "biases": np.array([node.bias for node in nodes], float),
            "responses": np.array([node.response for node in nodes], float),
            "activations": np.array([ACTIVATIONS.index(node.activation) for node in nodes], np.int64),
            "links": np.array([(*link.key, link.innovation, link.enabled) for link in links], np.int64),
            "weights": np.array([link.weight for link in links], float),
            "species": [
                (kind.key, kind.last_improved, kind.fitness_history, kind.representative.key, list(kind.members))
                for kind in self.species_set.species.values()
            ],
            "counters": counters,
            "innovations": self.reproduction.innovation_tracker.global_counter,
        }

    @classmethod
    def unpack(cls, settings: NeatSettings, shape: Shape, packed: dict[str, Any]) -> Self:
        self = cls(settings, shape)
        if len(packed["members"]) != settings.population:
            raise ValueError("its algorithm's state has another population")
        names = [ACTIVATIONS[number] if number >= 0 else self.activation for number in packed["activations"].tolist()]
        nodes = zip(*(packed[name].tolist() for name in ("nodes", "biases", "responses")), names, strict=True)
        links = ((*link, w) for link, w in zip(packed["links"].tolist(), packed["weights"].tolist(), strict=True))
        for key, node_count, link_count in packed["members"]:
            self.members[key] = make_genome(key, islice(nodes, node_count), islice(links, link_count), self.genes)
        for key, last_improved, history, representative, members in packed["species"]:
            species = self.species_set.species[key] = Species(key, last_improved)
            species.fitness_history = history
            species.update(self.members[representative], {member: self.members[member] for member in members})
        self._set_counters(packed["counters"])
        self.reproduction.innovation_tracker.global_counter = packed["innovations"]
        return self

    def _counters(self) -> list[tuple[Any, str]]:
        return [(self.reproduction, "genome_indexer"), (self.genes, "node_indexer"), (self.species_set, "indexer")]

    def _set_counters(self, values: list[int]) -> None:
        for (owner, name), value in zip(self._counters(), values, strict=True):
            setattr(owner, name, count(value))
