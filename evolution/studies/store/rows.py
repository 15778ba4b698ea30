"""What a study file says of its runs and champions, checked as it is read."""

import sqlite3
from enum import StrEnum
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, JsonValue, TypeAdapter

from evolution.runs.treatment import MAX_GENERATIONS
from evolution.studies.store.database import Damaged, pack, unpack
from sim.networks.graph import Graph
from sim.networks.shapes import Genome, Layered, Network
from sim.task import Task

JsonTable = TypeAdapter(dict[str, JsonValue], config=ConfigDict(defer_build=True))


class Status(StrEnum):
    WAITING = "waiting"  # it goes on whenever the study is run
    RUNNING = "running"
    PAUSED = "paused"
    CANCELLED = "cancelled"
    FAILED = "failed"
    DONE = "done"


class StoredRow(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class RunInfo(StoredRow):
    """One replicate of one treatment."""

    id: int
    treatment: str
    replicate: int = Field(ge=1)
    seed: int = Field(ge=0)
    stream: int = Field(ge=1)  # the replicate that its randomness comes from, even if a merge renumbered it
    target: int = Field(ge=1, le=MAX_GENERATIONS)  # generations
    generations: int = Field(0, ge=0, le=MAX_GENERATIONS)  # finished and saved
    seconds: float = 0.0  # on the clock, while it ran
    status: Status = Status.WAITING
    error: str = ""
    origin: str = ""  # what it was branched from

    @property
    def name(self) -> str:
        return f"{self.treatment}, replicate {self.replicate}"

    @property
    def seconds_left(self) -> float | None:
        """Of its own running, at its pace so far."""
        return self.seconds / self.generations * (self.target - self.generations) if self.generations else None

    def changed(self, **changes: Any) -> "RunInfo":
        return self.model_copy(update=changes)


class Kept(StoredRow):
    """A generation whose best on the validation cases was kept."""

    generation: int
    fitness: float
    success_rate: float
    leads: bool  # no earlier one did better; the run's champion is the last that leads


def read_runs(db: sqlite3.Connection, run: int | None = None) -> list[RunInfo]:
    query = "SELECT * FROM runs ORDER BY id" if run is None else "SELECT * FROM runs WHERE id = :run"
    rows = db.execute(query, {"run": run})
    return [RunInfo(**dict(zip(RunInfo.model_fields, row, strict=True))) for row in rows]


def write_run(db: sqlite3.Connection, run: RunInfo) -> None:
    values = list(run.model_dump(mode="json").values())
    db.execute(f"INSERT OR REPLACE INTO runs VALUES ({', '.join('?' * len(values))})", values)


def write_checkpoint(db: sqlite3.Connection, run: int, checkpoint: bytes) -> None:
    """Under the negative of a run's id stands its journal, which goes with the checkpoint that it follows."""
    db.execute("DELETE FROM checkpoints WHERE run = ?", (-abs(run),))
    statement = "INSERT INTO checkpoints VALUES (?, ?) ON CONFLICT DO UPDATE SET data = excluded.data"
    db.execute(statement, (run, pack(checkpoint)))


def encode_genome(genome: Genome) -> bytes:
    if isinstance(genome, Graph):
        return pack(genome.model_dump_json().encode(), level=1)
    return pack(genome.astype("<f4").tobytes())


def decode_genome(blob: bytes, task: Task, network: Network) -> Genome:
    inputs, outputs = len(task.sensors), len(task.actuators)
    if not isinstance(network, Layered):
        graph = Graph.model_validate_json(unpack(blob, 10_000_000))
        if graph.inputs != inputs or len(graph.biases) < outputs:
            raise Damaged
        return graph
    size = 4 * network.genes(inputs, outputs)
    if len(data := unpack(blob, size)) != size:
        raise Damaged
    return np.frombuffer(data, "<f4").astype(np.float32)
