"""Opens whatever file the window is given, copies and exports its study, and loads plug-ins."""

from functools import partial
from pathlib import Path

from app.kit import dialogs, preferences
from app.kit.picking import pick_controller
from app.shell.paged_window import PagedWindow
from evolution.plugins import load_plugin
from evolution.studies.copying import save_copy
from evolution.studies.design.design import Design, is_design
from evolution.studies.export import export_study
from evolution.studies.store.database import is_study
from evolution.studies.study import Study
from sim.controllers.controller import Controller
from sim.controllers.files import read_controllers
from sim.errors import UserError

STUDIES = "Studies (*.study)"
EVERYTHING = "Studies, designs, controllers and robots (*.study *.toml *.json *.txt *.xml *.mjcf *.urdf)"
ROBOTS = (".xml", ".mjcf", ".urdf")


class FileActions:
    def __init__(self, window: PagedWindow) -> None:
        self._window = window

    def ask_to_open(self) -> None:
        if path := dialogs.ask_to_open(self._window, "Open", EVERYTHING):
            self.open(path)

    def open(self, path: Path, page: str = "watch") -> None:
        """A study opens on `page`, a design in Design, a controller in Inspect, and a robot in Build."""
        if path.suffix.lower() in ROBOTS:
            self._window.show_page("build")
            self._window.build.open(path)
            return

        def read(_: object) -> Study | Design | list[Controller]:
            suffix = path.suffix.lower()
            if suffix == ".py":
                raise UserError(f"{path.name} is a program. If you trust it, use File > Load plug-in.")
            if suffix == ".study" or is_study(path):
                return Study(path.absolute())
            return Design.load(path) if is_design(path) else read_controllers(path)

        self._window.notice.work(f"Opening {path.name}", read, partial(self._show, path, page))

    def _show(self, path: Path, page: str, content: Study | Design | list[Controller]) -> None:
        window = self._window
        if isinstance(content, Study):
            if window.hosting and window.study and window.study.path.resolve() == path.resolve():
                window.show_page(page)
            elif window.may_leave_study():
                window.show_study(content, page)
        elif isinstance(content, Design):
            self.edit(content)
        else:
            if controller := pick_controller(window, path.name, content):
                window.show_controller(controller)
        preferences.add_recent(path)

    def edit(self, design: Design) -> None:
        if self._window.design.replace_design(design):
            self._window.show_page("design")

    def edit_studys_design(self) -> None:
        assert self._window.study
        with self._window.notice.catching():
            self.edit(self._window.study.design)

    def ask_to_copy(self) -> None:
        study, notice = self._window.study, self._window.notice
        assert study
        if path := dialogs.ask_to_save(self._window, "Save a copy", STUDIES, f"{study.path.stem}-copy.study"):
            notice.work(
                f"Saving {path.name}",
                lambda workers: save_copy(study.path, path, overwrite=True, workers=workers),
                lambda copy: notice.say(f"Saved {copy.path}"),
            )

    def ask_to_export(self) -> None:
        study, notice = self._window.study, self._window.notice
        assert study
        if parent := dialogs.ask_for_folder(self._window, "Export into a new folder inside"):
            with notice.catching():
                folder = preferences.unused(parent, study.path.stem)
                notice.work(
                    "Exporting tables and champions",
                    lambda _: export_study(study, folder),
                    lambda _: notice.say(f"Exported to {folder}"),
                )

    def ask_for_plugin(self) -> None:
        if path := dialogs.ask_to_open(self._window, "Load a plug-in", "Python programs (*.py)"):
            self.load_plugin(path)

    def load_plugin(self, source: str | Path) -> None:
        window = self._window
        if window.hosting:
            window.notice.complain("Stop the study first, so that no run changes its code midway.")
            return
        question = f"{source} is a program, and can do anything that you can. Load it only if you trust it."
        if not dialogs.confirm(window, question, "Load it"):
            return
        with window.notice.catching():
            kinds = load_plugin(source)
            if "design" in window.pages:
                window.design.revalidate()
            if window.study:  # it has remembered which of its parts were not loaded
                window.show_study(Study(window.study.path), window.page)
            window.notice.say(f"Loaded {source}, which adds: {', '.join(kinds) or 'Gymnasium environments'}.")
