"""A run's family tree.

With two parents each, nearly everyone long dead is an ancestor of everyone alive. So beyond the last few generations
only main lines are kept, which follow each individual's first parent and soon merge. Long ones are thinned evenly.
"""

from collections.abc import Callable
from math import ceil
from typing import Any

import numpy as np

from evolution.algorithms.descent import NOBODY, Descent
from evolution.algorithms.moment import Indices
from evolution.runs.keeping import History
from sim.networks.graph import Graph
from sim.networks.shapes import Genome

LONGEST_LINE = 512  # individuals
LIVING, CHAMPION = 2**22, 2**44  # what such a descendant counts for, where one that is only recent counts 1
# `parent` and `mate` are rows. `depth` is the number of births along the main line since a founder.
ROW = np.dtype([("id", "<i8"), *((name, "<i4") for name in ("parent", "mate", "born", "depth")), ("score", "<f4")])


class Lineage:
    """Rows are in order of birth."""

    def __init__(self, settings: History, pedigree: int) -> None:
        self._settings, self._pedigree = settings, pedigree
        self._room, self._count = np.zeros(0, ROW), 0
        self._births = 0  # in all
        self._due = pedigree  # the number of rows at which to prune
        self.living: Indices = np.zeros(0, np.intp)  # the row of each member of the population
        self.champion = NOBODY
        self.genomes: dict[int, Genome] = {}  # by row, of some of the dead

    @property
    def rows(self) -> Any:
        return self._room[: self._count]

    def line(self, row: int) -> list[int]:
        """From a founder down to that row."""
        parents, line = self.rows["parent"], [row]
        while (parent := int(parents[line[-1]])) != NOBODY:
            line.append(parent)
        return line[::-1]

    def add(self, descent: Descent, generation: int, as_weights: Callable[[list[Any]], Any]) -> None:
        if descent.elders != len(self.living):  # they are from before anything was recorded
            unknown = Descent.of_founders(np.full(descent.elders, np.nan))
            self.living = self._append(unknown, generation - 1)
        elders, everyone = self.living, self._append(descent, generation)
        self.living, budget = everyone[descent.members], self._settings.ancestor_count(len(descent.members))
        left = np.ones(len(everyone), bool)
        left[descent.members] = False
        if len(slots := left[: len(elders)].nonzero()[0]):
            depths = self._room["depth"]
            stride = _stride(depths[self._count - 1], budget * 3 // 4)
            if slots_kept := slots[depths[elders[slots]] % stride == 0].tolist():
                weights = as_weights([descent.former[slot] for slot in slots_kept])
                self.genomes.update(zip(elders[slots_kept].tolist(), map(copied, weights), strict=True))
        if self._count > self._due or len(self.genomes) > budget * 5 // 4:
            self._prune(budget)
            self._due = max(self._pedigree, self._count + max(self._count // 4, 2 * len(descent.scores)))

    def _append(self, descent: Descent, generation: int) -> Indices:
        """Gives the row of each of the descent's individuals."""
        first, count = self._count, len(descent.scores)
        if first + count > len(self._room):
            self._room = np.concatenate([self.rows, np.zeros(first + count, ROW)])
        # The last stands for NOBODY.
        everyone = np.concatenate([self.living[: descent.elders], np.arange(first, first + count), [NOBODY]])
        new, depths = self._room[first : first + count], self._room["depth"]
        new["parent"], new["mate"] = parents, _ = everyone[descent.parents].T
        new["id"], new["born"] = np.arange(self._births, self._births + count), generation
        new["score"], new["depth"] = (
            descent.scores.clip(-1e38, 1e38),
            np.where(parents == NOBODY, 0, depths[parents] + 1),
        )
        for row in (parents >= first).nonzero()[0].tolist():  # in a steady state, the newborn breed too
            depths[first + row] = depths[parents[row]] + 1
        self._count, self._births = first + count, self._births + count
        return everyone[:-1]

    def _prune(self, budget: int) -> None:
        rows = self.rows
        own = np.zeros(len(rows) + 1, np.int64)  # the last stands for NOBODY
        own[-self._pedigree - 1 :] = 1
        own[self.living] += LIVING
        own[self.champion] += CHAMPION
        sums, parents, depths = own.tolist(), rows["parent"].tolist(), rows["depth"]
        for row in range(len(rows) - 1, -1, -1):
            sums[parents[row]] += sums[row]
        heirs, needed, deepest = np.array(sums[:-1]), own[:-1] > 0, int(depths.max())
        stride = _stride(deepest, LONGEST_LINE)
        needed |= (heirs >= CHAMPION) & (depths % stride == 0)
        others = (heirs > 0) & ~needed
        while np.count_nonzero(others := others & (depths % stride == 0)) > LONGEST_LINE + 2 * len(self.living):
            if (stride := 2 * stride) > 2 * deepest:
                break
        kept = needed | others

        stride = _stride(deepest, budget * 3 // 4)
        worthy = [row for row in self.genomes if kept[row] and sums[row] >= LIVING]
        worthy.sort(key=lambda row: (depths[row] % stride > 0, -sums[row]))
        places = np.append(np.where(kept, kept.cumsum() - 1, NOBODY), NOBODY)
        nearest = places.tolist()  # each row's new place, or that of its nearest kept ancestor
        for row in np.flatnonzero(~kept & (heirs > 0)).tolist():
            nearest[row] = nearest[parents[row]]
        self._room = rows = rows[kept]
        rows["parent"], rows["mate"] = np.array(nearest)[rows["parent"]], places[rows["mate"]]
        self._count, self.living, self.champion = len(rows), places[self.living], int(places[self.champion])
        self.genomes = {nearest[row]: self.genomes[row] for row in sorted(worthy[:budget])}

    def saved(self) -> dict[str, Any]:
        genomes = list(self.genomes.values())
        graphs = [genome.model_dump_json() for genome in genomes if isinstance(genome, Graph)]
        return {
            "rows": self.rows.view(np.uint8),
            "living": self.living.astype(np.int32),
            "counts": [self._births, self._due, self.champion, *self.genomes],
            "genomes": graphs or np.array(genomes, np.float32),
        }

    def restore(self, saved: dict[str, Any]) -> None:
        """Raises ValueError if it is no family tree."""
        self._room = rows = saved["rows"].view(ROW)
        self._count, self.living = len(rows), saved["living"].astype(np.intp)
        self._births, self._due, self.champion, *owners = map(int, saved["counts"])
        genomes = (Graph.model_validate_json(each) if isinstance(each, str) else each for each in saved["genomes"])
        self.genomes = dict(zip(owners, genomes, strict=True))
        links, named = np.array([rows["parent"], rows["mate"]]), np.r_[self.living, self.champion, owners]
        if (links >= np.arange(len(rows))).any() or named.max() >= len(rows) or min(links.min(), named.min()) < NOBODY:
            raise ValueError("its lineage is not in order of birth")


def copied(genome: Genome) -> Genome:
    return genome if isinstance(genome, Graph) else genome.copy()


def _stride(depth: int, most: int) -> int:
    """The least power of 2 at which a line of that depth has no more than so many individuals."""
    return 1 << (ceil((int(depth) + 1) / max(most, 1)) - 1).bit_length()
