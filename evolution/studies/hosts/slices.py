"""A slice is a moment's work on one run: what a worker is sent, what it sends back, and how that is saved."""

import json
import sqlite3
from dataclasses import dataclass
from functools import lru_cache
from threading import Lock
from time import monotonic

from evolution.metrics import Metrics
from evolution.plugins import load_plugin, loaded_plugins
from evolution.runs.advance import Until, advance
from evolution.runs.champions import Champion
from evolution.runs.treatment import Treatment
from evolution.studies.environment import environment, physics
from evolution.studies.store import columns
from evolution.studies.store.database import pack
from evolution.studies.store.rows import RunInfo, encode_genome
from sim.errors import UserError
from sim.parsing import parse
from sim.workers import Workers

_loading = Lock()


@dataclass(frozen=True)
class Job:
    run: RunInfo
    settings: str  # the treatment, as JSON
    physics: str
    plugins: list[str]
    checkpoint: bytes | None
    seconds: float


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
def treatment_of(settings: str) -> Treatment:
    return parse(Treatment, json.loads(settings))


def load_plugins(sources: list[str]) -> None:
    """In a worker, those that the user loaded for the runner."""
    with _loading:
        for source in sources:
            if source not in loaded_plugins():
                load_plugin(source)


def work(job: Job, workers: Workers | None = None) -> Slice:
    load_plugins(job.plugins)
    run, treatment, began = job.run, treatment_of(job.settings), monotonic()
    if (found := physics(treatment.task)) != job.physics:
        raise UserError(f'A worker has the physics "{found}", not "{job.physics}". Install the same Evoyard on it.')
    until = Until(run.target, job.seconds)
    checkpoint, records, champions = advance(treatment, run.seed, run.stream, job.checkpoint, until, workers)
    if not records or records[0]["generation"] != run.generations + 1:
        raise UserError("This run's checkpoint does not follow from its records. The study file is damaged.")
    pace = (monotonic() - began) / len(records)
    for count, record in enumerate(records, 1):
        del record["generation"]
        record["seconds"] = round(run.seconds + pace * count, 3)
    return Slice(run.generations, records, champions, checkpoint, {run.generations + 1: environment(treatment.task)})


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
    save_checkpoint(db, run, done.checkpoint)


def save_checkpoint(db: sqlite3.Connection, run: int, checkpoint: bytes) -> None:
    statement = "INSERT INTO checkpoints VALUES (?, ?) ON CONFLICT DO UPDATE SET data = excluded.data"
    db.execute(statement, (run, pack(checkpoint)))
