"""A treatment is everything that decides a run, apart from its seed and replicate."""

from dataclasses import replace
from functools import cache
from math import ceil, inf
from typing import Any, Self

from pydantic import ModelWrapValidatorHandler, model_validator

from evolution.algorithms.algorithm import Algorithm, Shape
from evolution.algorithms.encoding import Code, Encoding
from evolution.algorithms.moment import Combining, Moment
from evolution.algorithms.optimisers.genetic import Genetic
from evolution.algorithms.optimisers.neat.config_file import read_config
from evolution.algorithms.schedules import MAX_CASES, RandomCases, Schedule, Seeds
from evolution.algorithms.stages import EqualShares, Unlocking
from evolution.algorithms.starts.saved import SavedStart
from evolution.algorithms.starts.start import RandomStart, Start
from evolution.files import read_text
from evolution.formulas import FormulaError
from evolution.metrics import Metric, Metrics
from evolution.objectives import OWN, Objective, objective_of
from evolution.runs.champions import Validation
from evolution.runs.keeping import History
from sim.cases import Case
from sim.conditions import MAX_CONDITIONS, Condition, under, validation_cases
from sim.controllers.neat_export import task_for
from sim.errors import UserError
from sim.named_files import named_path
from sim.networks.shapes import FeedForward, GraphNetwork, Network
from sim.parsing import parse
from sim.pluggable import Absent
from sim.settings import ASSUMED, EVOYARD, PAPER, Part, Settings, setting
from sim.task import Task

MAX_NAME = 200  # characters
MAX_FORMULA = 600  # characters
MAX_GENERATIONS = 10_000_000
MAX_POPULATION_GENES = 25_000_000  # 100 MB
MAX_GENERATION_EPISODES = 1_000_000
MAX_MAP_SCORES = 2_000_000


