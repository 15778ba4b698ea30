"""The tabs under the inspector's view."""

from app.inspect.panels.activity import ActivityPanel
from app.inspect.panels.flights import FlightsPanel
from app.inspect.panels.gait import GaitPanel
from app.inspect.panels.joints import JointsPanel
from app.inspect.panels.motion import MotionPanel
from app.inspect.panels.network import NetworkPanel
from app.inspect.panels.panel import Panel
from app.inspect.panels.robustness import RobustnessPanel
from app.inspect.session import Inspection


def make_panels(inspection: Inspection) -> list[Panel]:
    """Every tab for every task. Each says whether it `applies` to a controller."""
    kinds = NetworkPanel, ActivityPanel, JointsPanel, GaitPanel, MotionPanel, FlightsPanel, RobustnessPanel
    return [kind(inspection) for kind in kinds]
