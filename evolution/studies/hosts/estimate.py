"""What a design will cost, from a moment's real work on this machine."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, log10
from time import monotonic

from evolution.runs.advance import Advanced, Until, advance
from evolution.runs.champions import VALIDATION_SHARE, Validation
from evolution.runs.treatment import Treatment
from evolution.studies.design.design import Design
from evolution.studies.hosts.progress import in_words
from evolution.studies.store.rows import encode_genome
from sim.workers import Workers, core_count

TRIAL_SECONDS = 2.0  # in all, or one generation of each treatment that is tried
MAX_TRIALS = 6
BYTES_PER_VALUE = 4.5  # a metric in one generation, compressed, in the presets
PAGE_SLACK = 1.2  # for the space left over in the file's pages
RUN_BYTES, FILE_BYTES = 2_000, 60_000


@dataclass(frozen=True)
class Estimate:
    runs: int
    episodes: int  # in training
    seconds: float  # on the clock with `cores`, at the pace of the first generations
    longest_seconds: float  # if every episode came to last to its limit, and shared no stretch with another
    bytes: int
    cores: int

    @property
    def duration(self) -> str:
        """As in "about 12 min" or "2 min to 15 min"."""
        if self.longest_seconds < 1.3 * self.seconds:
            return f"about {in_words(self.seconds)}"
        return f"{in_words(self.seconds)} to {in_words(self.longest_seconds)}"


@dataclass(frozen=True)
class Timing:
    seconds_per_episode: float  # on one core
    longest_per_episode: float
    metrics: int
    checkpoint_bytes: int
    genome_bytes: int


def estimate(design: Design, cores: int | None = None, watch: Callable[[float], None] | None = None) -> Estimate:
    """It takes a few seconds, after any compiling. `watch` is as for `Workers`: it may raise, to cancel."""
    cores, treatments = cores or core_count(), [variant.treatment for variant in design.variants()]
    chosen = list({_likeness(treatment): treatment for treatment in treatments}.values())
    chosen = chosen[:: ceil(len(chosen) / MAX_TRIALS)]
    with Workers(1, watch) as workers:
        measured = {_likeness(each): _try(each, design.seed, TRIAL_SECONDS / len(chosen), workers) for each in chosen}
    episodes, seconds, longest, size = 0, 0.0, 0.0, 0.0
    for treatment in treatments:
        likeness = _likeness(treatment)
        sample = measured[max(measured, key=lambda tried: [a == b for a, b in zip(tried, likeness, strict=True)])]
        generations = treatment.total_generations
        episodes += (count := generations * treatment.episodes_per_generation * design.replicates)
        seconds += count * sample.seconds_per_episode / cores
        longest += count * sample.longest_per_episode / cores
        size += generations * sample.metrics * BYTES_PER_VALUE + sample.checkpoint_bytes + RUN_BYTES
        if grid := treatment.algorithm.grid(treatment.task):  # the trial's is still nearly empty
            size += 4 * treatment.shape.genes * min(grid.size, generations * treatment.algorithm.population)
        cases = len(treatment.task.validation_cases())
        kept = _champions(treatment.validation, generations, cases, treatment.episodes_per_generation)
        size += kept * sample.genome_bytes * PAGE_SLACK
    return Estimate(design.run_count, episodes, seconds, longest, FILE_BYTES + int(size * design.replicates), cores)


def _likeness(treatment: Treatment) -> tuple[object, ...]:
    """Treatments that agree on these cost about the same for an episode. The first matter most."""
    task, algorithm = treatment.task, treatment.algorithm
    batch = round(2 * log10(treatment.episodes_per_generation))
    return task.label, task.engine, treatment.network, algorithm.kind, algorithm.population, batch


def _try(treatment: Treatment, seed: int, seconds: float, workers: Workers) -> Timing:
    treatment.task.prepare(workers)
    pace, (checkpoint, records, champions) = _time(treatment, seed, seconds / 2, workers)
    # Early controllers may share whole episodes between cases, which later ones will not. Jittered ones never do.
    apart, _ = _time(treatment.replace(cases=treatment.cases.replace(jitter=True)), seed, seconds / 2, workers)
    length = records[-1]["steps"] / records[-1]["episodes"] / treatment.task.max_steps
    genome = encode_genome(champions[-1].genome)
    return Timing(pace, max(pace, apart) / length, len(records[0]), len(checkpoint), len(genome))


def _time(treatment: Treatment, seed: int, seconds: float, workers: Workers) -> tuple[float, Advanced]:
    """The seconds that a training episode costs, with its share of validation."""
    began = monotonic()
    done = advance(treatment, seed, 1, None, Until(seconds=seconds), workers)
    return (monotonic() - began) / done.records[-1]["episodes"] * (1 + VALIDATION_SHARE), done


@lru_cache(maxsize=64)
def _champions(validation: Validation, generations: int, cases: int, episodes: int) -> int:
    """How many a run keeps. By default they come ever more rarely, so a very long run adds few to the count."""
    if validation.every:
        return 2 + generations // validation.every
    return 2 + sum(validation.is_due(generation, cases, episodes) for generation in range(1, min(generations, 20_000)))
