"""A selection event told in words, one stage at a time: the pool, each case that was looked at, and the result."""

from dataclasses import dataclass
from pathlib import Path

from evolution.algorithms.lexicase import FuzzyLexicase, Thinning
from evolution.algorithms.optimisers.genetic import Genetic
from evolution.runs.latest import Population, SelectionEvent, SelectionStep, latest_population, selection_events
from evolution.studies.study import Study
from sim.errors import UserError


@dataclass(frozen=True)
class Generation:
    """A run's latest population, and the events that chose parents from it."""

    run: str
    selection: Thinning
    population: Population
    events: list[SelectionEvent]
    unit: str = ""  # of the scores

    def case_name(self, index: int) -> str:
        """By its knob, if that is all there is to it, and otherwise by number."""
        population = self.population
        case, objectives = population.cases[index], population.objectives
        number, which = divmod(index, len(objectives) or 1)
        name = f"Case {number + 1}"
        if case.seed is None and len(case.changes) == 1:
            knob = population.controllers[0].task.knobs[case.changes[0].knob]
            name = f"{knob.label.split()[0]} {case.changes[0].value:g} {knob.unit}".strip()
        return f"{name}: {objectives[which]}" if objectives else name


def read_generation(path: Path, run_id: int) -> Generation:
    study = Study(path)
    run = next((run for run in study.runs() if run.id == run_id), None)
    if run is None or (checkpoint := study.checkpoint(run)) is None:
        raise UserError("This run has no population to select from. It has not started, or the study is compact.")
    treatment = study.treatment(run.treatment)
    events = selection_events(treatment, checkpoint)
    assert isinstance(treatment.algorithm, Genetic)
    assert isinstance(treatment.algorithm.selection, Thinning)
    unit = treatment.task.fitness_unit if treatment.scoring().is_own else ""
    return Generation(run.name, treatment.algorithm.selection, latest_population(treatment, checkpoint), events, unit)


def last_stage(event: SelectionEvent) -> int:
    return len(event.steps) + 1


def member_name(member: int) -> str:
    return f"#{member + 1}"


def figure(score: float) -> str:
    return f"{score + 0.0:.4g}".replace("-", "−")


def tell(generation: Generation, event: SelectionEvent, stage: int) -> tuple[str, str]:
    """A stage's heading and its explanation."""
    if stage == 0:
        return "The pool", (
            f"To choose one parent, {len(event.pool):,} of the {len(generation.population.controllers):,} individuals "
            f"are drawn at random. They will face the generation's cases one at a time, in the shuffled order below."
        )
    if stage < last_stage(event):
        step = event.steps[stage - 1]
        return f"Case {stage} of {len(event.order):,}", _tell_step(generation, step)
    winner, unseen = member_name(event.winner), len(event.order) - len(event.steps)
    if event.tied:
        rule = generation.selection.tiebreak.title.lower()
        return "The tiebreak", (
            f"The cases have run out with {_names(event.tied)} still in the pool. "
            f"The tiebreak ({rule}) makes {winner} the parent."
        )
    skipped = f", so {unseen:,} of the {len(event.order):,} cases played no part" if unseen else ""
    return "The parent", f"Only {winner} is left, and becomes the parent. There is no tiebreak{skipped}."


def _tell_step(generation: Generation, step: SelectionStep) -> str:
    best, selection = max(step.scores.values()), generation.selection
    width = f"A fuzz factor of {selection.fuzz:g}" if isinstance(selection, FuzzyLexicase) else selection.title
    band = f"scores down to {figure(step.floor)}" if step.floor != best else "only equal scores"
    fate = (
        f"{_names(step.dropped)} {'drops' if len(step.dropped) == 1 else 'drop'} out, "
        f"which leaves {len(step.scores) - len(step.dropped):,}."
        if step.dropped
        else "Nobody drops out."
    )
    return (
        f"{generation.case_name(step.case)}: the best score in the pool is {figure(best)}. "
        f"{width} counts {band} as ties. {fate}"
    )


def _names(members: tuple[int, ...], most: int = 6) -> str:
    if len(members) > most:
        return f"{len(members):,} individuals"
    *others, last = map(member_name, members)
    return f"{', '.join(others)} and {last}" if others else last
