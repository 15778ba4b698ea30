"""The tabs under the inspector's view."""

from PySide6.QtWidgets import QWidget

from app.inspect.panels.activity import ActivityPanel
from app.inspect.panels.flights import FlightsPanel
from app.inspect.panels.gait import GaitPanel
from app.inspect.panels.joints import JointsPanel
from app.inspect.panels.motion import MotionPanel
from app.inspect.panels.network import NetworkPanel
from app.inspect.panels.robustness import RobustnessPanel
from app.inspect.session import Inspection


def make_panels(inspection: Inspection) -> list[tuple[str, QWidget]]:
    """Every tab for every task, with its title. Each says whether it `applies` to a controller."""
    kinds = NetworkPanel, ActivityPanel, JointsPanel, GaitPanel, MotionPanel, FlightsPanel, RobustnessPanel
    return [(kind.title, kind(inspection)) for kind in kinds]
