"""What every task offers. Importing this is quick: engines load only when an episode is asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from pkgutil import resolve_name
from typing import Any, ClassVar, Self

import numpy as np

from sim.cases import Case, Knob
from sim.engine import Engine
from sim.episodes import Episodes
from sim.errors import UserError
from sim.networks.faults import fault_knobs
from sim.networks.graph import MAX_NODES
from sim.networks.shapes import Choice, FeedForward, Genome, Genomes, Network
from sim.pluggable import Pluggable, require_plugins
from sim.results import Replay, Scores
from sim.settings import Part, nearest
from sim.workers import Workers

# Seeds of starts: each use has its own range, so that none meets another's, or the small seeds that people type.
VALIDATION_SEEDS, TEST_SEEDS, TRAINING_SEEDS = 2**32, 2**33, 2**34
NOT_TESTED = ("engine", "validation_starts")  # settings that play no part in what a test is


@dataclass(frozen=True)
class Outcome:
    name: str
    success: bool = False


@dataclass(frozen=True)
class Measure:
    """A number that every episode reports."""

    help: str = ""
    unit: str = ""
    usual: tuple[float, float] | None = None  # the range that most episodes fall in


class Task(Pluggable, Part):
    """A world, a body and a fitness."""

    engine: str
    unshared = ("gravity",)
    engines: ClassVar[dict[str, str]]  # "module:class" of each. The first is the quickest, and the last the reference.
    outcomes: ClassVar[tuple[Outcome, ...]]  # the last is always "diverged"
    extras: ClassVar[tuple[str, ...]] = ()  # the measures that an episode reports beside fitness, outcome and steps
    map_measures: ClassVar[tuple[str, ...]] = ()  # the usual axes of a map of behaviours
    extra_labels: ClassVar[dict[str, str]] = {}  # for those that are shares of fitness
    charts: ClassVar[dict[str, dict[str, str]]] = {}  # by title: extras that are watched together, with their keys
    robot_settings: ClassVar[tuple[str, ...]] = ()  # those that a controller takes with it into any test
    jitter_settings: ClassVar[tuple[str, ...]] = ()  # how far a seed moves the exact start, if there is one
    treatment_defaults: ClassVar[dict[str, Any]] = {}  # how it is usually evolved, as in a design
    graph_defaults: ClassVar[dict[str, Any]] = {}  # the settings of a graph network that suit it
    frame_axes: ClassVar[dict[str, tuple[Sequence[str], ...]]] = {}  # for arrays in a frame: their items' names
    named_controllers: ClassVar[dict[str, str]] = {}  # "module:function" of each
    population_reader: ClassVar[str] = ""  # "module:function" that reads another program's file of controllers
    physics_version: ClassVar[int] = 1  # raise it when old runs must not be resumed; rounding alone is no reason
    success_label: ClassVar[str] = "Success rate"
    test_note: ClassVar[str] = ""  # how the test cases relate to those of training
    fitness_unit: ClassVar[str] = ""
    time_step: ClassVar[float] = 0.02  # s

    @classmethod
    def members(cls) -> dict[str, type[Self]]:
        _register_built_in()
        return super().members()

    @classmethod
    def usual(cls) -> "Task":
        """The task of a treatment that names none."""
        return Task.model_validate(import_module("sim.tasks").USUAL)

    @classmethod
    def fitting(cls, inputs: int, outputs: int) -> Self | None:
        """This kind of task, if a network of these sizes is surely meant for it."""
        return None

    @classmethod
    def stand_in(cls) -> Any:
        return AbsentTask

    @classmethod
    def incomplete(cls) -> str:
        return "" if getattr(cls, "engines", None) else "has no engine. Extend sim.engines.python.task.PythonTask"

    def for_readers(self) -> dict[str, Any]:
        return {"sensors": len(self.sensors), "actuators": len(self.actuators)}

    @property
    def label(self) -> str:
        """Controllers can be compared only within tasks of one label."""
        return self.kind

    @property
    def notice(self) -> str:
        """What whoever runs it should be told first, if anything."""
        return ""

    @property
    def revision(self) -> str:
        """It changes with any edit that may change rounding. A run then goes on as it would on another CPU."""
        return ""

    @property
    def max_steps(self) -> int:
        return self.steps  # type: ignore[attr-defined]

    @property
    def choice(self) -> Choice:
        return "none"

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
    def extra_measures(self) -> dict[str, Measure]:
        """What the `extras` mean."""
        return {}

    @property
    def measures(self) -> dict[str, Measure]:
        """Everything that a formula can name."""
        known = self.extra_measures
        return {
            "fitness": Measure("The task's own score.", self.fitness_unit),
            "success": Measure("1 if the episode's outcome is a success, and otherwise 0.", usual=(0, 1)),
            "steps": Measure("How long the episode lasted."),
            **{name: known.get(name, Measure()) for name in self.extras},
        }

    def measured(self, scores: Scores | Replay, name: str) -> Any:
        """One of `measures`, for each episode."""
        if name == "success":
            return self.succeeded(np.asarray(scores.outcome)).astype(float)
        return scores.extras[name] if name in scores.extras else getattr(scores, name)

    @property
    def recorded_extras(self) -> tuple[str, ...]:
        """Those whose mean is recorded in every generation."""
        return self.extras

    def verdicts(self, scores: Scores) -> dict[str, np.ndarray]:
        """Columns of text that describe each episode."""
        return {"outcome": np.array([known.name for known in self.outcomes])[scores.outcome]}

    @property
    def world_knobs(self) -> tuple[Knob, ...]:
        return ()

    @property
    def knobs(self) -> dict[str, Knob]:
        """Everything that a case can set, by name."""
        return {knob.name: knob for knob in (*self.world_knobs, *fault_knobs(self.sensors))}

    def knob(self, name: str) -> Knob:
        if name not in (knobs := self.knobs):
            raise UserError(f'The {self.kind} task has no "{name}". Did you mean "{nearest(name, list(knobs))}"?')
        return knobs[name]

    def default_network(self) -> Network:
        return FeedForward()

    @property
    def stages(self) -> int:
        """How many stages of fitness are unlocked in turn. Scores from different stages are not comparable."""
        return 1

    def at_stage(self, stage: int) -> Self:
        """This task with only its first `stage` stages unlocked. A task as configured has them all."""
        return self

    @property
    def test_settings(self) -> dict[str, Any]:
        """The world, the cases and the marking. Scores can be compared only where these are equal."""
        return {name: value for name, value in self if name not in (*NOT_TESTED, *self.robot_settings)}

    def tested_as(self, other: "Task") -> Self:
        """This robot, on this engine, in the other's world and under its marking."""
        return self.replace(**other.test_settings)

    def stock(self) -> Self | None:
        """The task whose episodes are its library's own for each seed, if it has such."""
        return None

    def why_diverged(self) -> str:
        """The likely cause, beside a network that overflows, and what to do about it."""
        return ""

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

    def check(self, *cases: Case) -> None:
        """Refuse cases that this task cannot run."""
        knobs = self.knobs
        for change in (change for case in cases for change in case.changes):
            knob = knobs.get(change.knob) or self.knob(change.knob)
            if not knob.low <= change.value <= knob.high:
                limits = f"{knob.low:g} to {knob.high:g} {knob.unit}".strip()
                raise UserError(f"{knob.name} is {change.value:g}, but must be from {limits}.")
            if knob.choices and change.value % 1:
                raise UserError(f"{knob.name} is {change.value:g}, but must be a whole number.")
            if knob.start_only and change.step:
                raise UserError(f"{knob.name} shapes the start, so it cannot change at step {change.step}.")

    def succeeded(self, outcome: np.ndarray) -> np.ndarray:
        return np.array([known.success for known in self.outcomes])[outcome]

    @property
    def reference_engine(self) -> str:
        return list(self.engines)[-1]

    def quickest(self) -> Self:
        """On the engine that analysis uses."""
        first = next(iter(self.engines))
        return self if self.engine == first else self.replace(engine=first)

    def open_engine(self) -> Engine:
        """Raises UserError, saying what to install, if it is missing."""
        return _engine_of(self)

    def require_engine(self) -> None:
        self.open_engine().require()

    def compiled(self) -> bool:
        """Whether `prepare` will be quick, because the kernels are already in the cache."""
        return self.quickest().open_engine().compiled()

    def prepare(self, workers: Workers | None = None) -> None:
        """Check that the engine is installed, and load its kernels. Another process compiles them, to spare the GIL."""
        self.open_engine().prepare(workers)

    def evaluate(
        self, network: Network, genomes: Genomes, cases: Sequence[Case], workers: Workers | None = None
    ) -> Scores:
        """Score every genome on every case. No result depends on the others, or on `workers` (None: this thread)."""
        if not len(genomes) or not cases:
            raise UserError("There is nothing to evaluate: give at least one controller and one case.")
        flat = self.open_engine().score(Episodes.grid(network, genomes, cases), workers)
        return flat.map(lambda values: values.reshape(len(genomes), len(cases)))

    def replay(
        self, network: Network, genome: Genome, case: Case, workers: Workers | None = None, pictures: bool = False
    ) -> Replay:
        """Run one episode exactly as `evaluate` does, and record it."""
        self.check(case)
        return self.open_engine().replay(network, genome, case, workers, pictures)


