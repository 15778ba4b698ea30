"""What the window knows of a task. A task that has a view of its own gives it a `VIEW` in a package of `app.tasks`."""

from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from app.replay.picture_scene import PictureScene
from app.replay.scene import Scene
from sim.task import Task
from sim.terrain.task import TerrainTask

PACKAGE = "app.tasks"


@dataclass(frozen=True)
class Cockpit:
    """How a person takes the controller's place."""

    knob: str  # it overrides the controller's action
    idle: int  # its value while no key is held
    keys: dict[int, int]  # actions, by Qt.Key
    help: str


@dataclass(frozen=True)
class TaskView:
    task: type[Task] = Task
    scene: type[Scene] = PictureScene
    sliders: tuple[str, ...] = ("sensor_noise",)  # the knobs that the preview offers
    faults: dict[str, tuple[str, float]] = field(default_factory=dict)  # one-click changes: knob and value, by title
    cockpit: Cockpit | None = None
    panels: tuple[str, ...] = ()  # "module:class" of its own tabs in Inspect, which load only with that page
    builder: str = ""  # "module:class" of the Build page, which one task supplies


@cache
def task_views() -> list[TaskView]:
    packages = iter_modules(import_module(PACKAGE).__path__)
    return [import_module(f"{PACKAGE}.{package.name}.view").VIEW for package in packages]


def view_of(task: Task) -> TaskView:
    """If the task has an obstacle, its height is the first slider."""
    view = next((view for view in task_views() if isinstance(task, view.task)), TaskView())
    if isinstance(task, TerrainTask) and task.obstacle != "none" and "wall_height" not in view.sliders:
        return replace(view, sliders=("wall_height", *view.sliders[:1]))
    return view
