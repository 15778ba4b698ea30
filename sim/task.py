"""What every task offers. Importing this is quick: engines load only when an episode is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from sim.cases import Case, Knob, PreparedCases
from sim.errors import UserError
from sim.networks.shapes import Genome, Genomes, Network
from sim.results import Replay, Scores
from sim.settings import Part, nearest
from sim.workers import Prefetch, Workers

if TYPE_CHECKING:
    from sim.engines.compiled.simulator import Simulator

FAST = "fast"
BUILT_IN = ("sim.tasks.quadruped.task", "sim.tasks.lander.task")  # a task registers itself when its module is imported


@dataclass(frozen=True)
class Outcome:
    name: str
    success: bool = False


class Task(Part):
    """A world, a body and a fitness."""

    engine: str
    reference_engine: ClassVar[str]
    outcomes: ClassVar[tuple[Outcome, ...]]  # the last is always "diverged"
    extras: ClassVar[tuple[str, ...]] = ()  # what an episode reports beside fitness, outcome and steps
    marking: ClassVar[tuple[str, ...]] = ()  # the settings that choose and mark episodes, and do not shape the world
    physics_version: ClassVar[int] = 1  # raise it when a seed's episodes change, so that old runs are not resumed
    success_label: ClassVar[str]  # as in "Arrival rate"
    fitness_unit: ClassVar[str] = ""
    time_step: ClassVar[float] = 0.02  # s

    @classmethod
    def members(cls) -> dict[str, type[Self]]:
        for module in BUILT_IN:
            import_module(module)
        return super().members()

    @property
    def sensors(self) -> tuple[str, ...]:
        raise NotImplementedError

    @property
    def actuators(self) -> tuple[str, ...]:
        raise NotImplementedError

    @property
    def sensor_scales(self) -> list[tuple[float, float]]:
        """Each sensor's usual value, and its usual distance from that."""
        return [(0.0, 1.0)] * len(self.sensors)

    @property
    def mirror(self) -> dict[str, tuple[str, int]] | None:
        """What a sensor or actuator becomes, and with what sign, when left and right swap. The rest are kept."""
        return None

    @property
    def world_knobs(self) -> tuple[Knob, ...]:
        """Named as the fields of the task's `Knobs` record."""
        raise NotImplementedError

    @property
    def knobs(self) -> dict[str, Knob]:
        """Everything that a case can set, by name."""
        from sim.networks.faults import fault_knobs

        return {knob.name: knob for knob in (*self.world_knobs, *fault_knobs(self.sensors))}

    def default_network(self) -> Network:
        raise NotImplementedError

    @property
    def stages(self) -> int:
        """How many stages of fitness are unlocked in turn. Scores from different stages are not comparable."""
        return 1

    def at_stage(self, stage: int) -> Self:
        """This task with only its first `stage` stages unlocked. A task as configured has them all."""
        return self

    @property
    def marks(self) -> tuple[tuple[str, object], ...]:
        """Scores can be compared only between tasks in which these are equal."""
        return tuple((field, getattr(self, field)) for field in self.marking)

    def graded_cases(self) -> list[Case]:
        """Every training case, easiest first. Empty if the task has no such list."""
        return []

    def case_groups(self) -> list[list[Case]]:
        """The graded cases of each goal, where a task has several."""
        return [self.graded_cases()]

    def draw_cases(self, rng: np.random.Generator, count: int) -> list[Case]:
        """Different training cases, drawn at random."""
        raise NotImplementedError

    def validation_cases(self) -> list[Case]:
        """The fixed cases on which champions are chosen."""
        raise NotImplementedError

    def test_cases(self) -> list[Case]:
        """The fixed cases on which champions are reported. Training and validation never meet them."""
        raise NotImplementedError

    def showcase(self) -> Case:
        """The case to show first."""
        raise NotImplementedError

    def simulator(self) -> "Simulator":
        raise NotImplementedError

    def check(self, *cases: Case) -> None:
        """Refuse cases that this task cannot run."""
        knobs = self.knobs
        for change in (change for case in cases for change in case.changes):
            if (knob := knobs.get(change.knob)) is None:
                raise UserError(
                    f'The {self.kind} task has no "{change.knob}". Did you mean "{nearest(change.knob, list(knobs))}"?'
                )
            if not knob.low <= change.value <= knob.high:
                limits = f"{knob.low:g} to {knob.high:g} {knob.unit}".strip()
                raise UserError(f"{knob.name} is {change.value:g}, but must be from {limits}.")
            if knob.choices and change.value % 1:
                raise UserError(f"{knob.name} is {change.value:g}, but must be a whole number.")
            if knob.start_only and change.step:
                raise UserError(f"{knob.name} shapes the start, so it cannot change at step {change.step}.")

    def succeeded(self, outcome: np.ndarray) -> np.ndarray:
        return np.array([known.success for known in self.outcomes])[outcome]

    def require_engine(self) -> None:
        """Say how to install the chosen engine, if it is missing."""

    def compiled(self) -> bool:
        """Whether `prepare` will be quick, because the kernels are already in the cache."""
        from sim.engines.compiled.warmup import is_compiled

        return is_compiled(self)

    def prepare(self, workers: Workers | None = None) -> None:
        """Check that the engine is installed, and load the kernels. Another process compiles them, to spare the GIL."""
        from sim.engines.compiled.warmup import prepare

        prepare(self, workers)

    def lay_out(self, course: PreparedCases) -> None:
        """Work out the course's starts now, which `evaluate` would otherwise do."""
        from sim.engines.compiled.engine import layout_of

        layout_of(self, course)

    def evaluate(
        self,
        network: Network,
        genomes: Genomes,
        cases: Sequence[Case],
        workers: Workers | None = None,
        prefetch: Sequence[Prefetch] = (),
    ) -> Scores:
        """Score every genome on every case. No result depends on the others, or on `workers` (None: this thread).

        `prefetch` are as for `Workers.share`.
        """
        from sim.engines.compiled.engine import evaluate

        return evaluate(self, network, genomes, cases, workers, prefetch)

    def replay(self, network: Network, genome: Genome, case: Case, workers: Workers | None = None) -> Replay:
        """Run one episode exactly as `evaluate` does, and record it."""
        from sim.engines.compiled.engine import replay

        return replay(self, network, genome, case, workers)
