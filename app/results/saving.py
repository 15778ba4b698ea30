"""Saves an exhibit or a whole report, in the background."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox

from app.widgets import icon_button
from app.working import Working
from evolution.analysis.cohort import Memory
from evolution.analysis.colours import Look
from evolution.analysis.content import Content, Options
from evolution.studies.study import Study
from sim.errors import UserError
from sim.workers import Workers

FIGURE_FORMS = ("pdf", "svg", "png")


class Saving(Working):
    def __init__(self) -> None:
        super().__init__()
        self.cancel = icon_button("close", "Stop saving", self._stop)
        self.cancel.hide()
        if layout := self.layout():
            layout.addWidget(self.cancel)
        self.jobs.busy_changed.connect(self.cancel.setVisible)

    def save_exhibit(self, content: Content, suggestion: Path) -> None:
        """The figure as it is printed, or the first table."""
        forms = [*FIGURE_FORMS * bool(content.draw), *["csv"] * bool(content.tables)]
        filters = ";;".join(f"{form.upper()} (*.{form})" for form in forms)
        name, _ = QFileDialog.getSaveFileName(self, "Save", f"{suggestion}.{forms[0]}", filters)
        if not name:
            return
        path, form = Path(name), Path(name).suffix[1:].lower()

        def work(workers: Workers) -> Path:
            from evolution.analysis.canvas import Canvas
            from evolution.analysis.report import as_csv, save

            if form not in forms:
                raise UserError(f"{path.name} must end in one of: {', '.join(f'.{each}' for each in forms)}.")
            save(path, as_csv(content.tables[0]) if form == "csv" else Canvas(content, Look()).file(form))
            return path

        self.say("Saving…")
        self.jobs.submit(work, self._saved)

    def save_report(self, path: Path, options: Options, memory: Memory) -> None:
        from evolution.analysis.report import taken, write_report

        if not (name := QFileDialog.getExistingDirectory(self, "Choose the report's folder", str(path.parent))):
            return
        question = "This folder already has a report, figures or tables. Write over those of the same names?"
        replacing = bool(taken(folder := Path(name)))
        if replacing and QMessageBox.question(self, "Save the report", question) != QMessageBox.StandardButton.Yes:
            return
        self.say("Writing the report…")
        self.jobs.submit(
            lambda cores: write_report(Study(path), folder, options, cores, replacing, memory), self._saved
        )

    def _saved(self, path: Path) -> None:
        self.say(f"Saved {path}", "good")

    def _stop(self) -> None:
        self.jobs.cancel()
        self.say("")
