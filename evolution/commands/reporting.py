"""The commands that analyse a study."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evolution.commands.display import progress_display, say
from evolution.commands.options import (
    Cores,
    ObstacleOption,
    Overwrite,
    Plugins,
    StudyPath,
    load_plugins,
    read_assignments,
)


def report(
    study: StudyPath,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write in.")],
    reference: Annotated[
        bool, Option("--reference", help="Also score the champions on the reference engine, which is slow.")
    ] = False,
    smooth: Annotated[bool, Option("--smooth", help="Filter curves over time (Savitzky-Golay 15, 3).")] = False,
    paired: Annotated[bool, Option("--paired", help="Compare treatments on replicates that share a seed.")] = False,
    style: Annotated[
        Path | None, Option(metavar="FILE", help="Labels, order, colours and figure size, in place of the study's own.")
    ] = None,
    workers: Cores = None,
    plugins: Plugins = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a study's figures, tables and statistics as a web page, with SVG, PDF, CSV and LaTeX files."""
    from evolution.analysis.content import Options
    from evolution.analysis.report import write_report
    from evolution.studies.study import Study
    from evolution.studies.style import read_style
    from sim.workers import Workers

    load_plugins(plugins)
    opened, options = Study(study), Options(reference, smooth, paired, read_style(style) if style else None)
    with progress_display() as show, Workers(workers, lambda share: show("Analysing", share, "")) as cores:
        page = write_report(opened, out, options, cores, overwrite)
    say(f"Saved {page}.")


def tests(
    study: StudyPath,
    file: Annotated[Path | None, Argument(metavar="TESTS", help="A TOML file of [[tests]] to add.")] = None,
    name: Annotated[str | None, Option(metavar="TEXT", help="What to call the test that the options describe.")] = None,
    obstacle: ObstacleOption = None,
    knob: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="Set a knob, or draw it from LOW:HIGH. Repeatable.")
    ] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting of the task. Repeatable.")
    ] = None,
    remove: Annotated[list[str] | None, Option(metavar="NAME", help="Remove a test. Repeatable.")] = None,
    workers: Cores = None,
    plugins: Plugins = None,
) -> None:
    """Add tests to a study, and print a CSV row for each champion on each of its tests."""
    from evolution.analysis.catalogue import cohorts_of
    from evolution.analysis.exhibits.transfer import HEADER, transfer_rows
    from evolution.studies.creating import change_tests
    from evolution.studies.design.named_tests import NamedTest, read_tests
    from evolution.studies.export import write_csv
    from evolution.studies.study import Study
    from sim.parsing import parse
    from sim.workers import Workers, in_turn

    load_plugins(plugins)
    opened, added = Study(study), read_tests(file) if file else []
    given = {
        "name": name,
        "obstacle": obstacle,
        "task": read_assignments(assignments),
        "conditions": [_condition(*each) for each in read_assignments(knob, "--knob").items()],
    }
    if table := {key: value for key, value in given.items() if value}:
        added.append(parse(NamedTest, table, "The test"))
    if added or remove:
        change_tests(opened, added, remove or ())
    with progress_display() as show, Workers(workers, lambda share: show("Testing", share, "")) as cores:
        rows = [row for cohort, portion in in_turn(cohorts_of(opened), cores) for row in transfer_rows(cohort, portion)]
    write_csv(sys.stdout, HEADER, rows)


def _condition(knob: str, value: object) -> dict[str, object]:
    low, _, high = str(value).partition(":")
    return {"knob": knob, "low": low, "high": high or low}