class AbsentTask(Task):
    """Enough of a plug-in's task to read its results, and its controllers' weights."""

    engines = {"absent": ""}
    outcomes = (Outcome("diverged"),)

    @property
    def sensors(self) -> tuple[str, ...]:
        return self._numbered("sensors")

    @property
    def actuators(self) -> tuple[str, ...]:
        return self._numbered("actuators")

    def _numbered(self, name: str) -> tuple[str, ...]:
        facts = dict(self).get("plugin_facts")
        count = facts.get(name) if isinstance(facts, Mapping) else None
        return tuple(map(str, range(count if isinstance(count, int) and 0 < count <= MAX_NODES else 1)))

    def __hash__(self) -> int:
        return hash(self.kind)

    def quickest(self) -> Self:
        return self

    def tested_as(self, other: Task) -> Self:
        return self

    def open_engine(self) -> Engine:
        require_plugins(self)
        raise AssertionError

    def showcase(self) -> Case:
        return Case()


@lru_cache(maxsize=1)
def _register_built_in() -> None:
    for module in import_module("sim.tasks").BUILT_IN:
        import_module(module)


@lru_cache(maxsize=64)
def _engine_of(task: Task) -> Engine:
    engine: Engine = resolve_name(task.engines[task.engine])(task)
    engine.require()
    return engine
