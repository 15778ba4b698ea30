"""The dialogs that extend a study and branch its runs, and the lists of a run's controllers."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from app.kit.dialogs import Question
from app.kit.forms.draft import TreatmentDraft
from app.kit.forms.form import TreatmentForm
from app.kit.numbers import NumberBox
from app.kit.picking import Shelf
from app.kit.widgets import configured, counted, label, row
from evolution.runs.latest import Population, latest_population
from evolution.runs.treatment import MAX_GENERATIONS
from evolution.studies.branching import branch_runs, proposed_branch
from evolution.studies.creating import extend_study
from evolution.studies.design.design import MAX_RUNS
from evolution.studies.store.rows import Kept, RunInfo
from evolution.studies.study import Study
from sim.errors import UserError
from sim.pluggable import Absent


def ask_to_extend(parent: QWidget, study: Study, runs: Sequence[RunInfo]) -> bool:
    """A total that is left as it stands changes nothing, even where runs differ in it."""
    longest, most = max(run.target for run in runs), max(run.replicate for run in runs)
    generations, replicates = _total("Generations", longest, MAX_GENERATIONS), _total("Replicates", most, MAX_RUNS)

    def extend() -> None:
        totals = [box.whole_value if box.whole_value > box.minimum() else None for box in (generations, replicates)]
        if not any(totals):
            raise UserError("Raise the generations, the replicates, or both.")
        extend_study(study.path, totals[0], totals[1], edited_plugins=True)  # starting asks about those

    advice = label("Set the new totals. Runs go on from where they ended, and their schedules do not move.", wrap=True)
    rows = (row((label(box.accessibleName()), 1), (box, 1)) for box in (generations, replicates))
    return Question(parent, "Extend the study", "Extend and start", extend, advice, *rows).ask()


def _total(name: str, now: int, limit: int) -> NumberBox:
    return configured(NumberBox(now, max(now, limit)), accessibleName=name)


def ask_to_branch(parent: QWidget, study: Study, runs: Sequence[RunInfo]) -> bool:
    old = study.treatment(runs[0].treatment)
    draft = TreatmentDraft(proposed_branch(study, runs), sweepable=False)
    form = TreatmentForm(omit=("network", "start"))
    form.show_draft(draft)

    def branch() -> None:
        for error in draft.errors.values():
            raise UserError(error)
        branch_runs(study, runs, draft.settings)

    source = runs[0].name if len(runs) == 1 else f"{counted(len(runs), 'run')} of {old.name}"
    advice = label(f"A copy of {source} goes on with these settings. The budget is a total.", wrap=True)
    question = Question(parent, "Branch", "Branch and start", branch, advice, (form, 1))
    question.resize(parent.size() * 0.9)
    return question.ask()


def shelves(study: Study, run: RunInfo) -> dict[str, Shelf]:
    """Every controller that a run still has. Reading them is slow, so do it in the background."""
    task = study.task(run.treatment)

    def champion(kept: Kept) -> str:
        scores = f"fitness {kept.fitness:.4g}, {task.success_label.lower()} {kept.success_rate:.0%}"
        return f"Generation {kept.generation:,}: {scores}" + (" (best so far)" if kept.leads else "")

    def members(population: Population) -> Shelf:
        ranked = (-population.combined).argsort(kind="stable")
        get = population.controllers.__getitem__
        return {f"Member {i + 1}: fitness {population.combined[i]:.4g}": partial(get, i) for i in ranked}

    found: dict[str, Shelf] = {
        "Champions": {champion(kept): partial(study.champion, run, kept.generation) for kept in study.kept(run)[::-1]}
    }
    readable = not isinstance(study.treatment(run.treatment).algorithm, Absent)
    if found["Champions"] and readable and (checkpoint := study.checkpoint(run)):
        found["Latest population"] = members(latest_population(study.treatment(run.treatment), checkpoint))
    return found
