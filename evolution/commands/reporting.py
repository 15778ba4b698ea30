"""The command that analyses a study."""

from pathlib import Path
from typing import Annotated

from typer import Option

from evolution.commands.display import progress_display, say
from evolution.commands.options import Cores, Overwrite, Plugins, StudyPath, load_plugins


def report(
    study: StudyPath,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write in.")],
    reference: Annotated[
        bool, Option("--reference", help="Also score the champions on ODE or Gymnasium, which is slow.")
    ] = False,
    smooth: Annotated[bool, Option("--smooth", help="Filter curves over time (Savitzky-Golay 15, 3).")] = False,
    workers: Cores = None,
    plugins: Plugins = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a study's figures, tables and statistics as a web page, with SVG, PDF and CSV files."""
    from evolution.analysis.content import Options
    from evolution.analysis.report import write_report
    from evolution.studies.study import Study
    from sim.workers import Workers

    load_plugins(plugins)
    opened = Study(study)
    with progress_display() as show, Workers(workers, lambda share: show("Analysing", share, "")) as cores:
        page = write_report(opened, out, Options(reference, smooth), cores, overwrite)
    say(f"Saved {page}.")
