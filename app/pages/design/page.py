"""The Design page: the study and its treatments on the left, and the chosen treatment's form on the right."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import prod
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QMenu, QPushButton, QSizePolicy, QWidget

from app.kit import dialogs
from app.kit.forms.draft import TreatmentDraft
from app.kit.forms.editors import Choice
from app.kit.forms.form import TreatmentForm
from app.kit.forms.formula_editor import FormulaEditor
from app.kit.forms.row import ShortRow
from app.kit.forms.tests_dialog import TestsDialog
from app.kit.notice import Notice
from app.kit.theme import theme
from app.kit.widgets import Line, button, column, configured, icon_button, label, menu_text, panel, plain, row
from app.pages.design.cost import Checked, Cost
from app.pages.design.history import History
from app.pages.design.papers import CUSTOM, paper_treatments, recognise
from app.pages.design.plan import Plan
from app.pages.design.preview import TreatmentPreview
from evolution.files import file_stem
from evolution.studies.design.design import Design, preset_names
from sim.errors import UserError

SIDE_WIDTH, FORM_WIDTH, PREVIEW_WIDTH = 17, 41, 16  # line heights, at least
DESIGNS = "Designs (*.toml)"


class DesignPage(QWidget):
    start_asked = Signal(Design)

    def __init__(self, notice: Notice) -> None:
        super().__init__()
        self._notice = notice
        self.about = Line("muted")
        self.presets = configured(QPushButton("Presets"), toolTip="Begin from a ready-made design")
        theme.set_icon(self.presets, "down")
        self.presets.setMenu(menu := QMenu(self.presets))
        for name in preset_names():
            menu.addAction(menu_text(name), partial(self.open, name))
        self.start = button("Start", self.ask_to_start, "play", "Run this design (Ctrl+R)", "primary")
        self.list = configured(QListWidget(), accessibleName="Treatments")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.add = icon_button("add", "Add a treatment", lambda: self._select(self.plan.add(self.draft)))
        self.copy = icon_button("copy", "Duplicate it", lambda: self._select(self.plan.duplicate(self.draft)))
        self.remove = icon_button("remove", "Remove it", self._remove)
        self.paper = Choice(self._pick, {title: title for title in paper_treatments()}, "Treatment")
        self.paper.setMinimumContentsLength(24)
        self.form, self.cost = TreatmentForm(), Cost()
        self.preview = TreatmentPreview()
        self.preview.setSizePolicy(
            QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred
        )  # or the page could not shrink
        self.tests = button(
            "Further tests…", self.ask_for_tests, tip="Other obstacles, heights and faults to test champions on"
        )
        self.rows: dict[str, ShortRow] = {}
        self._rows = column(gap=4)

        tools = row(label("Treatments", "heading"), None, self.add, self.copy, self.remove, gap=2)
        self._side = panel(
            column(
                panel(column(label("Study", "heading"), self._rows, self.tests, margin=10), "card"),
                (panel(column(tools, self.list, margin=10, gap=4), "card"), 1),
                panel(column(self.cost, self.start, margin=10), "card"),
            )
        )
        opener = button("Open…", self.ask_to_open, "open", "Open a design that was saved as TOML")
        saver = button("Save…", self.ask_to_save, "save", "Save this design as TOML (Ctrl+S)")
        self.undo = icon_button("undo", "Undo (Ctrl+Z)", lambda: self._travel(-1))
        self.redo = icon_button("redo", "Redo (Ctrl+Shift+Z)", lambda: self._travel(1))
        self.undo.setShortcut(QKeySequence("Ctrl+Z"))
        self.redo.setShortcut(QKeySequence("Ctrl+Shift+Z"))
        header = row(
            label("Design", "title"), (self.about, 1), self.undo, self.redo, self.presets, opener, saver, gap=10
        )
        advice = Line("hint")
        advice.setText("From the papers, or your own.")
        picker = panel(row(label("Treatment", "heading"), (self.paper, 2), (advice, 1), margin=10, gap=16), "card")
        middle = column(picker, (self.form, 1))
        self.setLayout(column(header, (row(self._side, (middle, 1), (self.preview, 1)), 1), margin=12))

        self.form.edited.connect(self._refresh)
        self.preview.measure_chosen.connect(self._put_measure)
        self.cost.checked.connect(self._describe)
        self.list.currentRowChanged.connect(self._show_treatment)
        theme.changed.connect(self._build_side)

    @property
    def draft(self) -> TreatmentDraft:
        return self.plan.treatments[self.list.currentRow()]

    @property
    def unsaved(self) -> bool:
        """Whether there are edits that neither a file nor a study holds."""
        try:
            return self.plan.design() != self._kept
        except UserError:
            return True

    def show_design(self, design: Design) -> None:
        self.plan, self._kept = Plan(design), design.described_truly()
        self._history = History(self.plan)
        self.about.setText(self._kept.description)
        self._select(self.plan.treatments[0])
        self._build_side()

    def replace_design(self, design: Design) -> bool:
        if agreed := self.may_discard():
            self.show_design(design)
        return agreed

    def may_discard(self) -> bool:
        question = "The design has changes that are neither saved nor started."
        return not self.unsaved or dialogs.save_or_discard(self, question, self._saved)

    def open(self, source: str | Path) -> None:
        with self._notice.catching():
            self.replace_design(Design.load(source))

    def ask_to_open(self) -> None:
        if path := dialogs.ask_to_open(self, "Open a design", DESIGNS):
            self.open(path)

    def ask_to_save(self) -> None:
        with self._notice.catching():
            design = self.plan.design()
            if path := dialogs.ask_to_save(self, "Save the design", DESIGNS, f"{file_stem(design.title)}.toml"):
                design.save(path)
                self._kept = design
                self._notice.say(f"Saved {path}")

    def ask_to_start(self) -> None:
        with self._notice.catching():
            self.start_asked.emit(self.plan.design())

    def ask_for_tests(self) -> None:
        if TestsDialog(self, self.plan.tests, self.plan.test_tasks(), self.plan.set_tests).ask():
            self._refresh()

    def mark_started(self, design: Design) -> None:
        """A study holds its design, so those edits are safe."""
        with suppress(UserError):
            if design == self.plan.design():
                self._kept = design

    def revalidate(self) -> None:
        """Offer the kinds that a plug-in has just added, and fill in any that were missing."""
        for draft in self.plan.treatments:
            draft.settle()
        with suppress(UserError):
            self._kept = Design.from_toml(self._kept.to_toml())
        self.form.refresh()
        self._refresh()

    def shutdown(self) -> None:
        self.cost.jobs.shutdown()
        self.preview.shutdown()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The preview takes a quarter of the page, where that leaves room for the form."""
        line = self.fontMetrics().height()
        spare = self.width() - (SIDE_WIDTH + FORM_WIDTH) * line
        self.preview.setMaximumWidth(max(PREVIEW_WIDTH * line, min(spare, self.width() // 4)))
        self.preview.setVisible(spare >= PREVIEW_WIDTH * line)

    def _put_measure(self, name: str) -> None:
        editor = self.form.rows["objective"].editor
        assert isinstance(editor, FormulaEditor)
        self.form.ensureWidgetVisible(editor)
        if not editor.isModified():
            editor.end(False)
        editor.put_name(name)
        editor.setFocus()

    def _saved(self) -> bool:
        self.ask_to_save()
        return not self.unsaved

    def _travel(self, by: int) -> None:
        self.plan, edited = self._history.move(by)
        self._select(self.plan.treatments[edited])
        self._build_side()

    def _describe(self, checked: Checked) -> None:
        """An edited preset gives up its title and description."""
        design = checked.design
        for index, (draft, count) in enumerate(zip(self.plan.treatments, checked.variant_counts, strict=False)):
            self.list.item(index).setText(_listed(draft, count))
        self.about.setText(design.description)
        if design.title != (study := self.plan.study).settings.title and "title" not in study.typed:
            self.rows["title"].show_field(replace(self.rows["title"].field, value=design.title))

    def _build_side(self) -> None:
        self._side.setFixedWidth(SIDE_WIDTH * self.fontMetrics().height())
        for old in self.rows.values():
            old.hide()
            old.deleteLater()
        fields = [field for field in self.plan.study.fields() if field.path != "description"]
        self.rows = {field.path: ShortRow(self.plan.study, field) for field in fields}
        for line in self.rows.values():
            line.edited.connect(self._refresh)
            self._rows.addWidget(line)
        self._refresh()

    def _select(self, draft: TreatmentDraft) -> None:
        self.list.clear()
        self.list.addItems([""] * len(self.plan.treatments))
        self.list.setCurrentRow(self.plan.treatments.index(draft))
        self._refresh()

    def _show_treatment(self, index: int) -> None:
        if 0 <= index < self.list.count() == len(self.plan.treatments):
            self.form.show_draft(self.draft)
            self._name_treatment()

    def _name_treatment(self) -> None:
        title = CUSTOM if self.draft.sweeps else recognise(self.draft.settings)
        self.paper.offer({each: each for each in (*paper_treatments(), title)}, title)
        self.preview.show_treatment(self.draft.settings)

    def _pick(self, title: str) -> None:
        if title != CUSTOM:
            self._select(self.plan.exchange(self.draft, paper_treatments()[title]))

    def _remove(self) -> None:
        index = self.list.currentRow()
        del self.plan.treatments[index]
        self._select(self.plan.treatments[max(0, index - 1)])

    def _refresh(self) -> None:
        for field in self.plan.study.fields():
            if field.path in self.rows:
                self.rows[field.path].show_field(field)
        for index, draft in enumerate(self.plan.treatments):
            variants = prod(len(sweep.points) for sweep in draft.sweeps.values())
            item = self.list.item(index)
            item.setText(_listed(draft, variants))
            item.setToolTip(plain(next(iter(draft.errors.values()), draft.settings.name)))
            item.setForeground(QColor(theme.colours.bad if draft.errors else theme.colours.text))
        self.tests.setText(f"Further tests ({len(self.plan.tests)})…" if self.plan.tests else "Further tests…")
        box = self.focusWidget()
        self._history.note(
            self.plan, self.list.currentRow(), box if isinstance(box, QLineEdit) and box.isModified() else None
        )
        self.undo.setEnabled(self._history.can_undo)
        self.redo.setEnabled(self._history.can_redo)
        self.remove.setEnabled(len(self.plan.treatments) > 1)
        self._name_treatment()
        self.cost.show_plan(self.plan)


def _listed(draft: TreatmentDraft, variants: int) -> str:
    return draft.settings.name + (f"  × {variants:,}" if draft.sweeps else "")
