"""The controller's network, live. Clicking a sensor or a neuron kills it."""

import numpy as np

from app.kit.theme import theme
from app.kit.widgets import column, label, panel, row
from app.pages.inspect.panels.diagram import Diagram
from app.replay.figures import Table
from app.replay.inspection import Episode, Inspection
from app.replay.panel import Panel
from app.replay.plots import Key
from evolution.analysis.wiring import node_values, wiring
from sim.controllers.controller import Controller
from sim.networks.activity import LSTM_PARTS

GATES = LSTM_PARTS[:4]
SIDE_WIDTH = 23  # characters


class NetworkPanel(Panel):
    title = "Network"

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.diagram = Diagram()
        self.links = self.chooser(
            "Links", "A link's signal is its weight times its source's present value", ["Weights", "Live signals"]
        )
        self.gate = self.chooser("Gate", "Whose weights are drawn", [gate.capitalize() for gate in GATES])
        self.key = Key()
        self.hint = label(role="hint", wrap=True)
        self.hint.setMinimumHeight(1)
        side = panel(column(self.links, self.gate, self.key, self.hint, None, gap=4))
        side.setFixedWidth(SIDE_WIDTH * self.fontMetrics().horizontalAdvance("0"))
        self.setLayout(row((self.diagram, 1), side, margin=4))
        self._wired: tuple[Controller, int, bool, object] | None = None
        self._values: np.ndarray = np.zeros((0, 0))  # (frames, nodes)
        self._dead: np.ndarray = np.zeros((0, 2))  # each frame's dead sensor and neuron, as nodes; -1 is none
        self.diagram.clicked.connect(self._toggle)

    def clear(self) -> None:
        if not self.inspection.episode:
            self._wired = None
            self.diagram.show_wiring(None)

    def draw(self, episode: Episode) -> None:
        controller, knobs = episode.controller, episode.replay.frames["knobs"]
        wired = controller, self.gate.currentIndex(), self.links.currentIndex() > 0, (theme.dark, theme.large)
        if wired != self._wired:  # a slider's replays leave the weights as they were
            self._wired, links = wired, wiring(controller)
            self.gate.setVisible(gated := links.weights.shape[1] > 1)
            self.diagram.show_wiring(links, wired[1] * gated, live=wired[2])
        assert self.diagram.wiring
        self._values, hidden = node_values(controller, episode.replay), self.diagram.wiring.hidden
        self.diagram.scale = np.percentile(np.abs(self._values), 98, axis=0).clip(min=1e-6)
        neuron = knobs["dead_neuron"]
        neuron = np.where((neuron >= 0) & (neuron < len(hidden)), neuron + hidden.start, -1)
        self._dead = np.column_stack((knobs["dead_sensor"], neuron)).astype(int)
        self.key.show_colours([("negative", theme.series(0)), ("positive", theme.series(1))])
        self.hint.setText("Point at a node to see all of its links. Click a sensor or a neuron to kill or revive it.")

    def table(self) -> Table:
        """Every link, and not only those that are drawn."""
        links = self.diagram.wiring
        assert links
        weights = [gate.replace(" ", "_") for gate in GATES] if links.weights.shape[1] > 1 else ["weight"]
        ends = ([links.name(node) for node in nodes.tolist()] for nodes in (links.sources, links.targets))
        return ("source", "target", *weights), zip(*ends, *links.weights.T.tolist(), strict=True)

    def show_step(self, step: int) -> None:
        self.diagram.show_values(self._values[step], {node for node in self._dead[step].tolist() if node >= 0})

    def _toggle(self, node: int) -> None:
        assert self.diagram.wiring
        hidden = self.diagram.wiring.hidden
        if node < hidden.stop:
            knob, value = ("dead_neuron", node - hidden.start) if node in hidden else ("dead_sensor", node)
            made = [change for change in self.inspection.changes if change.knob == knob and change.value == value]
            self.inspection.remove(*made) if made else self.inspection.set_knobs({knob: value})
