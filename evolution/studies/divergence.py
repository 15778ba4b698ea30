"""Says so when most of a run's episodes diverge, as its scores then tell of that and of little else."""

from collections.abc import Iterable

from evolution.runs.treatment import Treatment
from evolution.studies.store import columns
from evolution.studies.store.reading import read
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study
from sim.pluggable import Absent

LATELY = 10  # generations
BOUNDED = ("tanh", "sigmoid", "clamped", "sin", "gauss", "hat")  # activations that keep a loop finite


def divergence_notes(study: Study, runs: Iterable[RunInfo]) -> dict[str, str]:
    """By treatment, if it has a run in which over half diverged, in all or lately."""
    notes: dict[str, str] = {}
    begun = [run for run in runs if run.generations]
    peaks = read(study.path, lambda db: columns.peaks(db, [run.id for run in begun], "diverged"))
    for run in (run for run in begun if peaks[run.id] and run.treatment not in notes):
        treatment = study.treatment(run.treatment)
        if (
            any(isinstance(part, Absent) for _, part in treatment)
            or peaks[run.id] <= treatment.episodes_per_generation / 2
        ):
            continue
        counts = study.history(run, ["diverged"])["diverged"]
        if (share := max(counts.mean(), counts[-LATELY:].mean()) / treatment.episodes_per_generation) > 0.5:
            notes[run.treatment] = f'Most episodes of "{run.name}" diverged ({share:.0%}). {_cause(treatment)}'.strip()
    return notes


def _cause(treatment: Treatment) -> str:
    network = treatment.network
    if network.feeds_back and (activation := getattr(network, "activation", "")) not in BOUNDED:
        return f'A loop of {activation} units overflows. Set the network\'s activation to "tanh".'
    return treatment.task.why_diverged()
