"""What a design will cost, from a moment's real work on this machine."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, log10
from time import monotonic

from evolution.advance import Until, advance
from evolution.champions import VALIDATION_SHARE, Validation
from evolution.studies.design import Design
from evolution.studies.rows import encode_genome
from evolution.treatment import Treatment
from sim.workers import Workers, core_count

TRIAL_SECONDS = 2.0  # in all, or one generation of each treatment that is tried
MAX_TRIALS = 6
BYTES_PER_VALUE = 4.5  # a metric in one generation, compressed, in the wall and lander presets
PAGE_SLACK = 1.2  # for the space left over in the file's pages
RUN_BYTES, FILE_BYTES = 2_000, 60_000


@dataclass(frozen=True)
class Estimate:
    runs: int
    episodes: int  # in training
    seconds: float  # on the clock, with `cores`
    bytes: int
    cores: int


@dataclass(frozen=True)
class Sample:
    seconds_per_episode: float  # on one core
    metrics: int
    checkpoint_bytes: int
    genome_bytes: int


def estimate(design: Design, cores: int | None = None, watch: Callable[[float], None] | None = None) -> Estimate:
    """It takes a few seconds, after any compiling. `watch` is as for `Workers`: it may raise, to cancel.

    Only early generations are tried. Episodes grow longer or shorter as controllers improve, and the time with them.
    """
    cores, treatments = cores or core_count(), [variant.treatment for variant in design.variants()]
    samples = list({_likeness(treatment): treatment for treatment in treatments}.values())
    samples = samples[:: ceil(len(samples) / MAX_TRIALS)]
    with Workers(1, watch) as workers:
        trials = {_likeness(each): _try(each, design.seed, TRIAL_SECONDS / len(samples), workers) for each in samples}
    episodes, seconds, size = 0, 0.0, 0.0
    for treatment in treatments:
        likeness = _likeness(treatment)
        trial = trials[max(trials, key=lambda tried: [a == b for a, b in zip(tried, likeness, strict=True)])]
        generations = treatment.total_generations
        episodes += generations * treatment.episodes_per_generation
        seconds += generations * treatment.episodes_per_generation * trial.seconds_per_episode
        size += generations * trial.metrics * BYTES_PER_VALUE + trial.checkpoint_bytes + RUN_BYTES
        cases = len(treatment.task.validation_cases())
        kept = _champions(treatment.validation, generations, cases, treatment.episodes_per_generation)
        size += kept * trial.genome_bytes * PAGE_SLACK
    replicates = design.replicates
    return Estimate(
        design.run_count,
        episodes * replicates,
        seconds * replicates / cores,
        FILE_BYTES + int(size * replicates),
        cores,
    )


def _likeness(treatment: Treatment) -> tuple[object, ...]:
    """Treatments that agree on these cost about the same for an episode. The first matter most."""
    task, algorithm = treatment.task, treatment.algorithm
    batch = round(2 * log10(treatment.episodes_per_generation))
    return task.kind, task.engine, treatment.network, algorithm.kind, algorithm.population, batch


def _try(treatment: Treatment, seed: int, seconds: float, workers: Workers) -> Sample:
    treatment.task.prepare(workers)
    began = monotonic()
    checkpoint, records, champions = advance(treatment, seed, 1, None, Until(seconds=seconds), workers)
    pace = (monotonic() - began) / records[-1]["episodes"]
    return Sample(
        pace * (1 + VALIDATION_SHARE), len(records[0]), len(checkpoint), len(encode_genome(champions[-1].genome))
    )


@lru_cache(maxsize=64)
def _champions(validation: Validation, generations: int, cases: int, episodes: int) -> int:
    """How many a run keeps. By default they come ever more rarely, so a very long run adds few to the count."""
    if validation.every:
        return 2 + generations // validation.every
    return 2 + sum(validation.is_due(generation, cases, episodes) for generation in range(1, min(generations, 20_000)))
