"""The base of a task that is written in plain Python."""

from typing import Any, ClassVar, Literal, Self

import numpy as np

from sim.cases import Case, Knob
from sim.networks.shapes import FeedForward, Network
from sim.settings import EVOYARD, setting
from sim.task import TEST_SEEDS, TRAINING_SEEDS, VALIDATION_SEEDS, Outcome, Task

TEST_STARTS = 100
LAST_OUTCOMES = (Outcome("timed out"), Outcome("diverged"))  # the engine gives these itself


class PythonTask(Task):
    """A subclass names its `sensors` and `actuators`, and plays an episode in `run`. A case is a seed."""

    engines = {"python": "sim.engines.python.engine:PythonEngine"}
    outcomes: ClassVar[tuple[Outcome, ...]] = (Outcome("succeeded", success=True), Outcome("failed"), *LAST_OUTCOMES)
    treatment_defaults = {"generations": 100}
    graph_defaults = {"activation": "tanh"}
    sensors: ClassVar[tuple[str, ...]] = ()  # these three may also be properties
    actuators: ClassVar[tuple[str, ...]] = ()
    world_knobs: ClassVar[tuple[Knob, ...]] = ()
    worst_fitness: ClassVar[float] = -1e6  # what a diverged episode scores

    engine: Literal["python"] = setting(
        "python", source=EVOYARD, advanced=True, help="Plain Python, in a process for each core."
    )
    steps: int = setting(1000, ge=1, le=100_000, source=EVOYARD, help="An episode's limit.")
    validation_starts: int = setting(
        20, ge=1, le=10_000, source=EVOYARD, advanced=True, help="How many fixed starts champions are chosen on."
    )

    @classmethod
    def __pydantic_init_subclass__(cls, **keywords: Any) -> None:
        super().__pydantic_init_subclass__(**keywords)
        own = {outcome.name: outcome for outcome in cls.outcomes if outcome.name != "diverged"}
        cls.outcomes = (*own.values(), *(last for last in LAST_OUTCOMES if last.name not in own))

    @classmethod
    def incomplete(cls) -> str:
        task = cls()
        whole = task.sensors and task.actuators and cls.run is not PythonTask.run
        return "" if whole else "needs sensors, actuators and a run method"

    def run(self, episode: Any) -> str:
        """Play an `Episode` out, and return the name of its outcome."""
        raise NotImplementedError

    def default_network(self) -> Network:
        return FeedForward(bias=True)

    def stock(self) -> Self:
        return self

    def draw_cases(self, rng: np.random.Generator, count: int) -> list[Case]:
        return [Case(seed=seed) for seed in rng.integers(TRAINING_SEEDS, 2**53, count).tolist()]

    def validation_cases(self) -> list[Case]:
        return [Case(seed=VALIDATION_SEEDS + start) for start in range(self.validation_starts)]

    def test_cases(self) -> list[Case]:
        return [Case(seed=TEST_SEEDS + start) for start in range(TEST_STARTS)]

    def showcase(self) -> Case:
        return Case(seed=0)
