"""Pools the runs of several studies in one."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from evolution.runs.treatment import Treatment
from evolution.studies.creating import Shard, add_run, new_file, next_run_id, write_about, write_treatment
from evolution.studies.design.design import MAX_RUNS
from evolution.studies.design.setting_paths import differences, plain
from evolution.studies.packets import Packet, read_packet, write_packet
from evolution.studies.store import columns
from evolution.studies.store.database import check_integrity, writing
from evolution.studies.store.locking import sole_writer
from evolution.studies.store.migrations import upgraded_treatment
from evolution.studies.store.rows import JsonTable, RunInfo, read_runs
from evolution.studies.study import Study
from sim.errors import UserError
from sim.named_files import files_relative_to
from sim.parsing import parse


@dataclass
class Merged:
    """How many runs went each way."""

    added: int = 0
    renumbered: int = 0  # of those added: from another seed, whose replicate number was taken
    lengthened: int = 0
    known: int = 0
    missing: int = 0  # of the shards' design, which have not begun or have not been merged. They stand as waiting.


def merge_studies(sources: Sequence[str | Path], path: str | Path) -> Merged:
    """Add the runs of `sources` to the study at `path`, or to a new one. If any run clashes, nothing changes."""
    studies, path, merged = [Study(source) for source in sources], Path(path), Merged()
    every = [*studies, Study(path)] if path.exists() else studies
    planned = {run: target for study in every for run, target in _all_shards(study).items()}
    with _open_or_create(path, studies[0]) as db:
        for study in studies:
            if not (path.exists() and path.samefile(study.path)):
                _merge(db, study, merged)
        merged.missing = _add_missing(db, planned)
    return merged


@contextmanager
def _open_or_create(path: Path, first: Study) -> Iterator[sqlite3.Connection]:
    if path.exists():
        with sole_writer(Study(path).path):
            check_integrity(path)
            with writing(path) as db:
                db.execute("DELETE FROM about WHERE key = 'shard'")  # it is no longer just one share
                yield db
    else:
        with new_file(path) as db:
            for key in ("design", "tests", "style"):
                write_about(db, key, first.about(key))
            yield db


def _merge(db: sqlite3.Connection, study: Study, merged: Merged) -> None:
    runs = study.runs()
    for name in study.treatment_names():
        if not (row := db.execute("SELECT settings FROM treatments WHERE name = ?", (name,)).fetchone()):
            write_treatment(db, name, study.settings(name), study.swept(name))
        elif different := _differences(JsonTable.validate_json(row[0]), study, name):
            raise _clash(study, f'its treatment "{name}" has other settings ({", ".join(different[:5])})')
    known = {(run.treatment, run.seed, run.stream): run for run in read_runs(db)}
    numbers = {(run.treatment, run.replicate) for run in known.values()}
    for run in runs:
        packet = read_packet(study, run)
        _check_physics(db, study, packet)
        if ours := known.get((run.treatment, run.seed, run.stream)):
            _join(db, study, ours, packet, merged)
            continue
        replicate = _free_number(numbers, run.treatment, run.replicate)
        write_packet(db, packet, next_run_id(db), replicate)
        merged.added += 1
        merged.renumbered += replicate != run.replicate


def _differences(stored: dict[str, Any], study: Study, name: str) -> list[str]:
    """An earlier release stored fewer settings, so what they mean is compared."""
    if stored == study.settings(name):
        return []
    with files_relative_to(None):
        return differences(plain(parse(Treatment, upgraded_treatment(stored))), plain(study.treatment(name)))


def _all_shards(study: Study) -> dict[tuple[str, int, int], int]:
    """If it is a shard: the target of every run of the whole, by treatment, seed and stream."""
    if parse(Shard, study.about("shard"), str(study.path)).of == 1:
        return {}
    runs, plan = study.runs(), study.plan
    branches, last = {run.treatment for run in runs if run.origin}, max((run.stream for run in runs), default=0)
    targets = {name: study.treatment(name).total_generations for name in study.treatment_names()}
    targets |= {run.treatment: run.target for run in runs if study.treatment(run.treatment).target_fitness is None}
    streams = range(1, max(plan.replicates, last) + 1)
    return {(name, plan.seed, n): target for name, target in targets.items() if name not in branches for n in streams}


def _add_missing(db: sqlite3.Connection, planned: dict[tuple[str, int, int], int]) -> int:
    """As waiting runs, which a later merge or a resume fills in. Gives how many of the plan have not begun."""
    known = {(run.treatment, run.seed, run.stream): run for run in read_runs(db)}
    numbers = {(run.treatment, run.replicate) for run in known.values()}
    for (name, seed, stream), target in planned.items():
        if (name, seed, stream) not in known:
            replicate = _free_number(numbers, name, stream)
            add_run(db, name, replicate, seed, stream, target)
    return sum(key not in known or not known[key].generations for key in planned)


def _free_number(numbers: set[tuple[str, int]], treatment: str, wanted: int) -> int:
    if len(numbers) >= MAX_RUNS:
        raise UserError(f"The merged study would have more than {MAX_RUNS:,} runs, which is the limit.")
    replicate = next(n for n in count(wanted) if (treatment, n) not in numbers)
    numbers.add((treatment, replicate))
    return replicate


def _join(db: sqlite3.Connection, study: Study, ours: RunInfo, packet: Packet, merged: Merged) -> None:
    """Two copies of one run must agree as far as both have gone. The longer is kept."""
    shared = min(ours.generations, packet.run.generations)
    theirs = study.history(packet.run)
    for name in theirs.keys() - {"generation", "seconds"}:
        one, other = columns.read(db, ours.id, name, 0, shared), theirs[name][:shared]
        if ((one != other) & ~np.isnan(one + other)).any():  # an earlier release recorded fewer metrics
            raise _clash(study, f'its run "{packet.run.name}" has the same seed but another history')
    resumable = bool(db.execute("SELECT 1 FROM checkpoints WHERE run = ?", (ours.id,)).fetchone())
    if (packet.run.generations, bool(packet.rows["checkpoints"])) > (ours.generations, resumable):
        write_packet(db, packet, ours.id, ours.replicate)
        merged.lengthened += bool(ours.generations)
        merged.added += not ours.generations
    else:
        merged.known += 1


def _check_physics(db: sqlite3.Connection, study: Study, packet: Packet) -> None:
    query = "SELECT versions FROM environments JOIN runs ON run = id WHERE treatment = ? LIMIT 1"
    for (text,) in db.execute(query, (packet.run.treatment,)).fetchall():
        ours = JsonTable.validate_json(text).get("physics")
        for recorded in study.environments(packet.run).values():
            if (theirs := recorded.get("physics")) != ours:
                raise _clash(study, f'its run "{packet.run.name}" is from the physics "{theirs}", not "{ours}"')


def _clash(study: Study, reason: str) -> UserError:
    return UserError(f"{study.path} clashes with what it would join: {reason}. Nothing was merged.")
