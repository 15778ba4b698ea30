"""One run, open in memory: it takes a generation at a time, and is saved as a checkpoint."""

from collections.abc import Generator, Sequence
from copy import copy
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from evolution.algorithms.diversity import Spread, mean_distances
from evolution.algorithms.moment import Moment, Scored
from evolution.algorithms.optimisers.maps.archive import ArchiveState
from evolution.algorithms.schedules import Survey
from evolution.algorithms.state import State
from evolution.metrics import RESERVED, Metrics, Snapshot, mean_measures
from evolution.runs import checkpoints
from evolution.runs.champions import Champion
from evolution.runs.driver import Asker, Request, drive
from evolution.runs.floors import floor_below, probes
from evolution.runs.history.lineage import copied
from evolution.runs.history.recorder import Recorder
from evolution.runs.journal import Journal
from evolution.runs.normaliser import Normaliser
from evolution.runs.plugin_checks import checked_metrics, settle_memories, settle_state
from evolution.runs.treatment import Treatment
from sim.cases import Case, PreparedCases
from sim.errors import UserError
from sim.networks.shapes import Genomes
from sim.pluggable import Absent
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
    def __init__(self, treatment: Treatment, totals: Totals, workers: Workers | None = None) -> None:
        self.treatment, self.totals, self.workers = treatment, totals, workers
        self.state = State()
        self.memories: dict[str, dict[str, Any]] = {}  # what plug-ins keep, by their place in the treatment
        self.last_cases: list[Case] | None = None  # kept only if the schedule adapts, as it cannot be asked again
        self.journal: Journal | None = None
        self.algorithm, self.task, self.shape = treatment.algorithm, treatment.task, treatment.shape
        self.horizon = treatment.horizon or treatment.total_generations
        self.code = treatment.code()
        self.normaliser = Normaliser(self.code, self.task) if treatment.encoding.normalises(self.algorithm) else None
        self.grid = self.algorithm.grid(self.task)
        self.recorder = Recorder(treatment, self.shape.genes) if treatment.history.recorded else None
        self.validation_cases = PreparedCases(treatment.validation_cases())
        self.objective = treatment.scoring()
        self.training_episodes = treatment.episodes_per_generation
        self.staged = {stage: self.task.at_stage(stage) for stage in range(1, self.task.stages + 1)}
        self._planned: dict[int, PreparedCases] = {}  # by generation
        self._fixed: PreparedCases | None = None  # if every generation meets the same

    @classmethod
    def begin(cls, treatment: Treatment, seed: int, replicate: int, workers: Workers | None = None) -> Self:
        run = cls(treatment, Totals(seed, replicate), workers)
        founders = treatment.start.founders(run.shape, run.algorithm.founders, run.now.rng("founders"))
        run.found(founders, treatment.start.drawn)
        return run

    @classmethod
    def load(cls, treatment: Treatment, checkpoint: bytes, workers: Workers | None = None) -> Self:
        packed, algorithm = checkpoints.decode(checkpoint), treatment.algorithm
        if isinstance(algorithm, Absent):
            raise UserError(algorithm.explanation)
        with checkpoints.reporting_damage():
            run = cls(treatment, Totals(**packed.pop("ledger")), workers)
            if packed.pop("form") != run.form:
                raise UserError(f'This checkpoint is not from the algorithm and network of "{treatment.name}".')
            for key in [key for key in packed if key.startswith("memory/")]:
                _, place, name = key.split("/", 2)
                run.memories.setdefault(place, {})[name] = packed.pop(key)
            if cases := packed.pop("last cases", None):
                run.last_cases = [Case.model_validate(case) for case in cases]
            for keeper in run.keepers:
                keeper.restore(packed)
            version, kind = packed.pop("state version", 1), algorithm.state_type
            try:
                packed = packed if version == kind.version else kind.upgraded(packed, version)
                run.state = algorithm.unpack(packed, run.shape, len(run.code.free))
            except (ValueError, KeyError) as error:
                reason = f"its algorithm's state lacks {error}" if isinstance(error, KeyError) else error
                raise UserError(
                    f'"{treatment.name}" cannot go on from its checkpoint, because {reason}. Its recorded results are '
                    "unaffected."
                ) from None
        return run

    @classmethod
    def load_scored(cls, treatment: Treatment, checkpoint: bytes) -> Self:
        run = cls.load(treatment, checkpoint)
        if run.totals.champion is None:
            raise UserError("This run has not finished a generation of its own yet.")
        return run

    def save(self) -> bytes:
        own: dict[str, Any] = {"ledger": asdict(self.totals), "form": self.form, "state version": self.state.version}
        for place, memory in self.memories.items():
            own |= {f"memory/{place}/{name}": value for name, value in memory.items()}
        if self.last_cases:
            own["last cases"] = [case.model_dump() for case in self.last_cases]
        for keeper in self.keepers:
            own |= keeper.saved()
        return checkpoints.encode(self.algorithm.pack(self.state) | own)

    def found(self, founders: Genomes, as_drawn: bool = False) -> None:
        """Start the algorithm afresh from whole genomes."""
        self.state = self.algorithm.begin(self.code.genes(founders, as_drawn), self.shape, self.now)
        if self.normaliser and not (as_drawn or self.normaliser.has_seen):
            self.normaliser.founders = np.array(founders, np.float32)

    @property
    def keepers(self) -> list[Normaliser | Recorder]:
        """Whatever else has a part in the checkpoint."""
        return [keeper for keeper in (self.normaliser, self.recorder) if keeper]

    @property
    def form(self) -> list[str | int]:
        """What must not change while an algorithm keeps its state."""
        genes = len(self.code.free)
        return [self.algorithm.kind, self.algorithm.population, self.shape.inputs, self.shape.outputs, genes]

    @property
    def now(self) -> Moment:
        totals = self.totals
        place = totals.seed, totals.replicate, totals.generation
        return Moment(*place, self.horizon, self.treatment.combine, self.memories, grid=self.grid)

    def genomes(self) -> Genomes:
        return self._genomes_at(self.now)

    def _genomes_at(self, now: Moment) -> Genomes:
        return self.code.weights(self.algorithm.genomes(self.state, now))

    def favourites(self, count: int) -> Genomes:
        return self.code.weights(self.algorithm.favourites(self.state, self.now, count))

    def step(self) -> Asker[tuple[Metrics, Champion | None]]:
        totals, treatment, before, code = self.totals, self.treatment, self.now, self.code
        if self.normaliser:
            code = copy(code)  # with the scales of the last generation
            yield from self._normalise(self.normaliser)
        totals.generation += 1
        now = self.now
        stage = treatment.unlocking.stage(len(self.staged), now, totals.stage, totals.best_fitness)
        if stage != totals.stage:
            totals.stage = stage
            self.algorithm.forget_scores(self.state)
        if self.journal:
            self.journal.begin_generation(self.training_episodes)
        if isinstance(self.state, ArchiveState) and self.state.floor is None:
            self.state.floor = floor_below((yield from self._ask(*probes(treatment), stage)), self.task)
        cases = self._fixed or self._planned.pop(now.generation, None) or self._choose_cases(now, before)
        own, batches, spread = yield from self._evolve(now, cases, stage)
        record = self._measure(now, batches, spread or mean_distances(self.algorithm.points(self.state, now))) | own
        record |= self._further_metrics(now, cases, record)
        if self.recorder:
            record |= self.recorder.note(now.generation, self.state, cases, batches[0], code) | record
        if survey := treatment.cases.survey(self.task, now):
            yield from self._survey(survey, now, stage)
        settle_memories(self.memories)
        due = treatment.validation.is_due(now.generation, len(self.validation_cases), self.training_episodes)
        champion = (yield from self.validate()) if due or totals.champion is None else None
        assert totals.champion
        record["validation_fitness"], record["success_rate"] = totals.champion
        return record | {"episodes": totals.episodes, "steps": totals.steps}, champion

    def _normalise(self, normaliser: Normaliser) -> Asker[None]:
        """Founders that were already evolved are watched first, so that the scales do not change what they do."""
        if (founders := normaliser.founders) is not None:
            normaliser.note((yield from self._ask(founders[:1], self.validation_cases, sensing=True)))
        normaliser.apply()
        if founders is not None:
            self.found(founders)
            normaliser.founders = None

    def _evolve(
        self, now: Moment, cases: PreparedCases, stage: int
    ) -> Asker[tuple[Metrics, list[Scores], Spread | None]]:
        """The algorithm's generation: its own metrics, every batch of scores, and its spread if that was measured."""
        batches: list[Scores] = []
        spreads: list[Spread] = []
        asking = self.algorithm.step(self.state, now)
        if self.algorithm.plugin and not isinstance(asking, Generator):
            raise UserError(f'The step of the algorithm "{self.algorithm.kind}" must ask for scores with yield.')
        try:
            genomes = next(asking)
            while True:
                # What needs no scores is done beside the episodes, so that the other cores do not wait for it.
                prefetch: list[Prefetch] = []
                if not (batches or self.treatment.cases.adapts or self.treatment.has_fixed_cases):
                    prefetch.append(partial(self._plan_next, now, stage))
                if self.algorithm.generational:
                    prefetch.append(partial(_note_spread, genomes, spreads))
                weights, sensing = self.code.weights(genomes), self.normaliser is not None
                batches.append((yield from self._ask(weights, cases, stage, prefetch, sensing)))
                if self.normaliser:
                    self.normaliser.note(batches[-1])
                genomes = asking.send(batches[-1])
        except StopIteration as ended:
            own = ended.value or {}
        if self.algorithm.plugin:
            own = checked_metrics(own, (), f'The algorithm "{self.algorithm.kind}"')
            settle_state(self.algorithm, self.state, len(cases))
        return own, batches, spreads.pop() if spreads else None

    def _further_metrics(self, now: Moment, cases: PreparedCases, record: Metrics) -> Metrics:
        def evaluate(genomes: Genomes, cases: Sequence[Case]) -> Scores:
            return drive([self._ask(genomes, cases)], self.workers)[0]

        if not (self.treatment.metrics or self.treatment.start.has_metrics):
            return {}
        genomes = self.genomes()
        further = self.treatment.start.metrics(self.shape, genomes)
        for metric in self.treatment.metrics:
            memory = now.memory_of(f"metric {metric.kind.replace('/', ' ')}")
            snapshot = Snapshot(now.generation, self.task, genomes, cases, self.state.fitness, evaluate, memory)
            taken = {*record, *further, *RESERVED}
            further |= checked_metrics(metric.measure(snapshot), taken, f'The metric "{metric.kind}"')
        return further

    def _survey(self, survey: Survey, now: Moment, stage: int) -> Asker[None]:
        genomes = self.genomes()
        members = [genomes[i] for i in now.rng("survey").permutation(len(genomes))[: survey.members]]
        scores = yield from self._ask(members, survey.cases, stage)
        now.memory[Survey.SOLVED] = self.task.succeeded(scores.outcome)

    def validate(self) -> Asker[Champion]:
        totals, favourites = self.totals, self.favourites(self.treatment.validation.candidates)
        scores = yield from self._ask(favourites, self.validation_cases)
        best = int(scores.fitness.mean(axis=1).argmax())
        fitness, rate = float(scores.fitness[best].mean()), float(self.task.succeeded(scores.outcome[best]).mean())
        if leads := totals.champion is None or fitness >= totals.champion[0]:
            totals.champion = fitness, rate
            if self.recorder and self.state.descent:
                self.recorder.crown(self.algorithm.ranked(self.state, self.now)[best])
        return Champion(totals.generation, copied(favourites[best]), fitness, rate, leads)

    def _choose_cases(self, now: Moment, before: Moment) -> PreparedCases:
        if not self.treatment.cases.adapts:
            self.last_cases, cases = None, PreparedCases(self.treatment.training_cases(now))
            self._fixed = cases if self.treatment.has_fixed_cases else None
            return cases
        if self.state.fitness is not None and (last := self.last_cases):
            now = replace(now, look_back=lambda: Scored(self._genomes_at(before), last, self.state.fitness))
        self.last_cases = self.treatment.training_cases(now)
        return PreparedCases(self.last_cases)

    def _plan_next(self, now: Moment, stage: int) -> None:
        then = replace(now, generation=now.generation + 1)
        self._planned[then.generation] = cases = PreparedCases(self.treatment.training_cases(then))
        self.staged[stage].open_engine().lay_out(cases)

    def _ask(
        self,
        genomes: Genomes,
        cases: Sequence[Case],
        stage: int | None = None,
        prefetch: Sequence[Prefetch] = (),
        sensing: bool = False,
    ) -> Asker[Scores]:
        if not len(genomes) or not cases:
            raise UserError("There is nothing to evaluate: give at least one controller and one case.")
        task = self.staged[stage] if stage else self.task
        request = Request(task, self.treatment.network, genomes, cases, prefetch, sensing)
        if self.journal:
            self.journal.note(request)
        scores = yield request
        self.totals.episodes += scores.steps.size
        self.totals.steps += int(scores.steps.sum())
        return self.objective.applied(scores)

    def _measure(self, now: Moment, batches: list[Scores], spread: Spread) -> Metrics:
        combined = now.combine(self.state.fitness)
        distances, variance = spread
        self.totals.best_fitness = float(combined.max())
        outcomes = np.concatenate([scores.outcome for scores in batches])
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
        return record | mean_measures(self.objective, batches)


def _note_spread(genomes: Genomes, spreads: list[Spread]) -> None:
    spreads.append(mean_distances(np.asarray(genomes)))
