"""Saves an exhibit or a whole report, in the background."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from app.kit import dialogs
from app.kit.notice import Notice
from evolution.analysis.cohort import Memory
from evolution.analysis.colours import Look
from evolution.analysis.content import Content, Options
from evolution.studies.study import Study
from sim.errors import UserError
from sim.workers import Workers

FIGURE_FORMS = ("pdf", "svg", "png")


def save_exhibit(parent: QWidget, notice: Notice, content: Content, stem: str) -> None:
    """The figure as it is printed, its first table as CSV, or its tables or text as LaTeX. The ending says which."""
    for_reading = any(table.title for table in content.tables) or not (content.draw or content.tables)
    forms = [*FIGURE_FORMS * bool(content.draw), *["csv"] * bool(content.tables), *["tex"] * for_reading]
    kinds = f"Figures and tables ({' '.join(f'*.{form}' for form in forms)})"
    if not (path := dialogs.ask_to_save(parent, "Save", kinds, f"{stem}.{forms[0]}")):
        return

    def work(workers: Workers) -> None:
        from evolution.analysis.canvas import Canvas
        from evolution.analysis.report import as_csv, as_tex, save

        if (form := path.suffix[1:].lower()) not in forms:
            raise UserError(f"{path.name} must end in one of: {', '.join(f'.{each}' for each in forms)}.")
        if form in FIGURE_FORMS:
            save(path, Canvas(content, Look()).file(form))
        else:
            save(path, as_csv(content.tables[0]) if form == "csv" else as_tex(content))

    notice.work(f"Saving {path.name}", work, lambda _: notice.say(f"Saved {path}"))


def save_report(parent: QWidget, notice: Notice, study: Path, options: Options, memory: Memory) -> None:
    from evolution.analysis.report import taken, write_report

    if not (folder := dialogs.ask_for_folder(parent, "Choose the report's folder")):
        return
    question = (
        "This folder already has a report, figures or tables. Replace that report, and any files of the same names?"
    )
    if (replacing := bool(taken(folder))) and not dialogs.confirm(parent, question, "Replace"):
        return

    def work(workers: Workers) -> Path:
        with Workers(watch=workers.watch) as cores:
            return write_report(Study(study), folder, options, cores, replacing, memory)

    notice.work("Writing the report", work, lambda page: notice.say(f"Saved {page}"))
