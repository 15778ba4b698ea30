"""What a hidden layer held over time. For an LSTM, that is its gates and cell state."""

import numpy as np

from app.kit.theme import theme
from app.kit.widgets import column, row
from app.replay.figures import Table
from app.replay.inspection import Episode, Inspection
from app.replay.panel import Panel, offer
from app.replay.plots import Key, TimePlot, signed_colours
from evolution.analysis.wiring import hidden_count, hidden_layers
from sim.controllers.controller import Controller

GATES = ("input gate", "forget gate", "output gate")
MAPS = (*GATES, "cell")
ALL = "All neurons"
TYPICAL = 98  # the percentile of the values' sizes that gets the strongest colour


class ActivityPanel(Panel):
    title = "Activity"

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.layer = self.chooser("Layer", "The hidden layer that is shown")
        self.neuron = self.chooser("Neuron", "The whole layer as a map, or one neuron as curves")
        self.key = Key()
        self.plots = [TimePlot(inspection.clock) for _ in MAPS]
        for plot in self.plots[1:]:
            plot.setXLink(self.plots[0])
        self._used: list[TimePlot] = []
        plots = row(*((plot, 1) for plot in self.plots), gap=0)
        self.setLayout(column(row(self.layer, self.neuron, (self.key, 1)), (plots, 1), margin=4, gap=2))

    def applies(self, controller: Controller) -> bool:
        return hidden_count(controller) > 0

    def clear(self) -> None:
        for plot in self.plots:
            plot.clear()

    def draw(self, episode: Episode) -> None:
        layers = hidden_layers(episode.controller)
        offer(self.layer, [f"Layer {number}" for number in range(1, len(layers) + 1)])
        index, sizes = self.layer.currentIndex(), [layer["output"].stop - layer["output"].start for layer in layers]
        neurons = range(sum(sizes[:index]), sum(sizes[: index + 1]))
        offer(self.neuron, [ALL, *(f"Neuron {neuron}" for neuron in neurons)])
        activity = np.nan_to_num(episode.replay.activity, posinf=0, neginf=0)
        parts = {name: activity[:, columns] for name, columns in layers[index].items()}
        names = MAPS if "cell" in parts else ("output",)
        self._used = self.plots[: len(names)]
        for plot in self.plots:
            plot.setVisible(plot in self._used)
        unit = self.neuron.currentIndex() - 1
        for name, plot in zip(names, self._used, strict=True):
            seconds, values = plot.begin(len(activity), episode.controller.task.time_step), parts[name]
            title = "Cell state" if name == "cell" else name.capitalize()
            plot.invertY(unit < 0)
            plot.showGrid(x=False, y=unit >= 0)
            if unit < 0:
                scale = 1 if name in GATES else np.percentile(np.abs(values), TYPICAL) or 1
                span = "0 to 1" if name in GATES else f"±{scale:.3g}"
                plot.set_names(f"{title}, {span}", "Time (s)", "Neuron" if plot is self.plots[0] else "")
                plot.image(signed_colours(values / scale), neurons.start)
                plot.setYRange(neurons.start - 0.5, neurons.stop - 0.5, padding=0)
                ticks = neurons[:: -(-len(neurons) // 5)]
                plot.getAxis("left").setTicks([[(neuron, str(neuron)) for neuron in ticks]])
            else:
                plot.set_names(title, "Time (s)")
                plot.line(seconds, values[:, unit], theme.series(1))
                plot.getAxis("left").setTicks(None)
                plot.setYRange(0, 1) if name in GATES else plot.enableAutoRange(axis="y")
        opened = ", or open" if "cell" in parts else ""
        self.key.show_colours([("negative", theme.series(0)), (f"positive{opened}", theme.series(1))] * (unit < 0))

    def table(self) -> Table:
        """The whole layer, with a row for each step."""
        assert self.inspection.episode
        episode, layers = self.inspection.episode, hidden_layers(self.inspection.episode.controller)
        first = sum(layer["output"].stop - layer["output"].start for layer in layers[: self.layer.currentIndex()])
        columns = {
            f"neuron_{neuron}_{part.replace(' ', '_')}": values.tolist()
            for part, where in layers[self.layer.currentIndex()].items()
            for neuron, values in enumerate(episode.replay.activity[:, where].T, first)
        }
        return ("step", *columns), zip(range(len(episode.replay.activity)), *columns.values(), strict=True)

    def show_step(self, step: int) -> None:
        for plot in self._used:
            plot.show_step(step)
