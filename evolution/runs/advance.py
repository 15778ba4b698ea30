"""The unit of work. However a run is cut into calls, and on however many workers, its history is the same."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from math import inf
from time import monotonic
from typing import Any, NamedTuple

from evolution.metrics import Metrics
from evolution.runs.champions import Champion
from evolution.runs.driver import Asker, drive
from evolution.runs.journal import Journal
from evolution.runs.run import Run
from evolution.runs.treatment import Treatment
from sim.errors import UserError
from sim.pluggable import blaming_plugins, require_plugins
from sim.workers import Workers

MEANING = ("task", "objective", "conditions", "cases", "combine")  # the settings that say what a score means


@dataclass(frozen=True)
class Until:
    """Stop after this generation (None: at the end of the budget), or once this time is up, whichever comes first.

    A generation past the budget extends the run, and leaves its schedules where they were.
    """

    generation: int | None = None
    seconds: float = inf


@dataclass(frozen=True)
class Turn:
    """One run's part in a call."""

    seed: int
    replicate: int
    checkpoint: bytes | None
    until: Until
    journal: Journal | None = None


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
    """Carry a run on from `checkpoint` (None: from its start). At least one generation is run, if any is left.

    It stops early at the treatment's target fitness.
    """
    return advance_together(treatment, [Turn(seed, replicate, checkpoint, until or Until())], workers)[0]


def advance_together(treatment: Treatment, turns: Sequence[Turn], workers: Workers | None = None) -> list[Advanced]:
    """Several runs of one treatment, whose episodes fill the engine's lanes together. Each is as it would be alone."""
    require_plugins(treatment)
    one_blas_thread()
    with blaming_plugins():
        return drive([_advancing(treatment, turn, workers) for turn in turns], workers)


def _advancing(treatment: Treatment, turn: Turn, workers: Workers | None) -> Asker[Advanced]:
    deadline, budget = monotonic() + turn.until.seconds, treatment.total_generations
    last = budget if turn.until.generation is None else turn.until.generation
    records, champions, reached = [], [], False
    if turn.checkpoint is None:
        run = Run.begin(treatment, turn.seed, turn.replicate, workers)
    else:
        run = Run.load(treatment, turn.checkpoint, workers)
        run.totals.seed, run.totals.replicate = turn.seed, turn.replicate  # a branch may have its own
    run.journal = turn.journal
    while run.totals.generation < last:
        record, champion = yield from run.step()
        records.append(record)
        if champion:
            champions.append(champion)
        if (reached := treatment.has_reached_target(record)) or monotonic() >= deadline:
            break
    checkpoint = run.save()
    if records and (reached or run.totals.generation == last >= budget) and not champion:
        # After saving, so that a run which is extended later has the records of one that never stopped.
        champions.append((yield from run.validate()))
    return Advanced(checkpoint, records, champions)


def branch(old: Treatment, new: Treatment, checkpoint: bytes) -> bytes:
    """A checkpoint from which `new` carries on the population of a run of `old`, generation count and totals included.

    Another algorithm or population size starts afresh from the old population, best first.
    """
    before = Run.load_scored(old, checkpoint)
    if new.shape != old.shape or (new.task.sensors, new.task.actuators) != (old.task.sensors, old.task.actuators):
        raise UserError("A branch must keep the network, sensors and motors, because its genomes fit only those.")
    run = Run(new, before.totals)
    run.state, run.last_cases = before.state, before.last_cases
    run.memories = {
        place: memory for place, memory in before.memories.items() if _keeper(old, place) == _keeper(new, place)
    }
    if new.encoding != old.encoding or run.code.free.tolist() != before.code.free.tolist():
        raise UserError(
            "A branch cannot freeze or free genes, or change their encoding. Start a new run from this one's champion."
        )
    if run.normaliser and before.normaliser:
        run.normaliser.restore(before.normaliser.saved())
    if not new.algorithm.continues(old.algorithm):
        ranked = before.favourites(old.algorithm.population)
        run.found([ranked[i % len(ranked)] for i in range(new.algorithm.founders)])
    elif any(getattr(new, name) != getattr(old, name) for name in MEANING):
        new.algorithm.forget_scores(run.state)
    if run.recorder and before.recorder:
        if run.state is before.state and len(before.recorder.lineage.rows):
            run.recorder.lineage.restore(before.recorder.lineage.saved())
        if all(getattr(new, name) == getattr(old, name) for name in (*MEANING, "has_fixed_cases")):
            run.recorder.cases = before.recorder.cases
    run.totals.champion = None  # the branch chooses its own
    return run.save()


def _keeper(treatment: Treatment, place: str) -> object:
    """The kind of part whose memory that is. Another kind starts with none."""
    return getattr(treatment.cases if place == "cases" else getattr(treatment.algorithm, place, None), "kind", None)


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
