"""The questions that the window asks, and the dialog for errors that are not the user's."""

import platform
import traceback
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, qVersion
from PySide6.QtGui import QFontDatabase, QIcon
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QFileDialog, QMessageBox, QPlainTextEdit, QWidget
from shiboken6 import isValid

from app.kit import preferences
from app.kit.widgets import Item, button, column, configured, label, row, set_role
from evolution.studies.environment import machine
from sim.errors import UserError


def run(dialog: QDialog) -> bool:
    """Every question waits here."""
    accepted = dialog.exec() == QDialog.DialogCode.Accepted
    if isValid(dialog):  # its parent may have gone meanwhile. Were it freed before `exec` ends, that would say no.
        dialog.deleteLater()
    return accepted


def ask_to_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    dialog = QFileDialog(parent, title, str(preferences.last_folder()), f"{kinds};;All files (*)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _ask(dialog)


def ask_to_save(parent: QWidget, title: str, kinds: str, name: str) -> Path | None:
    """The dialog itself asks before it lets a file be replaced."""
    dialog = QFileDialog(parent, title, str(preferences.last_folder()), kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.selectFile(name)
    return _ask(dialog)


def ask_for_folder(parent: QWidget, title: str) -> Path | None:
    dialog = QFileDialog(parent, title, str(preferences.last_folder()))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return _ask(dialog)


def _ask(dialog: QFileDialog) -> Path | None:
    chosen: list[str] = []
    dialog.accepted.connect(lambda: chosen.extend(dialog.selectedFiles()))
    if not (run(dialog) and chosen):
        return None
    preferences.set_last_folder(Path(chosen[0]).parent)
    return Path(chosen[0])


def confirm(parent: QWidget, question: str, verb: str) -> bool:
    return Question(parent, "Evoyard", verb, lambda: None, label(question, wrap=True)).ask()


def save_or_discard(parent: QWidget, question: str, save: Callable[[], bool]) -> bool:
    """Whether to go on. `save` says if it did save."""
    dialog, wanted = Question(parent, "Evoyard", "Discard them", lambda: None, label(question, wrap=True)), []
    set_role(dialog.verb, "")
    saver = dialog.buttons.addButton("Save…", QDialogButtonBox.ButtonRole.ActionRole)
    set_role(saver, "primary")
    saver.setDefault(True)
    saver.clicked.connect(lambda: wanted.append(True))
    saver.clicked.connect(dialog.accept)
    return dialog.ask() and (not wanted or save())


class Question(QDialog):
    """Its button calls `check`. If that raises `UserError`, the dialog stays open and shows why."""

    def __init__(self, parent: QWidget, title: str, verb: str, check: Callable[[], object], *body: Item) -> None:
        super().__init__(parent)
        configured(self, windowTitle=title)
        self._check = check
        self.problem = label(role="error", wrap=True)
        self.buttons = buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.button(QDialogButtonBox.StandardButton.Cancel).setIcon(QIcon())
        self.verb = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        set_role(self.verb, "primary")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(*body, self.problem, buttons, margin=16))
        self.problem.hide()
        self.setMinimumWidth(28 * self.fontMetrics().height())

    def ask(self) -> bool:
        return run(self)

    def accept(self) -> None:
        try:
            self._check()
            super().accept()
        except UserError as error:
            self.problem.setText(str(error))
            self.problem.show()


def tell(parent: QWidget, title: str, text: str) -> None:
    box = configured(QMessageBox(parent), windowTitle=title, text=text, textFormat=Qt.TextFormat.PlainText)
    box.setIconPixmap(parent.windowIcon().pixmap(64))
    run(box)


def versions() -> str:
    return ", ".join(
        [*(f"{name} {version}" for name, version in machine().items()), f"Qt {qVersion()}", platform.platform()]
    )


class CrashDialog(QDialog):
    """It does not block, and later errors join the first, so that one which repeats cannot bury the window."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        configured(self, windowTitle="Unexpected error")
        self.details = configured(QPlainTextEdit(), readOnly=True, accessibleName="Details", maximumBlockCount=2_000)
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self._seen: set[str] = set()
        advice = "This is a fault in Evoyard or a plug-in. Every saved generation is safe, and you can carry on."
        self.copy = button("Copy details", lambda: QApplication.clipboard().setText(self.details.toPlainText()), "copy")
        buttons = row(self.copy, None, button("Close", self.close, role="primary"))
        heading = label("Something went wrong", "title")
        self.setLayout(column(heading, label(advice, wrap=True), self.details, buttons, margin=16))
        self.resize(760, 440)

    def report(self, error: BaseException) -> None:
        if (text := "".join(traceback.format_exception(error))) not in self._seen:
            self._seen.add(text)
            self.details.appendPlainText(text if len(self._seen) > 1 else f"{versions()}\n\n{text}")
            self.show()
