"""A slice is a moment's work on one run: what a worker is sent, what it sends back, and how that is saved."""

import json
import sqlite3
from dataclasses import dataclass
from functools import lru_cache
from time import monotonic

from evolution.metrics import Metrics
from evolution.runs.advance import Advanced, Turn, Until, advance_together
from evolution.runs.champions import Champion
from evolution.runs.journal import Journal
from evolution.runs.treatment import Treatment
from evolution.studies.environment import environment, physics
from evolution.studies.store import columns
from evolution.studies.store.rows import RunInfo, encode_genome, write_checkpoint
from sim.errors import UserError
from sim.parsing import parse
from sim.pluggable import Plugin, install
from sim.workers import Workers


@dataclass(frozen=True)
class Job:
    """A slice of each of a few runs of one treatment, whose episodes are run together."""

    runs: dict[RunInfo, bytes | None]  # with their checkpoints
    settings: str  # the treatment, as JSON
    physics: str
    plugins: tuple[Plugin, ...]
    seconds: float

    @property
    def treatment(self) -> Treatment:
        return treatment_of(self.settings, self.plugins)


@dataclass(frozen=True)
class Slice:
    start: int  # the generations that came before it
    records: list[Metrics]
    champions: list[Champion]
    checkpoint: bytes
    environments: dict[int, dict[str, str]]  # by the first generation that each made

    def then(self, later: "Slice") -> "Slice":
        records, champions = self.records + later.records, self.champions + later.champions
        return Slice(self.start, records, champions, later.checkpoint, self.environments | later.environments)


@lru_cache(maxsize=256)
def treatment_of(settings: str, plugins: tuple[Plugin, ...]) -> Treatment:
    """A worker first runs the plug-ins that the user loaded for the runner."""
    for plugin in plugins:
        install(plugin)
    return parse(Treatment, json.loads(settings))


def work(job: Job, workers: Workers | None = None, journal: Journal | None = None) -> list[Slice]:
    """A `journal` is for a job of one run."""
    treatment, began = job.treatment, monotonic()
    if (found := physics(treatment.task)) != job.physics:
        raise UserError(f'A worker has the physics "{found}", not "{job.physics}". Install the same Evoyard on it.')
    turns = [Turn(r.seed, r.stream, saved, Until(r.target, job.seconds), journal) for r, saved in job.runs.items()]
    results = advance_together(treatment, turns, workers)
    seconds = (monotonic() - began) / len(turns)
    return [_slice(run, treatment, done, seconds) for run, done in zip(job.runs, results, strict=True)]


def _slice(run: RunInfo, treatment: Treatment, done: Advanced, seconds: float) -> Slice:
    checkpoint, records, champions = done
    if not records or records[0]["generation"] != run.generations + 1:
        raise UserError("This run's checkpoint does not follow from its records. The study file is damaged.")
    for count, record in enumerate(records, 1):
        del record["generation"]
        record["seconds"] = round(run.seconds + seconds * count / len(records), 3)
    return Slice(run.generations, records, champions, checkpoint, {run.generations + 1: environment(treatment)})


def save_slice(db: sqlite3.Connection, run: int, treatment: Treatment, done: Slice) -> None:
    columns.append(db, run, done.start, columns.to_columns(done.records))
    cases = len(treatment.task.validation_cases())
    if not treatment.validation.is_due(done.start, cases, treatment.episodes_per_generation):
        # A run that is extended gives up the champion that closed it, and so equals one that never stopped.
        first = "SELECT min(generation) FROM champions WHERE run = :run"
        closing = f"DELETE FROM champions WHERE run = :run AND generation = :start AND generation > ({first})"
        db.execute(closing, {"run": run, "start": done.start})
    for best in done.champions:
        row = (run, best.generation, best.fitness, best.success_rate, best.leads, encode_genome(best.genome))
        db.execute("INSERT INTO champions VALUES (?, ?, ?, ?, ?, ?)", row)
    for first_generation, versions in done.environments.items():
        last = db.execute("SELECT versions FROM environments WHERE run = ? ORDER BY first DESC", (run,)).fetchone()
        if last != (text := json.dumps(versions),):
            db.execute("INSERT INTO environments VALUES (?, ?, ?)", (run, first_generation, text))
    write_checkpoint(db, run, done.checkpoint)