class Treatment(Settings):
    """One experimental condition. Whatever is left out is as in the task's paper."""

    name: str = setting("Treatment", min_length=1, max_length=MAX_NAME, source=EVOYARD, help="What results call it.")
    task: Task = setting(Task.usual(), source=PAPER, help="The robot, its world and its fitness.")
    objective: str = setting(
        OWN,
        max_length=MAX_FORMULA,
        source=PAPER,
        help="What evolution maximises: a formula over the task's measures, as in fitness - 0.05 * energy. "
        "Part several with semicolons.",
    )
    conditions: tuple[Condition, ...] = setting(
        (),
        max_length=MAX_CONDITIONS,
        source=EVOYARD,
        help="Knobs that are drawn at random for the cases that train, and for those that choose champions.",
    )
    network: Network = setting(FeedForward(), source=PAPER, help="The form of a controller.")
    algorithm: Algorithm = setting(Genetic(), source=PAPER, help="How the population changes.")
    cases: Schedule = setting(RandomCases(), source=PAPER, help="Which cases each generation meets.")
    generations: int = setting(
        5_000, ge=0, le=MAX_GENERATIONS, source=PAPER, help="The budget in generations, or 0 if it is in episodes."
    )
    episodes: int = setting(
        0, ge=0, le=10**12, source=PAPER, help="The budget in training episodes, or 0 if it is in generations."
    )
    target_fitness: float | None = setting(
        None,
        source=EVOYARD,
        help="A run stops early once a generation's best fitness reaches this, in the last stage. Empty means never.",
    )
    combine: Combining = setting(
        "mean",
        source=ASSUMED,
        label="Combine cases",
        advanced=True,
        help="How an individual's scores become one. Sorted worst first, worst-weighted weighs them 1, 1/2, 1/3 and "
        "so on, and linear weighs them n, n - 1, n - 2 and so on.",
    )
    unlocking: Unlocking = setting(
        EqualShares(), source=ASSUMED, advanced=True, help="When each stage starts to count, if fitness has stages."
    )
    horizon: int = setting(
        0,
        ge=0,
        le=MAX_GENERATIONS,
        source=EVOYARD,
        unit="generations",
        advanced=True,
        help="What stages, ramps and decays are spread over. 0 means the budget as it was before any extension.",
    )
    encoding: Encoding = setting(Encoding(), source=PAPER, advanced=True, help="How genes become weights.")
    start: Start = setting(RandomStart(), source=PAPER, advanced=True, help="Where the first genomes come from.")
    validation: Validation = setting(Validation(), source=EVOYARD, advanced=True, help="How champions are chosen.")
    history: History = setting(History(), source=EVOYARD, advanced=True, help="What is kept of a run's past.")
    metrics: tuple[Metric, ...] = setting(
        (), max_length=20, source=EVOYARD, label="Further metrics", advanced=True, help="What else to record."
    )

    @classmethod
    def _from_mapping(cls, data: dict[str, Any], handler: ModelWrapValidatorHandler[Self]) -> Self:
        if "neat_config" in data:
            data = _with_neat_config(data)
        if isinstance(listed := data.get("objective"), list | tuple) and all(isinstance(each, str) for each in listed):
            data["objective"] = "; ".join(listed)
        task = _member(Task, data.get("task")) or type(cls.model_fields["task"].default)
        defaults = dict(task.treatment_defaults)
        if str(data.get("target_fitness")).strip().lower() in ("", "none"):
            data["target_fitness"] = None
        if data.get("generations"):
            defaults["episodes"] = 0
        elif data.get("episodes", defaults.get("episodes")):
            defaults["generations"] = 0
        if "network" not in data and _member(Start, data.get("start")) is SavedStart:
            data["start"] = start = SavedStart.model_validate(data["start"])
            data |= {"network": start.network} if start.network else {}
        network = _member(Network, data.get("network"))
        algorithm = (
            _member(Algorithm, data.get("algorithm")) or _member(Algorithm, defaults.get("algorithm")) or Genetic
        )
        if network and not issubclass(network, algorithm.evolves):
            able = (kind for kind, member in Algorithm.members().items() if issubclass(network, member.evolves))
            defaults["algorithm"] = {"kind": next(able, algorithm.name_of_kind)}
        defaults["network"] = default_network(task, network or algorithm.evolves)
        for key, default in defaults.items():
            data[key] = _over(default, data[key]) if key in data else default
        return super()._from_mapping(data, handler)

    @model_validator(mode="after")
    def _parts_work_together(self) -> Self:
        if bool(self.generations) == bool(self.episodes):
            raise ValueError("give the budget in either generations or episodes, and set the other to 0.")
        if isinstance(self.task, Absent) or isinstance(self.algorithm, Absent):
            return self  # nothing more can be known, and it cannot run
        for field in ("network", "cases", "start"):
            if not suits(type(part := getattr(self, field)), self.task, self.algorithm, self.network):
                usable = usable_kinds(field, self.task, self.algorithm, self.network)
                raise ValueError(f'{field} is "{part.kind}", but with the other choices must be: {", ".join(usable)}.')
        self._check_question()
        shape, population = self.shape, self.algorithm.population
        if shape.genes * population > MAX_POPULATION_GENES:
            raise ValueError(
                f"a population of {population:,} with {shape.genes:,} genes each is over the limit of "
                f"{MAX_POPULATION_GENES:,} genes in all. Shrink the population or the network."
            )
        self.encoding.check(shape, self.task)
        code = self.code()
        self.algorithm.check(len(code.free))
        self.cases.check(self.task)
        self.unlocking.check(self.task.stages)
        self.start.check(shape, code)
        if not 1 <= (cases := self.cases.size(self.task)) <= 2 * MAX_CASES:
            raise ValueError(f"a generation has {cases:,} cases, but must have from 1 to {2 * MAX_CASES:,}.")
        if self.episodes_per_generation > MAX_GENERATION_EPISODES:
            raise ValueError(
                f"a generation has {self.episodes_per_generation:,} episodes, but may have at most "
                f"{MAX_GENERATION_EPISODES:,}. Shrink the population or the number of cases."
            )
        self._check_map(cases)
        if self.total_generations > MAX_GENERATIONS:
            raise ValueError(f"episodes is {self.episodes:,}, which is over {MAX_GENERATIONS:,} generations.")
        return self

    def _check_map(self, cases: int) -> None:
        if not (grid := self.algorithm.grid(self.task)):
            return
        if self.encoding.normalises(self.algorithm):
            raise ValueError("a map's elites would change with the sensors' scales. Standardise, and do not normalise.")
        for each, what, most in ((self.shape.genes, "genes", MAX_POPULATION_GENES), (cases, "cases", MAX_MAP_SCORES)):
            if grid.size * each > most:
                raise ValueError(
                    f"a map of {grid.size:,} cells with {each:,} {what} each is over the limit of {most:,} in all. "
                    f"Use fewer cells, or fewer {what}."
                )

    def _check_question(self) -> None:
        try:
            self.scoring()
        except FormulaError as error:
            raise ValueError(f"objective: {error}") from None
        for condition in self.conditions:
            try:
                condition.check(self.task)
            except UserError as error:
                raise ValueError(f"conditions: {error}") from None

    def scoring(self) -> Objective:
        return objective_of(self.objective, self.task)

    @property
    def has_fixed_cases(self) -> bool:
        return self.algorithm.keeps_scores or (isinstance(self.cases, Seeds) and not self.conditions)

    def training_cases(self, now: Moment) -> list[Case]:
        if self.algorithm.keeps_scores:
            now = replace(now, generation=1)
        cases = self.cases.cases(self.task, now)
        if not self.conditions:
            return cases
        return under(self.conditions, cases, self.task, now.rng("conditions", self.cases.drawn_in(now.generation)))

    def validation_cases(self) -> list[Case]:
        """The same in every run."""
        return validation_cases(self.task, self.conditions)

    @property
    def shape(self) -> Shape:
        return Shape(self.network, len(self.task.sensors), len(self.task.actuators))

    def code(self) -> Code:
        return Code(self.encoding, self.shape, self.task, self.start.frozen(self.shape))

    @property
    def episodes_per_generation(self) -> int:
        """In training. Validation adds a few percent."""
        return self.algorithm.evaluations * self.cases.size(self.task)

    @property
    def total_generations(self) -> int:
        """The budget in generations, however it was given."""
        if self.generations:
            return self.generations
        surveys = self.cases.survey_episodes(self.task, self.algorithm.population)
        return ceil(self.episodes / (self.episodes_per_generation + surveys))

    def with_generations(self, generations: int) -> Self:
        """Another budget, which schedules stretch to fit. To extend a run, advance it past its budget instead."""
        return self.replace(generations=generations, episodes=0)

    def has_reached_target(self, metrics: Metrics) -> bool:
        """`metrics` are one generation's."""
        if self.target_fitness is None:
            return False
        return metrics["best_fitness"] >= self.target_fitness and not metrics.get("stage", inf) < self.task.stages


