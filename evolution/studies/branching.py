"""A branch carries runs on from their checkpoints under changed settings, as a new treatment of the same study."""

from collections.abc import Sequence

from evolution.runs.advance import branch
from evolution.runs.treatment import Treatment
from evolution.studies.copying import Packet, read_packet, write_packet
from evolution.studies.creating import next_run_id, write_treatment
from evolution.studies.design.design import MAX_RUNS
from evolution.studies.design.setting_paths import plain
from evolution.studies.environment import check_can_continue
from evolution.studies.hosts.slices import save_checkpoint
from evolution.studies.store.database import check_integrity, transaction
from evolution.studies.store.locking import sole_writer
from evolution.studies.store.rows import RunInfo, Status
from evolution.studies.study import Study
from sim.errors import UserError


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
        with transaction(study.path, write=True) as db:
            write_treatment(db, new.name, plain(new), {})
            ids = list(range(first := next_run_id(db), first + len(branches)))
            for run_id, (packet, checkpoint) in zip(ids, branches, strict=True):
                write_packet(db, packet, run_id, packet.run.replicate)
                save_checkpoint(db, run_id, checkpoint)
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
