"""How much of its past a run keeps."""

from sim.settings import EVOYARD, Settings, setting

LEAST_PEDIGREE = 256  # individuals
GENES_PER_GENERATION = 28  # a generation of the pedigree takes a quarter of the room of so many genes in each member


class History(Settings):
    """Lineages, the scores on each case, and behavioural diversity. They change nothing that evolves."""

    recorded: bool = setting(
        True,
        source=EVOYARD,
        label="Record history",
        help="Keep lineages, each case's scores and behavioural diversity.",
    )
    pedigree: int = setting(
        0,
        ge=0,
        le=1_000_000,
        source=EVOYARD,
        unit="individuals",
        help="How many of the last born are all kept, with both parents. 0 means from 2 to 20 generations of them.",
    )
    ancestors: int = setting(
        0,
        ge=0,
        le=1_000,
        source=EVOYARD,
        label="Kept ancestors",
        help="About how many dead ancestors keep their genomes, for replays. 0 means 31 for a population of 50.",
    )

    def pedigree_size(self, population: int, genes: int) -> int:
        generations = min(max(genes // GENES_PER_GENERATION, 2), 20)
        return self.pedigree or max(LEAST_PEDIGREE, population * generations)

    def ancestor_count(self, living: int) -> int:
        return self.ancestors or max(2, min(32, living // 2) + living // 8)
