"""NEAT's settings. neat-python does the evolving, and is imported only when a run needs it."""

from typing import TYPE_CHECKING

from evolution.algorithms.algorithm import Algorithm, Score, Shape, State
from evolution.algorithms.moment import Moment
from sim.networks.shapes import Genomes, GraphNetwork, Weights
from sim.settings import ASSUMED, EVOYARD, PAPER, setting

if TYPE_CHECKING:
    from evolution.algorithms.optimisers.neat_population import NeatPopulation


def _chance(default: float, event: str) -> float:
    return setting(default, ge=0, le=1, source=ASSUMED, advanced=True, help=f"The chance that {event}.")


class Neat(Algorithm, kind="neat", title="NEAT"):
    """Evolves a recurrent network's shape with its weights, in species (Stanley and Miikkulainen 2002)."""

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
        help="A species that has not improved for so long dies, unless it is one of the best two.",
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

    @property
    def species_limit(self) -> int:
        room = self.population // self.least_species_size
        return min(room, self.most_species or max(1, room // 2))

    def check(self, genes: int) -> None:
        if not self.elites < self.least_species_size <= self.population:
            raise ValueError(
                f"least_species_size is {self.least_species_size}, but must be above elites, {self.elites}, and at "
                f"most the population, {self.population}."
            )

    def continues(self, other: Algorithm) -> bool:
        """More species than there is now room for could not each be given their least size."""
        return super().continues(other) and isinstance(other, Neat) and self.species_limit >= other.species_limit

    def begin(self, founders: Genomes, shape: Shape, now: Moment) -> State:
        from evolution.algorithms.optimisers.neat_population import NeatPopulation

        return {"neat": NeatPopulation.found(self, shape, founders, now)}

    def step(self, state: State, now: Moment, score: Score) -> dict[str, float]:
        population: NeatPopulation = state["neat"]
        if "fitness" in state:
            population.reproduce(now.combine(state["fitness"]), now)
        if state.pop("forget", False):  # after reproducing, which would otherwise note an old score
            population.reset_stagnation(now)
        state["fitness"] = score(population.graphs)
        return population.metrics()

    def forget_scores(self, state: State) -> None:
        state["forget"] = True

    def genomes(self, state: State, now: Moment) -> Genomes:
        return state["neat"].graphs

    def points(self, state: State, now: Moment) -> Weights:
        return state["neat"].points()

    def pack(self, state: State) -> State:
        return {name: value for name, value in state.items() if name != "neat"} | state["neat"].pack()

    def unpack(self, packed: State, shape: Shape) -> State:
        from evolution.algorithms.optimisers.neat_population import NeatPopulation

        own = {name: packed[name] for name in ("fitness", "forget") if name in packed}
        return own | {"neat": NeatPopulation.unpack(self, shape, packed)}
