"""Which tabs there are under the inspector's view."""

from pkgutil import resolve_name

from app.pages.inspect.panels.activity import ActivityPanel
from app.pages.inspect.panels.measures import MeasuresPanel
from app.pages.inspect.panels.network import NetworkPanel
from app.pages.inspect.panels.recovery import RecoveryPanel
from app.pages.inspect.panels.robustness import RobustnessPanel
from app.replay.inspection import Inspection
from app.replay.panel import Panel
from app.replay.task_views import task_views


def make_panels(inspection: Inspection) -> list[Panel]:
    """Every tab for every task. Each says whether it `applies` to a controller."""
    own = (resolve_name(name) for view in task_views() for name in view.panels)
    return [
        kind(inspection) for kind in (NetworkPanel, ActivityPanel, *own, MeasuresPanel, RobustnessPanel, RecoveryPanel)
    ]
