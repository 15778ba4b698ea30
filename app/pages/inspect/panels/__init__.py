"""The tabs under the inspector's view."""

from app.pages.inspect.panels.activity import ActivityPanel
from app.pages.inspect.panels.network import NetworkPanel
from app.pages.inspect.panels.robustness import RobustnessPanel
from app.replay.inspection import Inspection
from app.replay.panel import Panel
from app.tasks.lander.flights import FlightsPanel
from app.tasks.lander.motion import MotionPanel
from app.tasks.quadruped.gait import GaitPanel
from app.tasks.quadruped.joints import JointsPanel


def make_panels(inspection: Inspection) -> list[Panel]:
    """Every tab for every task. Each says whether it `applies` to a controller."""
    kinds = NetworkPanel, ActivityPanel, JointsPanel, GaitPanel, MotionPanel, FlightsPanel, RobustnessPanel
    return [kind(inspection) for kind in kinds]
