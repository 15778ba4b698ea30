"""One run, open in memory: it takes a generation at a time, and is saved as a checkpoint."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from evolution.algorithms.algorithm import State
from evolution.algorithms.diversity import Spread, mean_distances
from evolution.algorithms.moment import Fitness, Moment
from evolution.metrics import METRICS, Metrics, Snapshot
from evolution.runs import checkpoints
from evolution.runs.champions import Champion
from evolution.runs.treatment import Treatment
from sim.cases import Case, PreparedCases
from sim.errors import UserError
from sim.networks.graph import Graph
from sim.networks.shapes import Genome, Genomes
from sim.results import Scores
from sim.workers import Prefetch, Workers


@dataclass
class Totals:
    """What a run remembers, apart from its algorithm's state."""

    seed: int
    replicate: int
    generation: int = 0  # the last one finished
    episodes: int = 0
    steps: int = 0
    stage: int = 1
    best_fitness: float = -np.inf  # in the last generation
    champion: tuple[float, float] | None = None  # validation fitness and success rate; None before the first step


class Run:
    def __init__(self, treatment: Treatment, totals: Totals, state: State, workers: Workers | None = None) -> None:
        self.treatment, self.totals, self.state, self.workers = treatment, totals, state, workers
        self.algorithm, self.task, self.shape = treatment.algorithm, treatment.task, treatment.shape
        self.horizon = treatment.horizon or treatment.total_generations
        self.code = treatment.code()
        self.validation_cases = PreparedCases(self.task.validation_cases())
        self.training_episodes = treatment.episodes_per_generation
        self.staged = {stage: self.task.at_stage(stage) for stage in range(1, self.task.stages + 1)}
        self._planned: dict[int, PreparedCases] = {}  # by generation

    @classmethod
    def begin(cls, treatment: Treatment, seed: int, replicate: int, workers: Workers | None = None) -> Self:
        run = cls(treatment, Totals(seed, replicate), {}, workers)
        founders = treatment.start.founders(run.shape, run.algorithm.founders, run.now.rng("founders"))
        run.found(founders, treatment.start.drawn)
        return run

    @classmethod
    def load(cls, treatment: Treatment, checkpoint: bytes, workers: Workers | None = None) -> Self:
        packed = checkpoints.decode(checkpoint)
        with checkpoints.reporting_damage():
            run = cls(treatment, Totals(**packed.pop("ledger")), {}, workers)
            if packed.pop("form") != run.form:
                raise UserError(f'This checkpoint is not from the algorithm and network of "{treatment.name}".')
            run.state = run.algorithm.unpack(packed, run.shape)
        return run

    @classmethod
    def load_scored(cls, treatment: Treatment, checkpoint: bytes) -> Self:
        run = cls.load(treatment, checkpoint)
        if run.totals.champion is None:
            raise UserError("This run has not finished a generation of its own yet.")
        return run

    def save(self) -> bytes:
        return checkpoints.encode(self.algorithm.pack(self.state) | {"ledger": asdict(self.totals), "form": self.form})

    def found(self, founders: Genomes, as_drawn: bool = False) -> None:
        """Start the algorithm afresh from whole genomes."""
        self.state = self.algorithm.begin(self.code.genes(founders, as_drawn), self.shape, self.now)

    @property
    def form(self) -> list[str | int]:
        """What must not change while an algorithm keeps its state."""
        genes = len(self.code.free)
        return [self.algorithm.kind, self.algorithm.population, self.shape.inputs, self.shape.outputs, genes]

    @property
    def now(self) -> Moment:
        totals = self.totals
        return Moment(totals.seed, totals.replicate, totals.generation, self.horizon, self.treatment.combine)

    def genomes(self) -> Genomes:
        return self.code.weights(self.algorithm.genomes(self.state, self.now))

    def favourites(self, count: int) -> Genomes:
        return self.code.weights(self.algorithm.favourites(self.state, self.now, count))

    def step(self) -> tuple[Metrics, Champion | None]:
        totals, treatment = self.totals, self.treatment
        totals.generation += 1
        now = self.now
        stage = treatment.unlocking.stage(len(self.staged), now, totals.stage, totals.best_fitness)
        if stage != totals.stage:
            totals.stage = stage
            self.algorithm.forget_scores(self.state)
        cases = self._planned.pop(now.generation, None) or self._course(now)
        batches: list[Scores] = []
        spreads: list[Spread] = []

        def score(genomes: Genomes) -> Fitness:
            # What needs no scores is done beside the episodes, so that the other cores do not wait for it.
            prefetch: list[Prefetch] = [] if batches else [partial(self._plan_next, now, stage)]
            if self.algorithm.generational:
                prefetch.append(lambda: spreads.append(mean_distances(np.asarray(genomes))))
            batches.append(self._evaluate(self.code.weights(genomes), cases, stage, prefetch))
            return batches[-1].fitness

        own = self.algorithm.step(self.state, now, score)
        spread = spreads.pop() if spreads else mean_distances(self.algorithm.points(self.state, now))
        record = self._measure(now, batches, spread) | own
        genomes = self.genomes()
        record |= treatment.start.metrics(self.shape, genomes)
        for metric in treatment.metrics:
            snapshot = Snapshot(now.generation, self.task, genomes, cases, self.state["fitness"], self._evaluate)
            for name, value in metric.measure(snapshot).items():
                if name in record or name in METRICS:
                    raise UserError(f'The metric "{metric.kind}" gives "{name}", but that name is already taken.')
                record[name] = float(value)
        due = treatment.validation.is_due(now.generation, len(self.validation_cases), self.training_episodes)
        champion = self.validate() if due or totals.champion is None else None
        assert totals.champion
        record["validation_fitness"], record["success_rate"] = totals.champion
        return record | {"episodes": totals.episodes, "steps": totals.steps}, champion

    def validate(self) -> Champion:
        totals, favourites = self.totals, self.favourites(self.treatment.validation.candidates)
        scores = self._evaluate(favourites, self.validation_cases)
        best = int(scores.fitness.mean(axis=1).argmax())
        fitness, rate = float(scores.fitness[best].mean()), float(self.task.succeeded(scores.outcome[best]).mean())
        if leads := totals.champion is None or fitness >= totals.champion[0]:
            totals.champion = fitness, rate
        return Champion(totals.generation, _copy(favourites[best]), fitness, rate, leads)

    def _course(self, now: Moment) -> PreparedCases:
        return PreparedCases(self.treatment.cases.cases(self.task, now))

    def _plan_next(self, now: Moment, stage: int) -> None:
        generation = now.generation + 1
        self._planned[generation] = course = self._course(replace(now, generation=generation))
        self.staged[stage].lay_out(course)

    def _evaluate(
        self, genomes: Genomes, cases: Sequence[Case], stage: int | None = None, prefetch: Sequence[Prefetch] = ()
    ) -> Scores:
        task = self.staged[stage] if stage else self.task
        scores = task.evaluate(self.treatment.network, genomes, cases, self.workers, prefetch)
        self.totals.episodes += scores.steps.size
        self.totals.steps += int(scores.steps.sum())
        return scores

    def _measure(self, now: Moment, batches: list[Scores], spread: Spread) -> Metrics:
        combined = now.combine(self.state["fitness"])
        distances, variance = spread
        self.totals.best_fitness = float(combined.max())
        outcomes = np.concatenate([scores.outcome for scores in batches])
        episodes = outcomes.size
        record = {
            "generation": now.generation,
            "best_fitness": self.totals.best_fitness,
            "mean_fitness": float(combined.sum() / len(combined)),
            "diversity": float(distances.sum() / len(distances)),
            "locus_variance": variance,
            "tiebreaks": 0.0,
            "diverged": float(np.count_nonzero(outcomes == len(self.task.outcomes) - 1)),
        }
        if len(self.staged) > 1:
            record["stage"] = self.totals.stage
        for name in self.task.extras:
            record[f"mean_{name}"] = float(np.concatenate([scores.extras[name] for scores in batches]).sum()) / episodes
        return record


def _copy(genome: Genome) -> Genome:
    return genome if isinstance(genome, Graph) else genome.copy()
