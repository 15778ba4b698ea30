"""Opens a run of a study at its latest checkpoint, to look inside it."""

from evolution.runs.run import Run
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study
from sim.errors import UserError
from sim.pluggable import Absent


def can_open(study: Study, run: RunInfo) -> bool:
    """A branch has no population of its own until it has kept a champion."""
    treatment = study.treatment(run.treatment)
    absent = isinstance(treatment.task, Absent) or isinstance(treatment.algorithm, Absent)
    return not absent and study.has_checkpoint(run) and bool(study.kept(run))


def open_run(study: Study, run: RunInfo) -> Run:
    if isinstance(task := study.task(run.treatment), Absent):
        raise UserError(task.explanation)
    if (checkpoint := study.checkpoint(run)) is None:
        raise UserError("This run has no population. It has not started, or the study is a compact copy.")
    return Run.load_scored(study.treatment(run.treatment), checkpoint)
