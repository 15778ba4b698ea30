"""A branch carries runs on from their checkpoints under changed settings, as a new treatment of the same study."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from evolution.runs.advance import branch
from evolution.runs.treatment import MAX_GENERATIONS, Treatment
from evolution.studies.creating import next_run_id, write_treatment
from evolution.studies.design.changing import changed
from evolution.studies.design.design import MAX_RUNS
from evolution.studies.design.naming import renamed
from evolution.studies.design.setting_paths import plain
from evolution.studies.environment import check_can_continue
from evolution.studies.packets import Packet, read_packet, write_packet
from evolution.studies.store.database import check_integrity, writing
from evolution.studies.store.locking import sole_writer
from evolution.studies.store.rows import RunInfo, Status, write_checkpoint
from evolution.studies.study import Study
from sim.errors import UserError


def choose_runs(study: Study, treatment: str | None, replicates: Iterable[int] | None) -> list[RunInfo]:
    """With no `treatment`, the study's only one; and with no `replicates`, all of them."""
    if treatment is None and len(names := study.treatment_names()) != 1:
        raise UserError(f"Choose the --treatment to branch: {', '.join(names[:20])}.")
    name, wanted = study.treatment(treatment or names[0]).name, set(replicates or ())
    runs = [run for run in study.runs() if run.treatment == name and (not wanted or run.replicate in wanted)]
    if missing := wanted - {run.replicate for run in runs}:
        raise UserError(f'"{name}" has no replicate {min(missing)}.')
    if not runs:
        raise UserError(f'{study.path} holds no run of "{name}".')
    return runs


def proposed_branch(
    study: Study,
    runs: Sequence[RunInfo],
    changes: Mapping[str, Any] | None = None,
    name: str | None = None,
    generations: int | None = None,
) -> Treatment:
    """By default it goes on to the runs' own total or, if one has got there, twice as far."""
    old, taken = study.treatment(runs[0].treatment), study.treatment_names()
    total, done = max(run.target for run in runs), max(run.generations for run in runs)
    free = next(free for n in count(1) if (free := f"{old.name[:180]} branch {n}".removesuffix(" 1")) not in taken)
    new = old.with_generations(total if total > done else min(2 * done, MAX_GENERATIONS)).replace(name=free)
    given = {key: value for key, value in (("generations", generations), ("name", name)) if value is not None}
    edited = changed(new, {**(changes or {}), **given})
    return edited if name or (true := renamed(new, edited)) in taken else edited.replace(name=true)


def branch_runs(study: Study, runs: Sequence[RunInfo], new: Treatment) -> list[int]:
    """Add a waiting branch of each run, and return their ids. The runs themselves do not change.

    A branch starts with a copy of its run's history, so `new`'s budget is a total. Its schedules stay where the run's
    were, unless `new` sets its own horizon.
    """
    with sole_writer(study.path):
        check_integrity(study.path)
        current = {run.id: run for run in study.runs()}
        runs = [current[run.id] for run in runs]
        if len({run.treatment for run in runs}) != 1:
            raise UserError("Choose runs of one treatment to branch.")
        if new.name in study.treatment_names():
            raise UserError(f'{study.path} already has a treatment "{new.name}". Give the branch another name.')
        if len(current) + len(runs) > MAX_RUNS:
            raise UserError(f"The study would have more than {MAX_RUNS:,} runs, which is the limit.")
        old = study.treatment(runs[0].treatment)
        new = new.replace(horizon=new.horizon or old.horizon or old.total_generations)
        branches = [_branch(study, run, old, new) for run in runs]
        with writing(study.path) as db:
            write_treatment(db, new.name, plain(new), {})
            ids = list(range(first := next_run_id(db), first + len(branches)))
            for run_id, (packet, checkpoint) in zip(ids, branches, strict=True):
                write_packet(db, packet, run_id, packet.run.replicate)
                write_checkpoint(db, run_id, checkpoint)
    return ids


def _branch(study: Study, run: RunInfo, old: Treatment, new: Treatment) -> tuple[Packet, bytes]:
    check_can_continue(study, run)
    if (checkpoint := study.checkpoint(run)) is None:
        raise UserError(f'"{run.name}" has not started, so there is nothing to branch from.')
    if new.total_generations <= run.generations:
        raise UserError(
            f'"{run.name}" already has {run.generations:,} generations, and a branch goes on from there. '
            "Give the branch a larger total."
        )
    origin = f"{run.name}, generation {run.generations}"
    info = run.changed(treatment=new.name, target=new.total_generations, status=Status.WAITING, error="", origin=origin)
    rows = {"metrics": read_packet(study, run).rows["metrics"]}
    return Packet(info, rows), branch(old, new, checkpoint)
