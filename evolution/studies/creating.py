"""Makes a study file from a design, and adds to its plan later. Nothing here runs a generation."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from evolution.files import staged
from evolution.runs.treatment import MAX_GENERATIONS
from evolution.studies.design.design import MAX_RUNS, Design
from evolution.studies.design.named_tests import NamedTest, check_tests
from evolution.studies.design.setting_paths import plain
from evolution.studies.environment import check_can_continue, check_same_physics, check_same_plugins
from evolution.studies.store.database import check_integrity, first_transaction, writing
from evolution.studies.store.locking import sole_writer
from evolution.studies.store.rows import RunInfo, Status, write_run
from evolution.studies.study import Study
from sim.errors import UserError
from sim.parsing import parse
from sim.settings import Settings


class Shard(Settings):
    """One of `of` equal shares of a study's runs, counted from 1."""

    index: int = Field(1, ge=1)
    of: int = Field(1, ge=1, le=MAX_RUNS)

    @model_validator(mode="after")
    def _is_one_of_them(self) -> Self:
        if self.index > self.of:
            raise ValueError(f"there is no shard {self.index} of {self.of}. Shards count from 1.")
        return self

    def holds(self, treatment: int, treatments: int, replicate: int) -> bool:
        """Treatments rotate from one replicate to the next, so that no shard gets all of a slow one."""
        return ((replicate - 1) * treatments + (treatment + replicate - 1) % treatments) % self.of == self.index - 1


@contextmanager
def new_file(path: Path, overwrite: bool = False) -> Iterator[sqlite3.Connection]:
    """An empty study, which appears at `path` only if the block succeeds."""
    with sole_writer(path):
        if path.is_dir() or (path.exists() and not overwrite):
            raise UserError(f"{path} already exists. Resume it, choose another name, or ask to overwrite it.")
        with staged(path) as scratch:
            with first_transaction(scratch, path) as db:
                yield db
            forget_journal(path)


def forget_journal(path: Path) -> None:
    """SQLite would play an earlier file's journal into the one that takes its place."""
    Path(f"{path}-journal").unlink(missing_ok=True)


def create_study(path: str | Path, design: Design, shard: Shard | None = None, overwrite: bool = False) -> Study:
    shard, variants = shard or Shard(), design.variants()
    with new_file(Path(path), overwrite) as db:
        write_about(db, "design", plain(design.described_truly()))
        write_about(db, "shard", plain(shard))
        for index, variant in enumerate(variants):
            treatment = variant.treatment
            write_treatment(db, treatment.name, plain(treatment), variant.swept)
            for replicate in range(1, design.replicates + 1):
                if shard.holds(index, len(variants), replicate):
                    add_run(db, treatment.name, replicate, design.seed, replicate, treatment.total_generations)
    return Study(path)


def extend_study(
    path: str | Path, generations: int | None = None, replicates: int | None = None, edited_plugins: bool = False
) -> None:
    """Set new totals. No run or generation is ever removed, and schedules stay as they were."""
    study = Study(path)
    if generations is not None and not 1 <= generations <= MAX_GENERATIONS:
        raise UserError(f"generations is {generations:,}, but must be from 1 to {MAX_GENERATIONS:,}.")
    if generations is None and replicates is None:
        return
    with sole_writer(study.path):
        check_integrity(study.path)
        runs = study.runs()
        if generations:
            runs = [run if _has_reached_target(study, run) else _with_target(run, generations) for run in runs]
        added = [] if replicates is None else _further_replicates(study, runs, replicates, generations)
        for run in runs:
            if generations and run.status is not Status.DONE:
                check_can_continue(study, run)
        for run in {run.treatment: run for run in runs if added and run.generations}.values():
            check_same_physics(study, run)
        if not edited_plugins:
            check_same_plugins(study, [run for run in runs if added or run.status is not Status.DONE])
        with writing(study.path) as db:
            for run in runs:
                write_run(db, run)
            for new in added:
                add_run(db, *new)


def change_tests(study: Study, added: Sequence[NamedTest] = (), removed: Sequence[str] = ()) -> None:
    """A test with the name of an existing one takes its place."""
    check_tests(added, ())
    tests = {test.name: test for test in study.tests()}
    for name in removed:
        if tests.pop(name, None) is None:
            raise UserError(f'{study.path} has no test "{name}".')
    set_tests(study, list((tests | {test.name: test for test in added}).values()))


def set_tests(study: Study, tests: Sequence[NamedTest]) -> None:
    """In place of those that it has. Nothing is scored until results are asked for."""
    check_tests(tests, map(study.test_task, study.treatment_names()))
    rewrite_about(study, "tests", {"tests": plain(tests)})


def rewrite_about(study: Study, key: str, table: Mapping[str, Any]) -> None:
    with sole_writer(study.path):
        check_integrity(study.path)
        with writing(study.path) as db:
            write_about(db, key, table)


def _has_reached_target(study: Study, run: RunInfo) -> bool:
    treatment = study.treatment(run.treatment)
    if treatment.target_fitness is None or run.status is not Status.DONE or not run.generations:
        return False
    last = study.history(run, ["best_fitness", "stage"], run.generations - 1)
    return treatment.has_reached_target({name: values[0] for name, values in last.items()})


def _with_target(run: RunInfo, generations: int) -> RunInfo:
    if generations <= run.generations:
        return run.changed(target=run.generations, status=Status.DONE, error="")
    return run.changed(target=generations, status=Status.WAITING if run.status is Status.DONE else run.status)


def _further_replicates(
    study: Study, runs: list[RunInfo], total: int, generations: int | None
) -> list[tuple[str, int, int, int, int]]:
    """Each treatment gets the missing numbers up to `total`. Branches do not, as they need a run to branch from."""
    groups: dict[str, list[RunInfo]] = {name: [] for name in study.treatment_names()}
    for run in runs:
        groups[run.treatment].append(run)
    groups = {name: group for name, group in groups.items() if not any(run.origin for run in group)}
    if not 1 <= total <= (most := MAX_RUNS // max(1, len(groups))):
        raise UserError(
            f"replicates is {total:,}, but must be from 1 to {most:,}: a study has at most {MAX_RUNS:,} runs."
        )
    seed, shard = study.plan.seed, parse(Shard, study.about("shard"), str(study.path))
    added = []
    for index, (name, group) in enumerate(groups.items()):
        targets = (run.target for run in group if not _has_reached_target(study, run))
        target = generations or max(targets, default=study.treatment(name).total_generations)
        numbers, streams = {run.replicate for run in group}, {run.stream for run in group if run.seed == seed}
        for replicate in range(1, total + 1):
            if replicate not in numbers and shard.holds(index, len(groups), replicate):
                streams.add(stream := next(n for n in count(replicate) if n not in streams))
                added.append((name, replicate, seed, stream, target))
    return added


def next_run_id(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) + 1 FROM runs").fetchone()[0])


def add_run(db: sqlite3.Connection, treatment: str, replicate: int, seed: int, stream: int, target: int) -> None:
    run = RunInfo(id=next_run_id(db), treatment=treatment, replicate=replicate, seed=seed, stream=stream, target=target)
    write_run(db, run)


def write_about(db: sqlite3.Connection, key: str, table: Mapping[str, Any]) -> None:
    db.execute("INSERT OR REPLACE INTO about VALUES (?, ?)", (key, json.dumps(table)))


def write_treatment(db: sqlite3.Connection, name: str, settings: Mapping[str, Any], swept: Mapping[str, Any]) -> None:
    db.execute("INSERT INTO treatments VALUES (?, ?, ?)", (name, json.dumps(settings), json.dumps(swept)))
