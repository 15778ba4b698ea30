"""Works out the tables and figures of docs/reproduction.md from the shipped studies.

`uv run python -m scripts.reproduction` takes many minutes, nearly all of it on the reference engines.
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
from evolution.analysis.content import Cell, Content, Options, Table, readable
from evolution.analysis.exhibits import claims
from evolution.studies.study import Study
from sim.workers import Workers

DOCS = Path(__file__).parents[1] / "docs"
IMAGES = "images/reproduction"
DPI = 130
FIGURES = {  # the exhibit that shows each claim, by study
    "wall-baselines": {"1": "champions", "2": "walls", "5": "diversity", "6b": "tiebreaks"},
    "wall-sweep": {"3": "sweep-1", "4": "sweep-2", "6a": "tiebreaks"},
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
        self.paper = name.partition("-")[0].capitalize()
        self._exhibits = {each.key: each for each in exhibits_of(self.study, Options(True, True), memory)}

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

    def sections(self) -> Iterator[tuple[str, str]]:
        """Each claim's heading, and its evidence."""
        (verdicts, tests), shown = self.claims, set()
        for number, verdict, text, scale in verdicts.rows:
            key = FIGURES[self.name][str(number)]
            figure = f"{'!' * (key not in shown)}[{self._exhibits[key].title}]({self._figure(key)})"
            source = (
                f"Scale: {scale}. Command: `evoyard report resources/results/{self.name}.study --out report --smooth`."
            )
            shown.add(key)
            parts = (
                f"{text} **{str(verdict).capitalize()}.**",
                evidence(row for row in tests.rows if row[0] == number),
                figure,
                source,
            )
            yield f"{self.paper} claim {number}", "\n\n".join(parts)

    def without(self, treatment: str) -> Table:
        """The claims' tests, with the next treatment of the same kind in this one's place."""
        cohort = Cohort(self.study, [run for run in self.study.runs() if run.treatment != treatment], self._memory)
        return next(claims.exhibits(cohort, Options())).make(self._workers).tables[1]

    def engines(self) -> str:
        content = self.content("yardsticks")
        ranking = next(sentence for sentence in content.caption.split(". ") if re.search("[Oo]n (ode|gym)", sentence))
        return f"`{self.name}`: {ranking}.\n\n{table(content.tables[0].header, content.tables[0].rows)}"

    def _figure(self, key: str) -> str:
        path = f"{IMAGES}/{self.name}-{key}.png"
        (DOCS / IMAGES).mkdir(exist_ok=True)
        (DOCS / path).write_bytes(Canvas(self.content(key), Look(), dpi=DPI).file("png"))
        return path


def evidence(tests: Iterable[Sequence[Cell]]) -> str:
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


def blocks(studies: Sequence[Shipped]) -> dict[str, str]:
    verdicts = [
        (f"[{each.paper} {number}](#{each.paper.lower()}-claim-{number})", text, f"**{verdict}**", scale)
        for each in studies
        for number, verdict, text, scale in each.claims[0].rows
    ]
    sections = [section for each in studies for section in each.sections()]
    walls = sum(len(each.claims[0].rows) for each in studies if each.paper == "Wall")
    verdicts[:walls], sections[:walls] = sorted(verdicts[:walls]), sorted(sections[:walls])
    uncapped = studies[0].without("Lexicase 1.1F 5E").rows
    return {
        "verdicts": table(("Claim", "The paper says", "Verdict", "Scale"), verdicts),
        "scale": table(("Study", "Treatments", "Replicates", "Budget"), (row for s in studies for row in s.scale())),
        "claims": "\n\n".join(f"### {heading}\n\n{body}" for heading, body in sections),
        "baselines": table((summary := studies[0].content("champions").tables[0]).header, summary.rows),
        "uncapped": evidence(row for row in uncapped if re.search("finalists|tiebreaks", str(row[2]))),
        "table-1": with_deviations(studies[-1].content("stages").tables[0], 3),
        "engines": "\n\n".join(each.engines() for each in studies),
    }


def filled(page: str, made: dict[str, str]) -> str:
    def fill(found: re.Match[str]) -> str:
        return f"<!-- computed: {found[1]} -->\n{made[found[1]]}\n<!-- end -->"

    return re.sub(r"<!-- computed: (\S+) -->.*?<!-- end -->", fill, page, flags=re.DOTALL)


def main() -> None:
    page = DOCS / "reproduction.md"
    with Workers() as workers:
        made = blocks([Shipped(name, workers, {}) for name in FIGURES])
    page.write_text(filled(page.read_text(encoding="utf-8"), made), encoding="utf-8")


if __name__ == "__main__":
    main()
