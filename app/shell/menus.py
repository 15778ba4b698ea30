"""The menu bar and its shortcuts. A command that has a button does just what the button does."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QAction, QActionGroup, QDesktopServices
from PySide6.QtWidgets import QAbstractButton, QMenu

from app.kit import dialogs, preferences
from app.kit.shortcut import make_shortcut
from app.kit.theme import theme
from app.kit.widgets import menu_text
from app.shell.file_actions import FileActions
from app.shell.paged_window import PAGES, PagedWindow
from evolution.papers import CREDIT
from evolution.plugins import installed_plugins
from evolution.studies.design.design import Design
from sim.workers import allowed_cores

ABOUT = f"A workbench for evolving robot controllers.\n\n{CREDIT}"
FEW_CORES = 8  # every count up to this is offered, and then its multiples
REPLAY_KEYS = "In Inspect, Space plays or pauses, and the arrow keys step."
STUDY_COMMANDS = {  # by the name of the Watch page's button
    "pause": ("&Pause", "Ctrl+P"),
    "stop": ("S&top", "Ctrl+."),
    "extend": ("&Extend…", ""),
    "branch": ("&Branch the chosen runs…", ""),
    "pick": ("Open a run's &controller…", ""),
}


class Menus:
    def __init__(self, window: PagedWindow, files: FileActions) -> None:
        self._window, self._files = window, files
        self.commands: dict[str, QAction] = {}
        file, study, view, help = map(window.menuBar().addMenu, ("&File", "&Study", "&View", "&Help"))

        self._add(file, "new", "&New design", lambda: files.edit(Design()), "Ctrl+N")
        self._add(file, "open", "&Open…", files.ask_to_open, "Ctrl+O")
        self.recent = file.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        file.addSeparator()
        self._add(file, "save", "&Save the design…", lambda: window.design.ask_to_save(), "Ctrl+S")
        self._add(file, "copy", "Save a &copy of the study…", files.ask_to_copy, "Ctrl+Shift+S")
        self._add(file, "export", "&Export the study…", files.ask_to_export, "Ctrl+E")
        self._add(file, "folder", "Show the study's &folder", self._show_folder)
        file.addSeparator()
        self._add(file, "plugin", "&Load plug-in…", files.ask_for_plugin)
        self._installed = file.addMenu("Load &installed plug-in")
        self._installed.aboutToShow.connect(self._list_installed)
        file.addSeparator()
        self._add(file, "shortcut", "Add a &desktop shortcut", self._add_shortcut)
        self._add(file, "quit", "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

        self._add(study, "start", "&Start or resume", lambda: self._button("start").click(), "Ctrl+R")
        for name, (text, shortcut) in STUDY_COMMANDS.items():
            self._add(study, name, text, lambda name=name: self._button(name).click(), shortcut)  # type: ignore[misc]
        self._add(study, "redesign", "Edit its &design as a new study", files.edit_studys_design)
        study.addSeparator()
        self.cores = study.addMenu("Cores to &use")
        self._core_choices = QActionGroup(self.cores)
        self.cores.aboutToShow.connect(self._list_cores)

        for name, (shortcut, _) in PAGES.items():
            self._add(view, name, f"&{name.capitalize()}", partial(window.show_page, name), shortcut)
        view.addSeparator()
        for name, text, shortcut in (("dark", "Dar&k theme", "Ctrl+D"), ("large", "&Large type", "Ctrl+L")):
            toggle = self._add(view, name, text, partial(self._toggle, name), shortcut)
            toggle.setCheckable(True)
            toggle.setChecked(getattr(theme, name))
        self._add(view, "full", "&Full screen", self._toggle_full_screen, "F11")

        self._add(help, "keys", "&Keyboard shortcuts", self._show_keys, "F1")
        self._add(help, "about", "&About Evoyard", self._show_about).setMenuRole(QAction.MenuRole.AboutRole)

    def enable(self) -> None:
        has_study = self._window.study is not None
        for name in ("copy", "export", "folder", "redesign"):
            self.commands[name].setEnabled(has_study)
        for name in ("start", *STUDY_COMMANDS):
            designing = name == "start" and self._window.page == "design"
            self.commands[name].setEnabled(designing or (has_study and self._button(name).isEnabled()))

    def _add(self, menu: QMenu, name: str, text: str, act: Callable[[], object], shortcut: str = "") -> QAction:
        self.commands[name] = action = menu.addAction(text)
        action.setShortcut(shortcut)
        action.triggered.connect(lambda: act())
        return action

    def _button(self, name: str) -> QAbstractButton:
        window = self._window
        return window.design.start if name == "start" and window.page == "design" else getattr(window.watch, name)

    def _list_recent(self) -> None:
        files = {str(path): partial(self._files.open, path) for path in preferences.recent_files()}
        _fill(self.recent, files, "Nothing has been opened yet")

    def _list_installed(self) -> None:
        plugins = {name: partial(self._files.load_plugin, name) for name in installed_plugins()}
        _fill(self._installed, plugins, "None is installed")

    def _list_cores(self) -> None:
        self.cores.clear()
        most = allowed_cores()
        for count in (0, *(count for count in range(1, most) if count <= FEW_CORES or not count % FEW_CORES)):
            choice = self.cores.addAction(str(count or f"All ({most})"), partial(self._use_cores, count))
            choice.setCheckable(True)
            choice.setActionGroup(self._core_choices)
            choice.setChecked(count in (0, preferences.cores()))

    def _use_cores(self, count: int) -> None:
        preferences.set_cores(count)
        if self._window.hosting:
            self._window.notice.say("That takes effect once the study is stopped and resumed.")

    def _add_shortcut(self) -> None:
        with self._window.notice.catching():
            self._window.notice.say(f"Made {make_shortcut()}")

    def _show_folder(self) -> None:
        assert self._window.study
        QDesktopServices.openUrl(QUrl.fromLocalFile(self._window.study.path.parent))

    def _toggle(self, name: str) -> None:
        preferences.store().setValue(name, self.commands[name].isChecked())
        theme.apply(self.commands["dark"].isChecked(), self.commands["large"].isChecked())

    def _toggle_full_screen(self) -> None:
        self._window.setWindowState(self._window.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _show_keys(self) -> None:
        keyed = [action for action in self.commands.values() if not action.shortcut().isEmpty()]
        lines = [f"{action.iconText().rstrip('…')}: {action.shortcut().toString()}" for action in keyed]
        dialogs.tell(self._window, "Keyboard shortcuts", "\n".join([*lines, "", REPLAY_KEYS]))

    def _show_about(self) -> None:
        dialogs.tell(self._window, "About Evoyard", f"{ABOUT}\n\n{dialogs.versions()}")


def _fill(menu: QMenu, commands: dict[str, partial[None]], if_empty: str) -> None:
    menu.clear()
    for text, act in commands.items():
        menu.addAction(menu_text(text), act)
    if not commands:
        menu.addAction(if_empty).setEnabled(False)
