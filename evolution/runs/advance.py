"""The unit of work. However a run is cut into calls, and on however many workers, its history is the same."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from math import inf
from time import monotonic
from typing import Any, NamedTuple

from evolution.metrics import Metrics
from evolution.plugins import require_plugins
from evolution.runs.champions import Champion
from evolution.runs.run import Run
from evolution.runs.treatment import Treatment
from sim.errors import UserError
from sim.workers import Workers


@dataclass(frozen=True)
class Until:
    """Stop after this generation (None: at the end of the budget), or once this time is up, whichever comes first.

    A generation past the budget extends the run, and leaves its schedules where they were.
    """

    generation: int | None = None
    seconds: float = inf


class Advanced(NamedTuple):
    checkpoint: bytes
    records: list[Metrics]  # one for each generation, in order
    champions: list[Champion]  # in order; a run's first and last generations always have one


def advance(
    treatment: Treatment,
    seed: int,
    replicate: int,
    checkpoint: bytes | None = None,
    until: Until | None = None,
    workers: Workers | None = None,
) -> Advanced:
    """Carry a run on from `checkpoint` (None: from its start). At least one generation is run, if any is left."""
    require_plugins(treatment)
    until = until or Until()
    deadline, budget = monotonic() + until.seconds, treatment.total_generations
    last = budget if until.generation is None else until.generation
    records, champions = [], []
    one_blas_thread()
    if checkpoint is None:
        run = Run.begin(treatment, seed, replicate, workers)
    else:
        run = Run.load(treatment, checkpoint, workers)
        run.totals.seed, run.totals.replicate = seed, replicate  # a branch may have its own
    while run.totals.generation < last:
        record, champion = run.step()
        records.append(record)
        if champion:
            champions.append(champion)
        if monotonic() >= deadline:
            break
    checkpoint = run.save()
    if records and run.totals.generation == last >= budget and not champion:
        # After saving, so that a run which is extended later has the records of one that never stopped.
        champions.append(run.validate())
    return Advanced(checkpoint, records, champions)


def branch(old: Treatment, new: Treatment, checkpoint: bytes) -> bytes:
    """A checkpoint from which `new` carries on the population of a run of `old`, generation count and totals included.

    Another algorithm or population size starts afresh from the old population, best first.
    """
    before = Run.load_scored(old, checkpoint)
    if new.shape != old.shape or (new.task.sensors, new.task.actuators) != (old.task.sensors, old.task.actuators):
        raise UserError("A branch must keep the network, sensors and motors, because its genomes fit only those.")
    run = Run(new, before.totals, before.state)
    if new.encoding != old.encoding or run.code.free.tolist() != before.code.free.tolist():
        raise UserError(
            "A branch cannot freeze or free genes, or change their encoding. Start a new run from this one's champion."
        )
    if not new.algorithm.continues(old.algorithm):
        ranked = before.favourites(old.algorithm.population)
        run.found([ranked[i % len(ranked)] for i in range(new.algorithm.founders)])
    elif (new.task, new.cases, new.combine) != (old.task, old.cases, old.combine):
        new.algorithm.forget_scores(run.state)
    run.totals.champion = None  # the branch chooses its own
    return run.save()


def one_blas_thread() -> AbstractContextManager[object]:
    """BLAS threads would fight the engine's, and round differently by their number.

    The limit holds at once, for the whole process. Only the caller that outlasts every run may lift it, by using the
    result in a `with`: threadpoolctl obeys one thread at a time.
    """
    return _blas().limit(limits=1)


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
