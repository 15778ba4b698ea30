import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evolution.algorithms.starts.saved import SavedStart
from evolution.runs.advance import Until, advance, branch
from evolution.runs.latest import current_best, latest_population
from evolution.runs.treatment import Treatment
from evolution.studies.design.changing import with_kind
from evolution.studies.design.design import Design
from examples.fly_exported_pilot import ACTIVATIONS, layer
from sim.cases import Case
from sim.controllers.controller import Controller
from sim.networks.shapes import Linear

BOTH = {"mirrored": True, "standardised": True}
NETWORKS = [
    {"kind": "linear"},
    {"kind": "feedforward", "layers": [4, 6], "bias": True},
    {"kind": "rnn", "layers": [6, 4]},
    {"kind": "lstm", "layers": [4, 2], "activation": "tanh"},
]
# Written out by hand, as a check on the tasks' own tables: each place's twin, counted from 1, with its sign.
JOINTS = [-7, 8, -5, 6, -3, 4, -1, 2, 12, 11, 10, 9]
IMAGES = {
    "wall": ([-1, -2, 3, -4, *(joint + 4 * np.sign(joint) for joint in JOINTS)], JOINTS),
    "lander": ([-1, 2, -3, 4, -5, -6], [1, 4, 3, 2]),
}


def reflected(values, image):
    return values[..., np.abs(image) - 1] * np.sign(image)


def random_weights(treatment, seed=0):
    code = treatment.code()
    genes = np.random.default_rng(seed).normal(0, 0.3, (1, len(code.free))).astype(np.float32)
    return genes, code.weights(genes)


def answers(treatment, weights, readings):
    """By the example's NumPy layers, which share no code with the encoding."""
    network, sizes = treatment.network, (treatment.shape.inputs, treatment.shape.outputs)
    for each, block in zip(network.stack(*sizes), network.split(weights[0], *sizes), strict=True):
        kind = network.kind if each.recurrent else "linear"
        step = layer(kind, block.reshape(len(block), -1), each.inputs, each.units, ACTIVATIONS[each.activation])
        readings = np.array([step(reading).copy() for reading in readings])
    return readings


@pytest.mark.parametrize("task", IMAGES)
@pytest.mark.parametrize("network", NETWORKS)
def test_a_mirrored_network_answers_a_mirror_image_with_a_mirror_image(task, network):
    treatment = Treatment(task=task, network=network, encoding=BOTH)
    (sensors, actuators), (_, weights) = IMAGES[task], random_weights(treatment)
    readings = np.random.default_rng(1).normal(size=(5, len(sensors)))
    direct = answers(treatment, weights, readings)
    assert answers(treatment, weights, reflected(readings, sensors)) == pytest.approx(
        reflected(direct, actuators), abs=1e-5
    )
    assert direct != pytest.approx(reflected(direct, actuators), abs=1e-3)


def test_the_walkers_mirror_is_the_bodys_own():
    """With the clock unheard, a mirrored walker that turns left is the image of one that turns right."""
    treatment = Treatment(task={"kind": "wall", "steps": 15}, network="linear", encoding=BOTH)
    _, weights = random_weights(treatment)
    Linear().split(weights[0], 16, 12)[0][:2] = 0
    left, right = (treatment.task.replay(Linear(), weights[0], Case.of(bearing=b)).frames[-1] for b in (1, -1))
    assert left["angles"] == pytest.approx(reflected(right["angles"], JOINTS), abs=2e-3)
    assert left["angles"] != pytest.approx(right["angles"], abs=2e-2)


@pytest.mark.parametrize("network", NETWORKS)
def test_standardised_genes_are_the_weights_of_standardised_sensors(network):
    treatment = Treatment(network=network, encoding={"standardised": True})
    genes, weights = random_weights(treatment)
    centres, spreads = np.transpose(treatment.task.sensor_scales)
    readings = np.random.default_rng(1).normal(size=(5, 16))
    expected = answers(treatment, genes, (readings - centres) / spreads)
    assert answers(treatment, weights, readings) == pytest.approx(expected, abs=1e-4)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.sampled_from(list(IMAGES)), st.sampled_from(NETWORKS), st.booleans(), st.booleans(), st.integers(0, 99))
def test_weights_give_their_genes_back(task, network, mirrored, standardised, seed):
    treatment = Treatment(task=task, network=network, encoding={"mirrored": mirrored, "standardised": standardised})
    genes, weights = random_weights(treatment, seed)
    assert treatment.code().genes(weights) == pytest.approx(genes, abs=1e-5)


def test_an_encoded_run_resumes_exactly_and_can_be_started_from():
    task = {"kind": "wall", "steps": 20, "validation_starts": 2}
    treatment = Treatment(task=task, network=NETWORKS[2], encoding=BOTH, algorithm="adam-es", generations=4)
    half = advance(treatment, 1, 1, None, Until(2))
    checkpoint, records, _ = advance(treatment, 1, 1, half.checkpoint)
    assert half.records + records == advance(treatment, 1, 1).records
    best = current_best(treatment, checkpoint)
    again = treatment.replace(start=SavedStart.of(best), algorithm="ga", generations=1)
    first = latest_population(again, advance(again, 1, 1).checkpoint).controllers[0]
    assert first.genome == pytest.approx(best.genome, abs=1e-5)
    with pytest.raises(Exception, match="change their encoding"):
        branch(treatment, treatment.replace(encoding={"mirrored": True}), checkpoint)


def test_choosing_neat_drops_the_encoding_with_the_network():
    design = Design.load("wall-ace")
    for treatment in (
        design.changed({"algorithm": "neat"}).treatments[0],
        with_kind(design.treatments[0], "algorithm", "neat"),
    ):
        assert (treatment.network.kind, treatment.encoding) == ("graph", Treatment().encoding)


def test_what_cannot_be_encoded_is_refused():
    lopsided = Controller("Lopsided", Treatment().task, Linear(), np.arange(204, dtype=np.float32))
    for settings_, reason in (
        ({"algorithm": "neat"}, "a graph's encoding"),
        ({"network": {"layers": [5], "bias": True}}, "even size"),
        ({}, "Turn bias on"),
        ({"start": SavedStart.of(lopsided)}, "not the same on both sides"),
    ):
        with pytest.raises(ValueError, match=reason):
            Treatment(encoding=BOTH, **settings_)
