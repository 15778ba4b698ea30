"""Changing one setting keeps every other that still applies, and keeps names and descriptions true."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evolution import api
from evolution.api import Design, Sweep, Treatment, UserError
from evolution.studies.branching import proposed_branch
from evolution.studies.design.changing import changed, with_kind
from evolution.studies.design.setting_paths import differences, plain
from tests.evolution import tiny

WARM = Treatment(start={"kind": "controller", "file": "wall-ace", "noise": 0.01}, generations=2)
LAYERED = ["ga", "ssga", "es", "adam-es", "cma-es"]


@pytest.mark.parametrize("kind", LAYERED)
def test_another_algorithm_keeps_the_start_however_it_is_chosen(kind):
    swept = Design(treatments=[WARM], sweeps=[Sweep(setting="algorithm", values=[kind])]).variants()[0].treatment
    for new in (swept, changed(WARM, {"algorithm": kind}), with_kind(WARM, "algorithm", kind)):
        assert (new.algorithm.kind, new.start, new.network) == (kind, WARM.start, WARM.network)


def test_a_start_that_cannot_be_kept_is_an_error_and_not_a_random_start():
    for change in ({"algorithm": "neat"}, {"network": "lstm"}):
        with pytest.raises(UserError, match="wall-ace needs its own network"):
            changed(WARM, change)
        assert changed(WARM, change | {"start": "random"}).start.kind == "random"


@given(st.sampled_from(LAYERED), st.sampled_from(["feedforward", "rnn", "lstm"]), st.sampled_from(["held", "spread"]))
def test_settings_that_the_new_kinds_share_are_kept(algorithm, network, cases):
    old = Treatment(
        algorithm={"population": 12},
        network={"layers": [4, 6]},
        cases={"count": 3, "jitter": True},
        start={"spread": 0.3},
        encoding={"mirrored": True},
    )
    new = changed(old, {"algorithm": algorithm, "network": network, "cases": cases})
    assert (new.algorithm.population, new.network.layers, new.cases.count, new.cases.jitter) == (12, (4, 6), 3, True)
    assert (new.start, new.encoding) == (old.start, old.encoding)


def test_a_kept_setting_that_does_not_fit_is_an_error_unless_it_is_changed_too():
    odd = Treatment(algorithm={"population": 11})
    with pytest.raises(UserError, match="must be even"):
        changed(odd, {"algorithm": "adam-es"})
    assert changed(odd, {"algorithm": "adam-es", "population": 12}).algorithm.population == 12
    assert with_kind(odd, "algorithm", "adam-es").algorithm.population == 64


def test_a_table_changes_only_what_it_names():
    old = Treatment(task={"body": {"spring": 0.7}}, algorithm={"selection": {"pool": 9}})
    new = changed(old, {"algorithm": {"selection": {"fuzz": 1.2}}, "body": {"damper": 0.1}, "target_fitness": -0.1})
    assert set(differences(plain(old), plain(new))) == {
        "algorithm.selection.fuzz",
        "task.body.damper",
        "target_fitness",
    }


def test_in_a_form_what_was_not_touched_follows_a_new_task():
    assert with_kind(Treatment(), "task", "lander") == Treatment(task="lander")
    own = with_kind(Treatment(algorithm="cma-es", generations=70, task={"steps": 99}), "task", "lander")
    assert (own.algorithm.kind, own.generations, own.task.steps, own.network.kind) == ("cma-es", 70, 99, "lstm")


def test_names_stay_true():
    lexicase = Design.load("wall-lexicase")
    swept = lexicase.replace(sweeps=[Sweep(setting="fuzz", values=[1.1, 1.5])])
    assert [each.treatment.name for each in swept.variants()] == ["Lexicase 5E, fuzz 1.1", "Lexicase 5E, fuzz 1.5"]
    assert lexicase.changed({"fuzz": 1.5, "count": 2}).treatments[0].name == "Lexicase 1.5F 2E"
    assert lexicase.changed({"selection": "tournament"}).treatments[0].name == "Tournament 5E"
    assert Design.load("lander-es-lstm").changed({"network": "rnn"}).treatments[0].name == "ES RNN"


def test_an_edited_preset_gives_up_its_description():
    preset = Design.load("wall-lexicase")
    assert preset.changed({"generations": 3, "seed": 9}).description == preset.description
    typed = Design.from_toml(preset.to_toml().replace("fuzz = 1.1", "fuzz = 1.5")).described_truly()
    for edited in (preset.changed({"fuzz": 1.5}), typed):
        assert (edited.title, "1.1" in edited.description) == ("Adapted from wall-lexicase", False)


def test_a_branch_goes_twice_as_far_by_default_and_keeps_its_start(tmp_path):
    study = api.run(tiny.design(tiny.treatment(start={"spread": 0.2})), tmp_path / "s.study")
    assert (new := proposed_branch(study, study.runs())).generations == 12
    branch = api.branch(study, changes={"algorithm": "cma-es"}).runs()[-1]
    assert (branch.treatment, branch.generations) == (new.name, 12)
    assert (study.treatment(new.name).start.spread, study.treatment(new.name).algorithm.population) == (0.2, 8)


def test_a_change_may_name_a_setting_that_another_brings():
    assert changed(Treatment(task="robot"), {"legs": 4, "model": "hexapod"}).task.body.legs == 4
