"""A run's family tree, and its champion's line of descent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evolution.algorithms.descent import NOBODY
from evolution.runs.run import Run
from evolution.studies.latest_run import open_run
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study
from sim.controllers.controller import Controller
from sim.errors import UserError

LINEAGE_COLUMNS = (
    *("treatment", "replicate", "id", "ancestor_list", "origin_time"),
    *("depth", "fitness", "alive", "champion_line"),
)
NO_LINEAGE = (
    "This run has no lineage. Its algorithm samples individuals and does not breed them, or its history was not "
    "recorded."
)


@dataclass(frozen=True, eq=False)
class Ancestry:
    rows: Any  # as a `Lineage` has them: id, parent, mate, born, depth and score
    living: Any  # rows
    line: list[int]  # rows, from a founder down to the champion; empty if that is from before the record began
    controllers: dict[int, Controller]  # by row, of those on the line whose genomes were kept

    def branches(self) -> tuple[Any, Any]:
        """Strokes along each main line of the living, from child to parent, with NaN after each."""
        firsts, leads = self.rows["parent"].tolist(), np.zeros(len(self.rows) + 1, bool)  # the last stands for NOBODY
        leads[self.living] = True
        for row in range(len(firsts) - 1, -1, -1):
            leads[firsts[row]] |= leads[row]
        children = self.rows[leads[:-1] & (self.rows["parent"] != NOBODY)]
        parents, gaps = self.rows[children["parent"]], np.full(len(children), np.nan)
        x, y = (np.column_stack([parents[name], children[name], gaps]).ravel() for name in ("born", "score"))
        return x, y

    def score_range(self) -> tuple[float, float]:
        """It has room for the whole line, and leaves out the worst of the rest."""
        scores = self.rows["score"].astype(float)
        scores[np.isnan(scores)] = np.nanmedian(scores)
        return float(min([*scores[self.line], np.percentile(scores[self.living], 10)])), float(scores.max())

    def describe(self, row: int) -> str:
        each = self.rows[row]
        who = "The champion" if row == self.line[-1] else "Its founder" if not each["depth"] else "An ancestor"
        score = "" if np.isnan(each["score"]) else f", scoring {each['score']:.4g}".replace(" -", " −")
        return f"{who}, born in generation {each['born']:,}{score}"


def has_lineage(run: Run) -> bool:
    return bool(run.recorder and len(run.recorder.lineage.rows))


def read_ancestry(study: Study, info: RunInfo) -> Ancestry:
    return ancestry_of(open_run(study, info), study.champion(info), info.name)


def ancestry_of(run: Run, champion: Controller | None, name: str) -> Ancestry:
    if not (run.recorder and has_lineage(run)):
        raise UserError(NO_LINEAGE)
    lineage, population = run.recorder.lineage, run.genomes()
    rows, last = lineage.rows, lineage.champion
    genomes = lineage.genomes | {row: population[member] for member, row in enumerate(lineage.living.tolist())}
    if champion:
        # The validation that closes a run comes after its checkpoint, and may have found a new champion.
        favourites = lineage.living[run.algorithm.ranked(run.state, run.now)[: run.treatment.validation.candidates]]
        twins = [row for row in favourites.tolist() if np.all(genomes[row] == champion.genome)]
        last = twins[0] if twins and last not in twins else last
        genomes.setdefault(last, champion.genome)
    line = [] if last == NOBODY else lineage.line(last)
    names = {row: f"{name}, individual {rows['id'][row]} of generation {rows['born'][row]}" for row in line}
    controllers = {
        row: Controller(names[row], run.task, run.treatment.network, genomes[row]) for row in line if row in genomes
    }
    return Ancestry(rows, lineage.living, line, controllers)


def lineage_rows(study: Study, runs: Sequence[RunInfo]) -> Iterator[tuple[Any, ...]]:
    """Under LINEAGE_COLUMNS, as in the ALife data standard. Every ancestor that is named has a row before it."""
    for info in runs:
        if not study.treatment(info.treatment).algorithm.breeds or not has_lineage(run := open_run(study, info)):
            continue
        ancestry = ancestry_of(run, study.champion(info), info.name)
        ids, living, line = ancestry.rows["id"].tolist(), set(ancestry.living.tolist()), set(ancestry.line)
        for row, (own, parent, mate, born, depth, score) in enumerate(ancestry.rows.tolist()):
            parents = dict.fromkeys(str(ids[each]) for each in (parent, mate) if each != NOBODY)
            listed, flags = f"[{','.join(parents) or 'none'}]", (int(row in living), int(row in line))
            yield info.treatment, info.replicate, own, listed, born, depth, float(f"{score:.7g}"), *flags
