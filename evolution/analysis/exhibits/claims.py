"""Verdicts on the paper's claims, from a finished study that has the treatments for them."""

from collections.abc import Iterator
from functools import partial
from math import nan

from evolution.analysis.claims.claim import Claim, Evidence, Paper
from evolution.analysis.claims.findings import Finding, overall
from evolution.analysis.cohort import Cohort
from evolution.analysis.content import Cell, Content, Exhibit, Options, Table, Verdict
from evolution.analysis.papers import paper_module
from evolution.analysis.power import FEWEST_REPLICATES
from sim.workers import Workers, in_turn

HEADER = ("Claim", "Verdict", "Test", "Estimate", "95% from", "95% to", "g", "Holm p", "Replicates")


def exhibits(cohort: Cohort, options: Options) -> Iterator[Exhibit]:
    paper = getattr(paper_module(cohort.task, "claims"), "PAPER", None)
    if paper and len(cohort.names) > 1 and not cohort.unfinished and _is_the_papers(paper, cohort):
        yield Exhibit("claims", "The paper's claims", partial(_claims, paper, cohort))


def _is_the_papers(paper: Paper, cohort: Cohort) -> bool:
    """The test must be in a world that one of the paper's treatments trained in."""
    cast = [name for role, name in paper.cast(cohort).items() if role]
    return bool(set(cast) - set(cohort.trained_otherwise)) and bool(_testable(paper, cohort))


def _testable(paper: Paper, cohort: Cohort) -> list[Claim]:
    lengths = {role: min(run.generations for run in cohort.runs[name]) for role, name in paper.cast(cohort).items()}
    return [c for c in paper.claims if all(lengths.get(role, -1) >= c.least_generations for role in c.roles)]


def _scale(cohort: Cohort, names: list[str]) -> str:
    """The range of replicates, and the longest budget."""
    longest = max((run for name in names for run in cohort.runs[name]), key=lambda run: run.generations)
    treatment = cohort.study.treatment(longest.treatment)
    episodes = longest.generations * treatment.episodes_per_generation
    budget = f"{episodes:,} episodes" if treatment.episodes else f"{longest.generations:,} generations"
    counts = sorted(len(cohort.runs[name]) for name in names)
    replicates = f"{counts[0]:,}" if counts[0] == counts[-1] else f"{counts[0]:,} to {counts[-1]:,}"
    return f"{replicates} × {budget}"


def _claims(paper: Paper, cohort: Cohort, workers: Workers) -> Content:
    cast = paper.cast(cohort)
    verdicts: list[tuple[Cell, ...]] = []
    tests: list[tuple[Cell, ...]] = []
    for claim, portion in in_turn(_testable(paper, cohort), workers):
        names = {role: cast[role] for role in (*claim.roles, *claim.optional) if role in cast}
        found = list(claim.test(Evidence(cohort, names, portion)))
        if absent := [role for role in claim.optional if role not in cast]:
            found.append(Finding(f"Not in this study: {', '.join(absent)}", Verdict.UNDECIDED, 0, nan))
        verdicts.append((claim.number, overall(found), claim.text, _scale(cohort, list(names.values()))))
        tests += [
            (claim.number, f.verdict, f.statement, f.estimate, *f.interval, f.hedges_g, f.holm_p, f.replicates)
            for f in found
        ]
    caption = (
        f"What {paper.citation} report, tested on this study. They ran {paper.scale}. A claim is supported if all its "
        "tests are, and contradicted if any is. An estimate is a mean over replicates, or a difference of means. With "
        f"fewer than {FEWEST_REPLICATES} replicates a test is undecided."
    )
    header = "Claim", "Verdict", "The paper says", "Scale"
    return Content(caption, (Table("verdicts", "Verdicts", header, verdicts), Table("tests", "Tests", HEADER, tests)))
