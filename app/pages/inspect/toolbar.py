"""The Inspect page's top line: whose replay it is, on which engine, and the menus."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QWidget

from app.kit.theme import theme
from app.kit.widgets import Line, button, label, menu_text, named, row
from app.pages.inspect.file_actions import ReplayFiles
from app.replay.manual_control import ManualControl
from app.replay.task_views import view_of
from evolution.studies.evaluation import champion_names, load_controllers


class Toolbar(QWidget):
    def __init__(self, files: ReplayFiles, flight: ManualControl) -> None:
        super().__init__()
        self.inspection = inspection = files.inspection
        self.title = Line("title")
        self.engine = named(QComboBox(), "Engine", "The engine that simulates the replay")
        self.engine.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.fly = button(
            "Fly it yourself",
            lambda: flight.stop() if flight.cockpit else flight.start(),
            tip="Take the controls, against this controller's ghost",
        )
        self.commands: dict[str, QAction] = {}
        self.open = self._menu_button(
            "Open",
            "open",
            {
                "Open a controller…": lambda: files.open_controller(inspection.show_controller),
                "Open a perturbation…": files.open_perturbation,
            },
        )
        self.compare = self._menu_button(
            "Compare",
            "copy",
            {
                "With the other engine": inspection.compare_engines,
                "With a controller file…": lambda: files.open_controller(inspection.compare),
                "With whatever I open next": lambda: inspection.compare(inspection.controller),
                "Stop comparing": lambda: inspection.compare(None),
            },
        )
        self.save = self._menu_button(
            "Save",
            "save",
            {
                "Picture…": files.save_picture,
                "MP4 video…": partial(files.save_video, ".mp4"),
                "GIF animation…": partial(files.save_video, ".gif"),
                "Traces as CSV…": files.save_traces,
                "Perturbation…": files.save_perturbation,
                "Controller…": files.save_controller,
            },
        )
        self.champions = QMenu("With a champion", self)
        self.compare.menu().insertMenu(self.commands["With a controller file…"], self.champions)
        menus = self.compare, self.open, self.save
        self.setLayout(row((self.title, 1), self.fly, label("Engine", "muted"), self.engine, *menus))

        self.engine.textActivated.connect(inspection.set_engine)
        flight.flying_changed.connect(lambda flying: self.fly.setText("Stop flying" if flying else "Fly it yourself"))
        inspection.controller_changed.connect(self._show_controller)
        inspection.rival_changed.connect(self._enable)
        inspection.replayed.connect(self._enable)
        self.champions.aboutToShow.connect(self._offer_champions)

    def _menu_button(self, title: str, icon: str, commands: dict[str, Callable[[], object]]) -> QPushButton:
        made = QPushButton(title)
        theme.set_icon(made, icon)
        menu = QMenu(made)
        for text, act in commands.items():
            self.commands[text] = menu.addAction(text, act)
        made.setMenu(menu)
        return made

    def _show_controller(self) -> None:
        controller = self.inspection.controller
        assert controller
        task = controller.task
        self.title.setText(f"{controller.name} · {controller.network.title}")
        self.engine.clear()
        self.engine.addItems(list(task.engines))
        self.engine.setCurrentText(task.engine)
        self.commands["With the other engine"].setEnabled(len(task.engines) > 1)
        self.fly.setVisible(view_of(task).cockpit is not None)

    def _offer_champions(self) -> None:
        assert self.inspection.controller
        self.champions.clear()
        for name in champion_names():
            if (champion := load_controllers(name)[0]).task.label == self.inspection.controller.task.label:
                self.champions.addAction(menu_text(name), partial(self.inspection.compare, champion))
        if self.champions.isEmpty():
            self.champions.addAction("None ships for this task").setEnabled(False)

    def _enable(self) -> None:
        self.save.setEnabled(self.inspection.episode is not None)
        self.commands["Stop comparing"].setEnabled(self.inspection.rival is not None)
