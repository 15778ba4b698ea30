"""The commands that read and write files, and evolve nothing."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evolution.commands.display import counted, printable, progress_display, say
from evolution.commands.options import Overwrite, StudyPath


def presets(
    name: Annotated[str | None, Argument(metavar="NAME", help="The preset to print.")] = None,
    full: Annotated[bool, Option("--full", help="Print every setting, defaults included.")] = False,
) -> None:
    """List the presets, or print one as TOML."""
    from evolution.files import read_document
    from evolution.studies.design.design import Design, preset_names, preset_path

    if name:
        path = preset_path(name)
        print(Design.load(path).to_toml() if full else path.read_text(encoding="utf-8"), end="")
        return
    width = max(map(len, preset_names()), default=0)
    for preset in preset_names():
        print(f"{preset:{width}}  {read_document(preset_path(preset)).get('title', '')}")


def settings() -> None:
    """Print every setting, with its default, range and source, as Markdown."""
    from evolution.commands.reference import reference_page

    print(reference_page(), end="")


def status(study: StudyPath) -> None:
    """List a study's runs, and how far each has got."""
    from evolution.studies.divergence import divergence_notes
    from evolution.studies.study import Study

    runs = (opened := Study(study)).runs()
    width = max((len(run.name) for run in runs), default=0)
    for run in runs:
        print(
            printable(f"{run.name:{width}}  {run.status:9}  {run.generations:,}/{run.target:,}  {run.error}".rstrip())
        )
    for note in divergence_notes(opened, runs).values():
        say(note)


def merge(
    studies: Annotated[list[Path], Argument(metavar="STUDY", help="The studies to take runs from.")],
    out: Annotated[Path, Option(metavar="STUDY", help="The study to create, or to add to.")],
) -> None:
    """Pool shards, or a class's studies, in one file."""
    from evolution.studies.merging import merge_studies

    merged = merge_studies(studies, out)
    say(
        f"Saved {out}: {counted(merged.added, 'run')} added, {merged.lengthened} updated, {merged.known} already there."
    )
    if merged.renumbered:
        say(f"{counted(merged.renumbered, 'run')} from other seeds took the next free replicate numbers.")
    if merged.missing:
        say(f"Still missing: {counted(merged.missing, 'run')}. Merge the other shards into it, or resume it.")


def copy(
    study: StudyPath,
    out: Annotated[Path, Option(metavar="STUDY", help="The copy to create.")],
    compact: Annotated[
        int | None, Option(metavar="N", help="Drop the checkpoints, and keep a champion every N generations.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Save a copy of a study, even while it runs."""
    from rich.filesize import decimal

    from evolution.studies.copying import save_copy
    from sim.workers import Workers

    with progress_display() as show, Workers(None, lambda share: show("Copying", share, "")) as workers:
        save_copy(study, out, compact, overwrite, workers)
    say(f"Saved {out}: {decimal(out.stat().st_size)}.")


def export(
    study: StudyPath,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write in.")],
    overwrite: Overwrite = False,
) -> None:
    """Write a study's generations as CSV, and its champions as controller files."""
    from evolution.studies.export import FILES, export_study
    from evolution.studies.study import Study

    export_study(Study(study), out, overwrite)
    say(f"Saved in {out}: {', '.join(FILES)}.")
