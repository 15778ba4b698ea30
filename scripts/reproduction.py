"""Works out the tables and figures of docs/reproduction.md from the shipped studies.

`uv run python -m scripts.reproduction` takes about five minutes, most of it on the reference engines.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import resources
from evolution.analysis.canvas import Canvas
from evolution.analysis.catalogue import exhibits_of
from evolution.analysis.cohort import Cohort, Memory
from evolution.analysis.colours import Look
from evolution.analysis.content import Cell, Content, Options, Table, Verdict, readable
from evolution.studies.study import Study
from sim.workers import Workers

DOCS = Path(__file__).parents[1] / "docs"
IMAGES = "images/reproduction"
DPI = 130
CHECKED_REPLICATES = 3  # of each treatment, on the reference engine
READINGS = {"As printed": ("wall-baselines", "wall-sweep"), "Uncapped": ("wall-uncapped",)}
FIGURES = {  # the exhibit that shows each claim, by study
    "wall-baselines": {"1": "champions", "2": "walls", "5": "diversity", "6b": "tiebreaks"},
    "wall-sweep": {"3": "sweep-1", "4": "sweep-2", "6a": "tiebreaks"},
    "wall-uncapped": {
        "1": "champions",
        "2": "walls",
        "3": "champions",
        "4": "champions",
        "5": "diversity",
        "6a": "tiebreaks",
        "6b": "tiebreaks",
    },
    "lander-paper": {
        "1": "behaviour-5",
        "2": "champions",
        "3": "behaviour-1",
        "4": "validation-fitness",
        "5": "mean-fitness",
        "6": "outcomes",
        "7a": "weak-thruster",
        "7b": "weak-thruster",
        "8": "champions",
        "9": "behaviour-8",
        "10": "behaviour-3",
    },
}


class Shipped:
    """One of the studies, as Markdown."""

    def __init__(self, name: str, workers: Workers, memory: Memory) -> None:
        self.name, self.study, self._workers = name, Study(resources.FOLDER / "results" / f"{name}.study"), workers
        self._memory = memory
        self._shown: set[str] = set()
        self._exhibits = {each.key: each for each in exhibits_of(self.study, Options(smooth=True), memory)}

    def content(self, key: str) -> Content:
        return self._exhibits[key].make(self._workers)

    @cached_property
    def claims(self) -> Sequence[Table]:
        return self.content("claims").tables

    def scale(self) -> Iterator[tuple[Cell, ...]]:
        sizes: dict[tuple[int, str], list[str]] = {}
        for name in self.study.treatment_names():
            treatment, replicates = self.study.treatment(name), sum(run.treatment == name for run in self.study.runs())
            budget = (
                f"{treatment.episodes:,} episodes" if treatment.episodes else f"{treatment.generations:,} generations"
            )
            sizes.setdefault((replicates, budget), []).append(name)
        return ((f"`{self.name}`", "; ".join(names), *size) for size, names in sizes.items())

    def verdict(self, number: str) -> str:
        _, verdict, _, scale = next(row for row in self.claims[0].rows if row[0] == number)
        found = [row[1] for row in self.claims[1].rows if row[0] == number and row[-1]]
        return f"**{verdict}** ({found.count(Verdict.SUPPORTED)} of {len(found)}; {scale})"

    def evidence(self, number: str) -> str:
        key = FIGURES[self.name][number]
        figure = f"{'!' * (key not in self._shown)}[{self._exhibits[key].title}]({self._figure(key)})"
        self._shown.add(key)
        return f"{tests_table(row for row in self.claims[1].rows if row[0] == number)}\n\n{figure}"

    def engines(self, treatments: int) -> Iterator[tuple[Cell, ...]]:
        """The first treatments' first replicates, on both engines."""
        names = self.study.treatment_names()[:treatments]
        runs = [run for run in self.study.runs() if run.treatment in names and run.replicate <= CHECKED_REPLICATES]
        cohort = Cohort(self.study, runs, self._memory)
        fast, real = (cohort.scores(self._workers, engine=engine) for engine in cohort.task.engines)
        for name in names:
            rates = (100 * cohort.task.succeeded(scores[name].outcome).mean() for scores in (fast, real))
            yield f"`{self.name}`", name, fast[name].fitness.mean(), real[name].fitness.mean(), *rates

    def _figure(self, key: str) -> str:
        path = f"{IMAGES}/{self.name}-{key}.png"
        (DOCS / IMAGES).mkdir(exist_ok=True)
        (DOCS / path).write_bytes(Canvas(self.content(key), Look(), dpi=DPI).file("png"))
        return path


