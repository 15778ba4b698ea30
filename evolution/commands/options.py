"""Options that several commands share, and the reading of their values."""

import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from sim.errors import UserError

if TYPE_CHECKING:
    from evolution.studies.design.design import Design

DesignName = Annotated[str, Argument(metavar="DESIGN", help="A preset's name, a TOML file, or a neat-python config.")]
StudyPath = Annotated[Path, Argument(metavar="STUDY", help="A study file.")]
Generations = Annotated[int | None, Option(metavar="N", help="The total for each run. It replaces the budget.")]
Replicates = Annotated[int | None, Option(metavar="N", help="The total for each treatment.")]
Seed = Annotated[int | None, Option(metavar="N", help="Replaces the design's own.")]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting, as in fuzz=1.2 or algorithm=neat. Repeatable."),
]
Cores = Annotated[
    int | None, Option("--workers", metavar="N", min=1, max=1024, help="How many cores to use. The default is all.")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")]
ObstacleOption = Annotated[
    str | None, Option("--obstacle", metavar="NAME", help="wall, two-walls, platform, stairs, slope, trench or none.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace what is already at --out.")]
Plugins = Annotated[
    list[str] | None,
    Option("--plugin", metavar="PLUGIN", help="Run this .py file or installed plug-in first. Repeatable."),
]


def load_plugins(sources: list[str] | None) -> None:
    for source in sources or []:
        from evolution.plugins import load_plugin

        load_plugin(source)


def read_assignments(texts: list[str] | None, option: str = "--set") -> dict[str, Any]:
    """Values are read as TOML, and text needs no quotes."""
    assignments = {}
    for text in texts or []:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not (key and equals and value):
            raise UserError(f'{option} is "{text}", but must be a name, "=" and a value.')
        assignments[key] = read_value(value)
    return assignments


def read_value(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text


def read_design(source: str, assignments: list[str] | None, **totals: int | None) -> "Design":
    from evolution.studies.design.design import Design

    if totals.get("generations") == 0:
        raise UserError("generations is 0, but must be at least 1.")
    changes = read_assignments(assignments) | {key: value for key, value in totals.items() if value is not None}
    design = Design.load(source)
    return design.changed(changes) if changes else design


def read_pair(text: str, separator: str, option: str, example: str) -> tuple[int, int]:
    try:
        first, second = map(int, text.split(separator))
    except ValueError:
        raise UserError(f'{option} is "{text}", but must be two whole numbers, as in {example}.') from None
    return first, second
