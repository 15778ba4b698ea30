"""A run's champion is chosen on fixed validation cases, because the best training score is partly luck."""

from dataclasses import dataclass

from sim.networks.shapes import Genome
from sim.settings import EVOYARD, Settings, setting

VALIDATION_SHARE = 0.04  # of training episodes, at most
INTERVALS = tuple(digit * 10**power for power in range(8) for digit in (1, 2, 5))  # round budgets end on one


@dataclass(frozen=True, eq=False)
class Champion:
    """A frozen copy of the generation's best on the validation cases. The run's champion is the last that `leads`."""

    generation: int
    genome: Genome
    fitness: float  # its mean on the validation cases, with every stage unlocked
    success_rate: float
    leads: bool  # no earlier one did better


class Validation(Settings):
    """How champions are chosen."""

    candidates: int = setting(
        3,
        ge=1,
        le=100,
        source=EVOYARD,
        label="Champion candidates",
        help="How many of a generation's best are scored on the validation cases.",
    )
    every: int = setting(
        0,
        ge=0,
        le=10**7,
        source=EVOYARD,
        unit="generations",
        help="How often a champion is kept. 0 keeps the cost under 4% of training, and keeps fewer as a run ages.",
    )

    def is_due(self, generation: int, cases: int, training_episodes: int) -> bool:
        """`training_episodes` is one generation's. The budget plays no part, so extending a run changes nothing."""
        affordable = self.candidates * cases / (VALIDATION_SHARE * training_episodes)
        interval = self.every or next(i for i in INTERVALS if i >= max(affordable, generation / 40))
        return generation % interval == 0
