from dataclasses import replace

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPoint, Qt

from app.kit.theme import theme
from app.replay.panel import Panel
from evolution.analysis.colours import SUCCESS
from sim.cases import Change
from sim.controllers.controller import Controller
from sim.networks.graph import Graph
from sim.networks.shapes import GraphNetwork, Linear, Lstm, Rnn
from sim.tasks.lander.task import LanderTask


def pilot_with(network, scale=1):
    if isinstance(network, GraphNetwork):
        genome = Graph(inputs=6, biases=(0.1,) * 5, links=((1, 10, 1.0), (10, 10, 0.2), (10, 8, 1.0), (3, 6, -1.0)))
    else:
        genome = scale * np.random.default_rng(0).uniform(-1, 1, network.genes(6, 4)).astype(np.float32)
    return Controller(network.kind, LanderTask(), network, genome)


def curves(plot):
    return [item.getData()[1] for item in plot.plotItem.items if isinstance(item, pg.PlotCurveItem)]


def tab_titles(page):
    return [page.tabs.tabText(i) for i in range(page.tabs.count()) if page.tabs.isTabVisible(i)]


def test_each_controller_gets_the_tabs_that_suit_it(inspecting, walker):
    assert tab_titles(inspecting(walker)) == [
        "Network",
        "Activity",
        "Joints",
        "Gait",
        "Measures",
        "Robustness",
        "Recovery",
    ]
    assert tab_titles(inspecting(pilot_with(Linear()))) == [
        "Network",
        "This flight",
        "Many starts",
        "Measures",
        "Robustness",
        "Recovery",
    ]


def test_hidden_tabs_do_nothing(opening, drawn, walker, monkeypatch):
    panel, busy = opening(walker, "Joints"), set()
    for each in panel.window().findChildren(Panel):
        for method in ("draw", "show_step"):
            monkeypatch.setattr(each, method, lambda _, title=each.title: busy.add(title))
    panel.inspection.set_knobs({"friction": 1})
    drawn(panel).inspection.clock.seek(30)
    theme.changed.emit()
    assert busy == {"Joints"}


@pytest.mark.parametrize("network", [Linear(), Rnn(activation="tanh"), Lstm(), GraphNetwork()], ids=lambda n: n.kind)
def test_the_network_follows_the_clock(opening, pixels, network):
    panel = opening(pilot_with(network), "Network")
    before = pixels(panel.diagram)
    panel.inspection.clock.seek(40)
    frame = panel.inspection.replay.frames[40]
    assert panel.diagram.values[:6].tolist() == frame["sensors"].tolist()
    assert panel.diagram.values[-4:].tolist() == frame["outputs"].tolist()
    assert pixels.changed(before, weights := pixels(panel.diagram)) > 0
    assert panel.gate.isVisible() == (network.kind == "lstm")
    panel.links.setCurrentText("Live signals")
    assert pixels.changed(weights, pixels(panel.diagram)) > 0.001


def test_clicking_a_node_kills_it_and_clicking_again_revives_it(qtbot, opening, drawn, walker):
    panel = opening(walker, "Network")
    inspection, diagram, whole = panel.inspection, panel.diagram, panel.inspection.replay

    def click(node):
        qtbot.mouseClick(diagram, Qt.MouseButton.LeftButton, pos=QPoint(*diagram.places[node].astype(int).tolist()))
        drawn(panel)

    click(16 + 5)
    click(2)
    click(30)  # an output
    assert set(inspection.changes) == {Change(knob="dead_neuron", value=5), Change(knob="dead_sensor", value=2)}
    assert diagram.dead == {21, 2}
    assert not inspection.replay.activity[:, 5].any()
    click(21)
    click(2)
    assert (diagram.dead, inspection.replay.fitness) == (set(), whole.fitness)


