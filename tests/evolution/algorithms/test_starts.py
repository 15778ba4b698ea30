import numpy as np
import pytest

from evolution.algorithms.starts.saved import SavedStart
from evolution.runs.advance import Until, advance, branch
from evolution.runs.latest import current_best, latest_population
from evolution.runs.treatment import Treatment
from evolution.studies.design.design import Design
from sim.cases import Case
from sim.controllers.controller import Controller
from sim.controllers.files import controller_to_json
from sim.errors import UserError
from sim.networks.activity import layout
from sim.parsing import parse
from tests.evolution.toy import Toy

LSTM = {"kind": "lstm", "layers": [3, 2]}


def test_an_lstm_starts_with_its_gates_open_and_no_memory_but_its_output():
    treatment = Treatment(task="lander", start="rnn")
    genome = treatment.start.founders(treatment.shape, 1, np.random.default_rng(0))[0]
    activity = treatment.task.replay(treatment.network, genome, Case(seed=1)).activity[:-1]
    for parts in layout(treatment.network, genome, 6, 4):
        for gate, value in {"input gate": 0.9933, "forget gate": 0.0067, "output gate": 0.9933}.items():
            assert activity[:, parts[gate]] == pytest.approx(value, abs=1e-3)
        assert activity[:, parts["cell"]] == pytest.approx(activity[:, parts["candidate"]], abs=0.02)
        assert activity[:, parts["candidate"]].std() > 0.1


@pytest.mark.parametrize("algorithm", ["ga", "ssga", "es", "adam-es", "cma-es"])
def test_a_frozen_gate_never_moves_and_the_others_are_measured(algorithm):
    start = {"kind": "rnn", "freeze_forget": True}
    treatment = Treatment(task=Toy(), network=LSTM, algorithm=algorithm, start=start, generations=6)
    half = advance(treatment, 1, 1, None, Until(3))
    checkpoint, records, champions = advance(treatment, 1, 1, half.checkpoint)
    assert half.records + records == advance(treatment, 1, 1).records
    genomes = np.array([controller.genome for controller in latest_population(treatment, checkpoint).controllers])
    blocks = treatment.network.split(np.vstack([genomes, champions[-1].genome]), 3, 2)[:-1]
    assert all((block[:, :-1, 1] == 0).all() and (block[:, -1, 1] == -5).all() for block in blocks)
    assert records[-1]["forget_gate_moved"] == 0
    for block in blocks:
        block[:, -1, 0] -= 5
    moved = np.sqrt(np.mean(np.concatenate([block[:-1, :, 0].ravel() for block in blocks]) ** 2))
    assert records[-1]["input_gate_moved"] == pytest.approx(moved, rel=1e-4)
    assert moved > 0
    with pytest.raises(UserError, match="cannot freeze or free"):
        branch(treatment, treatment.replace(start="rnn"), checkpoint)


def saved(folder, name, value, **settings):
    treatment = Treatment(**settings)
    genome = np.full(treatment.shape.genes, value, np.float32)
    controller = Controller(name, treatment.task, treatment.network, genome)
    (folder / f"{name}.json").write_text(controller_to_json(controller))
    return str(folder / f"{name}.json")


def test_a_design_keeps_its_own_copy_of_the_controller_beside_it(tmp_path):
    saved(tmp_path, "old", 0.25, network="linear")
    (tmp_path / "design.toml").write_text('[[treatments]]\nstart = { kind = "controller", file = "old.json" }')
    text = Design.load(tmp_path / "design.toml").to_toml()
    (tmp_path / "old.json").unlink()
    treatment = Design.from_toml(text).treatments[0]
    assert treatment.network.kind == "linear"
    founders = treatment.start.founders(treatment.shape, 50, np.random.default_rng(0))
    assert (founders[0] == 0.25).all()
    assert (founders[1:].mean(), founders[1:].std()) == pytest.approx((0.25, 0.05), abs=0.003)
    other = treatment.start.replace(file=saved(tmp_path, "new", 2, network="linear"))
    assert (other.founders(treatment.shape, 1, np.random.default_rng(0)) == 2).all()


@pytest.mark.parametrize("algorithm", ["ga", "es", "neat"])
def test_a_run_starts_as_well_as_the_controller_it_is_given(algorithm):
    first = Treatment(task={"kind": "lander", "steps": 60}, algorithm=algorithm, generations=2)
    best = current_best(first, advance(first, 1, 1).checkpoint)
    second = first.replace(start=SavedStart.of(best), generations=1)
    latest = latest_population(second, advance(second, 2, 1).checkpoint)
    assert (
        latest.fitness[0] == first.task.at_stage(1).evaluate(best.network, [best.genome], latest.cases).fitness
    ).all()


def test_a_controller_that_does_not_fit_is_refused(tmp_path):
    start = {"kind": "controller", "file": saved(tmp_path, "walker", 0)}
    for settings, message in [
        ({"start": start, "network": "rnn"}, "needs its own network.*feedforward"),
        ({"start": start, "task": "lander"}, "other sensors or motors"),
        ({"start": start | {"file": str(tmp_path / "gone.json")}}, "gone.json cannot be read"),
        ({"start": start | {"copy_of": start["file"], "content": "{"}}, "not valid JSON"),
    ]:
        with pytest.raises(UserError, match=message):
            parse(Treatment, settings)
    with pytest.raises(UserError, match="names none"):
        advance(Treatment(start="controller"), 1, 1)
