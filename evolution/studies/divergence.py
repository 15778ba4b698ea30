"""Says so when most of a run's episodes diverge, as its scores then tell of that and of little else."""

from collections.abc import Iterable

from evolution.runs.treatment import Treatment
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study
from sim.pluggable import Absent

LATELY = 10  # generations
BOUNDED = ("tanh", "sigmoid", "clamped", "sin", "gauss", "hat")  # activations that keep a loop finite


def divergence_notes(study: Study, runs: Iterable[RunInfo]) -> list[str]:
    """One for each treatment with a run in which over half diverged, in all or lately."""
    notes: dict[str, str] = {}
    for run in runs:
        if not run.generations or run.treatment in notes:
            continue
        counts, treatment = study.history(run, ["diverged"])["diverged"], study.treatment(run.treatment)
        if not counts.any() or any(isinstance(part, Absent) for _, part in treatment):
            continue
        if (share := max(counts.mean(), counts[-LATELY:].mean()) / treatment.episodes_per_generation) > 0.5:
            notes[run.treatment] = f'Most episodes of "{run.name}" diverged ({share:.0%}). {_cause(treatment)}'.strip()
    return list(notes.values())


def _cause(treatment: Treatment) -> str:
    network = treatment.network
    if network.feeds_back and (activation := getattr(network, "activation", "")) not in BOUNDED:
        return f'A loop of {activation} units overflows. Set the network\'s activation to "tanh".'
    return treatment.task.why_diverged()