def usual_treatment(task: str) -> Treatment:
    """What a design gets if it names nothing but the task."""
    return _usual_treatment(Task.members().get(task) or type(Task.usual()))


@cache
def _usual_treatment(task: type[Task]) -> Treatment:
    return Treatment.model_validate({"task": task.name_of_kind})


def usable_kinds(field: str, task: Task, algorithm: Algorithm, network: Network) -> list[str]:
    """The kinds that a treatment's `field` can take. Any algorithm can be chosen: the network then follows it."""
    family: Any = Treatment.model_fields[field].annotation
    return [kind for kind, member in family.members().items() if suits(member, task, algorithm, network)]


def suits(member: type[Part], task: Task, algorithm: Algorithm, network: Network) -> bool:
    if issubclass(member, Network):
        return issubclass(member, algorithm.evolves)
    if issubclass(member, Schedule):
        return member.suits(task) and not (algorithm.keeps_scores and (member.varies or member.plugin))
    return member.suits(network) if issubclass(member, Start) else True


def _with_neat_config(data: dict[str, Any]) -> dict[str, Any]:
    """A neat-python config file stands for the settings that it gives. The treatment's own come first."""
    try:
        path = named_path(str(data.pop("neat_config")))
        settings, sizes = read_config(read_text(path), str(path))
        given = parse(Task, data["task"], "task") if "task" in data else None
        task = task_for(*sizes, str(path), given, "Give it as neat_config, in a treatment that names its task.")
    except UserError as error:
        raise ValueError(str(error)) from None
    return settings | {key: _over(settings.get(key), value) for key, value in data.items()} | {"task": task}


def _member(family: type[Part], value: Any) -> Any:
    """The class that an unvalidated value names, if any."""
    if isinstance(value, family):
        return type(value)
    return family.members().get(str(value.get("kind") if isinstance(value, dict) else value).strip().lower())


def _over(default: Any, value: Any) -> Any:
    """A part that names no kind, or the default's, keeps the default's other settings."""
    table = {"kind": value} if isinstance(value, str) else value
    if not (isinstance(default, dict) and isinstance(table, dict)):
        return value
    return default | table if str(table.get("kind", default["kind"])).strip().lower() == default["kind"] else value


def default_network(task: type[Task], wanted: type[Network]) -> dict[str, Any]:
    """The task's usual network, if it is of the wanted kind or family."""
    if issubclass(wanted, GraphNetwork):
        return GraphNetwork(**task.graph_defaults).model_dump()
    usual = task.model_construct(engine=next(iter(task.engines))).default_network()
    return (usual if isinstance(usual, wanted) or not wanted.name_of_kind else wanted()).model_dump()
