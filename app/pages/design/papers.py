"""The papers' own treatments, as one choice above the form."""

from functools import cache

from evolution.papers import PAPERS
from evolution.runs.treatment import Treatment
from evolution.studies.design.design import Design

CUSTOM = "Custom"


@cache
def paper_treatments() -> dict[str, Treatment]:
    """By what a list calls each."""
    designs = {paper.subject: Design.load(paper.treatments) for paper in PAPERS}
    return {f"{task}: {each.name}": each for task, design in designs.items() for each in design.treatments}


def recognise(treatment: Treatment) -> str:
    """Which of them it is, whatever its name and budget."""
    apart = dict.fromkeys(("name", "generations", "episodes"))
    return next(
        (t for t, known in paper_treatments().items() if dict(known) | apart == dict(treatment) | apart), CUSTOM
    )