def tests_table(tests: Iterable[Sequence[Cell]]) -> str:
    header = "Test", "Verdict", "Estimate", "95% interval", "g", "Holm p", "Replicates"
    return table(header, ((row[2], row[1], row[3], interval(row[4], row[5]), *row[6:]) for row in tests))


def interval(low: Cell, high: Cell) -> str:
    return f"{readable(low)} to {readable(high)}".replace("– to –", "–")


def table(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    lines = [f"| {' | '.join(map(readable, row))} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])


def with_deviations(source: Table, first: int) -> str:
    """From column `first` on, each mean is followed by its standard deviation."""

    def joined(row: Sequence[Cell]) -> list[Cell]:
        pairs = zip(row[first::2], row[first + 1 :: 2], strict=True)
        return [*row[:first], *(f"{readable(mean)} ± {readable(sd)}".removesuffix(" ± –") for mean, sd in pairs)]

    return table([*source.header[:first], *source.header[first::2]], map(joined, source.rows))


def blocks(studies: dict[str, Shipped]) -> dict[str, str]:
    lander, walls = studies["lander-paper"], [studies[name] for name in ("wall-baselines", "wall-uncapped")]
    wall_rows, lander_rows, sections = [], [], []
    for number, _, text, _ in walls[1].claims[0].rows:
        number = str(number)
        sources = {r: next(studies[n] for n in names if number in FIGURES[n]) for r, names in READINGS.items()}
        wall_rows.append((f"[{number}](#wall-claim-{number})", text, *(s.verdict(number) for s in sources.values())))
        sections += [f"### Wall claim {number}", str(text)]
        sections += [f"{reading}: {s.verdict(number)}.\n\n{s.evidence(number)}" for reading, s in sources.items()]
    for number, _, text, _ in lander.claims[0].rows:
        number = str(number)
        lander_rows.append((f"[{number}](#lander-claim-{number})", text, lander.verdict(number)))
        sections += [f"### Lander claim {number}", f"{text} {lander.verdict(number)}.", lander.evidence(number)]
    scores = [
        (reading, *row[:3], interval(row[3], row[4]), row[-1])
        for reading, names in READINGS.items()
        for name in names
        for row in studies[name].content("champions").tables[0].rows
    ]
    checked = (row for study, count in zip((*walls, lander), (5, 5, 4), strict=True) for row in study.engines(count))
    return {
        "wall-verdicts": table(("Claim", "The paper says", *READINGS), wall_rows),
        "lander-verdicts": table(("Claim", "The paper says", "Verdict"), lander_rows),
        "scale": table(
            ("Study", "Treatments", "Replicates", "Budget"), (row for s in studies.values() for row in s.scale())
        ),
        "claims": "\n\n".join(sections),
        "wall-scores": table(
            ("Reading", "Treatment", "Replicates", "Test score (m)", "95% interval", "Arrives (%)"), scores
        ),
        "lander-scores": table((summary := lander.content("champions").tables[0]).header, summary.rows),
        "table-1": with_deviations(lander.content("stages").tables[0], 3),
        "engines": table(
            ("Study", "Treatment", "Score, fast", "Score, reference", "Succeeds (%), fast", "Succeeds (%), reference"),
            checked,
        ),
    }


def filled(page: str, made: dict[str, str]) -> str:
    def fill(found: re.Match[str]) -> str:
        return f"<!-- computed: {found[1]} -->\n{made[found[1]]}\n<!-- end -->"

    return re.sub(r"<!-- computed: (\S+) -->.*?<!-- end -->", fill, page, flags=re.DOTALL)


def main() -> None:
    page = DOCS / "reproduction.md"
    with Workers() as workers:
        made = blocks({name: Shipped(name, workers, {}) for name in FIGURES})
    page.write_text(filled(page.read_text(encoding="utf-8"), made), encoding="utf-8")


if __name__ == "__main__":
    main()
