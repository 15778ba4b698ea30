"""Saves a copy of a study, whole or compact."""

from contextlib import nullcontext
from pathlib import Path

from evolution.runs.treatment import Treatment
from evolution.studies.creating import new_file, write_about, write_treatment
from evolution.studies.finalists import choose_finalist
from evolution.studies.packets import Packet, read_packet, write_packet
from evolution.studies.store.database import unpack
from evolution.studies.store.rows import encode_genome
from evolution.studies.study import Study
from sim.errors import UserError
from sim.workers import Workers, in_turn


def save_copy(
    source: str | Path,
    path: str | Path,
    compact: int | None = None,
    overwrite: bool = False,
    workers: Workers | None = None,
) -> Study:
    """With `compact`, a run keeps only one champion in every `compact` generations, beside its first and its best, and
    its finalist in place of its checkpoint. `workers` choose the finalists.
    """
    study, path = Study(source), Path(path)
    if compact is not None and compact < 1:
        raise UserError(f"compact is {compact}, but must be at least 1 generation.")
    if path.exists() and path.samefile(study.path):
        raise UserError(f"{path} is the study itself. Choose another name for the copy.")
    with new_file(path, overwrite) as db, nullcontext(workers) if workers else Workers() as cores:
        runs = study.runs()
        for key in ("design", "shard", "tests", "style"):
            write_about(db, key, study.about(key))
        for name in study.treatment_names():
            write_treatment(db, name, study.settings(name), study.swept(name))
        for run, portion in in_turn(runs, cores):
            packet = read_packet(study, run)
            kept = _compacted(packet, study.treatment(run.treatment), compact, portion) if compact else packet
            write_packet(db, kept, run.id, run.replicate)
    return Study(path)


def _compacted(packet: Packet, treatment: Treatment, every: int, workers: Workers) -> Packet:
    champions = sorted(packet.rows["champions"])  # (generation, fitness, success rate, leads, genome)
    last_of_each_span = {(row[0] - 1) // every: row for row in champions}
    kept = {*champions[:1], *last_of_each_span.values(), *[row for row in champions if row[3]][-1:]}
    rows = packet.rows | {"champions": sorted(kept), "checkpoints": []}
    if champions and treatment.task.graded_cases():  # a branch that has not begun has no population of its own
        for (checkpoint,) in packet.rows["checkpoints"]:
            rows["finalists"] = [(encode_genome(choose_finalist(treatment, unpack(checkpoint), workers).genome),)]
    return Packet(packet.run, rows)
