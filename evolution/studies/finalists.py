"""A finalist is the member of a run's last population that does best on every training case."""

from dataclasses import replace

from evolution.runs.latest import latest_population
from evolution.runs.treatment import Treatment
from evolution.studies.store.database import reporting_damage
from evolution.studies.store.reading import read
from evolution.studies.store.rows import RunInfo, decode_genome
from evolution.studies.study import Study
from sim.controllers.controller import Controller
from sim.workers import Workers


def choose_finalist(treatment: Treatment, checkpoint: bytes, workers: Workers) -> Controller:
    task, members = treatment.task.quickest(), latest_population(treatment, checkpoint).controllers
    task.prepare(workers)
    scores = task.evaluate(treatment.network, [member.genome for member in members], task.graded_cases(), workers)
    return members[treatment.scoring().applied(scores).fitness.mean(axis=1).argmax()]


def finalist(study: Study, run: RunInfo, workers: Workers) -> Controller:
    """Of a run that has begun, on a task with graded cases. A compact study has it stored."""
    treatment, name = study.treatment(run.treatment), f"{run.name}, finalist"
    if checkpoint := study.checkpoint(run):
        return replace(choose_finalist(treatment, checkpoint, workers), name=name)
    row = read(study.path, lambda db: db.execute("SELECT genome FROM finalists WHERE run = ?", (run.id,)).fetchone())
    with reporting_damage(study.path):
        genome = decode_genome(row[0] if row else b"", treatment.task, treatment.network)
    return Controller(name, treatment.task, treatment.network, genome)
