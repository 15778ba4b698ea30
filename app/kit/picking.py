"""The dialog that picks one of several controllers."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QListWidget, QTabWidget, QWidget

from app.kit.dialogs import Question
from app.kit.widgets import configured, label
from sim.controllers.controller import Controller
from sim.errors import UserError

Shelf = dict[str, Callable[[], Controller | None]]  # by what a list calls each


def pick_controller(parent: QWidget, title: str, controllers: list[Controller]) -> Controller | None:
    """One of a file's controllers. It asks only if there are several."""
    shelf: Shelf = {each.name: partial(controllers.__getitem__, i) for i, each in enumerate(controllers)}
    return controllers[0] if len(controllers) == 1 else ask_for_controller(parent, title, {"Population": shelf})


def ask_for_controller(parent: QWidget, title: str, choices: dict[str, Shelf]) -> Controller | None:
    tabs, picked = QTabWidget(), list[Controller | None]()

    def pick() -> None:
        listing = tabs.currentWidget()
        if not isinstance(listing, QListWidget) or not listing.count():
            raise UserError("This run has not finished a generation yet.")
        picked.append(list(choices.values())[tabs.currentIndex()][listing.currentItem().text()]())

    question = Question(parent, "Open a controller", "Inspect", pick, label(title, "heading", wrap=True), (tabs, 1))
    for name, shelf in choices.items():
        tabs.addTab(listing := configured(QListWidget(), uniformItemSizes=True, accessibleName=name), name)
        listing.addItems(list(shelf))
        listing.setCurrentRow(0)
        listing.itemDoubleClicked.connect(question.accept)
    question.resize(40 * parent.fontMetrics().height(), 28 * parent.fontMetrics().height())
    return picked[0] if question.ask() else None