def test_an_lstms_gates_and_cell_are_shown_over_time(opening, pixels):
    panel = opening(pilot_with(Lstm()), "Activity")
    assert all(pixels.count(plot, theme.series(1), 60) > 200 for plot in panel.plots[:3])
    panel.layer.setCurrentText("Layer 2")
    panel.neuron.setCurrentText("Neuron 23")
    parts = panel.inspection.replay.activity[:, 6 * 20 :].reshape(-1, 6, 25)[:, :, 3]
    assert [curves(plot)[0].tolist() for plot in panel.plots] == parts[:, [0, 1, 3, 4]].T.tolist()


def test_a_single_neuron_is_drawn(opening, pixels):
    panel = opening(pilot_with(GraphNetwork()), "Activity")
    assert [plot.isVisible() for plot in panel.plots] == [True, False, False, False]
    assert pixels.count(panel.plots[0], theme.series(1), 60) > 5000


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_every_tab_draws_a_network_that_overflows(opening):
    pilot = pilot_with(Rnn(activation="relu"), scale=1000)
    for title in ("Network", "Activity", "This flight", "Many starts"):
        panel = opening(pilot, title)
        panel.inspection.clock.seek(10_000)
        panel.grab()
        assert pilot.task.outcomes[panel.inspection.replay.outcome].name == "diverged"


def test_joints_show_the_chosen_leg_and_seek_on_a_click(opening, click_at, walker):
    panel = opening(walker, "Joints")
    frames = panel.inspection.replay.frames
    panel.leg.setCurrentText("Rear left")
    for plot, joint in zip(panel.plots[:3], (4, 5, 10), strict=True):
        assert np.array_equal(curves(plot), [frames["targets"][:, joint], frames["angles"][:, joint]])
    panel.quantity.setCurrentText("Torque")
    assert np.array_equal(curves(panel.plots[2]), [frames["torques"][:, 10]])
    click_at(panel.plots[1], 3, 0)
    assert panel.inspection.clock.step == pytest.approx(150, abs=3)
    assert panel.plots[0].playhead.value() == pytest.approx(3, abs=0.06)
    panel.inspection.clock.seek(600)
    assert panel.plots[2].viewRange()[0] == pytest.approx([12, 17], abs=0.2)


def test_the_gait_diagram_marks_the_present_contacts(opening, pixels, walker):
    panel = opening(walker, "Gait")
    assert all(pixels.count(panel.diagram, theme.series(leg)) > 300 for leg in range(4))
    assert len(panel.touches.data) == 0  # it starts in the air
    panel.inspection.clock.seek(step := int(panel.gait.steps[100]))
    assert panel.touches.getData()[0].tolist() == panel.gait.points[panel.gait.steps == step, 0].tolist()


def test_a_flight_is_shown_with_its_ghost(opening, drawn, pilot):
    panel = opening(pilot, "This flight")
    panel.inspection.set_knobs({"thruster_main": 0.7})
    ghost, disturbed = curves(drawn(panel).plots[1])[:2]
    assert disturbed[-1] == panel.inspection.replay.extras["stage_1"] != ghost[-1]
    assert ghost[-1] == panel.inspection.ghost.extras["stage_1"]


def test_a_long_title_leaves_a_plots_data_in_view(opening, pilot):
    plot = opening(pilot, "This flight").timeline
    plot.set_names("A title that is far wider than the plot beneath it")
    plot.grab()
    assert plot.getViewBox().sceneBoundingRect().right() <= plot.width()


def test_many_starts_follow_a_fault_and_replay_on_a_click(opening, drawn, click_at, pixels, pilot):
    panel = opening(replace(pilot, task=pilot.task.replace(steps=400)), "Many starts")
    assert len(curves(panel.paths)) == 21  # and the pad
    assert pixels.count(panel.paths, SUCCESS, 110) > 300
    panel.inspection.set_knobs({"thruster_left": 0.35})
    weak, intact = drawn(panel).behaviours
    assert weak.action_shares[1] > 1.3 * intact.action_shares[1]
    furthest = min(weak.flights[1:], key=lambda flight: flight.path[60, 0])
    click_at(panel.paths, *furthest.path[60])
    assert drawn(panel).inspection.replay.fitness == furthest.fitness
