import re
from contextlib import suppress

import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from evolution.files import MAX_DOCUMENT_BYTES
from evolution.runs.treatment import Treatment
from evolution.studies.design.design import Design, preset_names
from evolution.studies.design.setting_paths import plain, value_at, walk
from evolution.studies.design.sweeps import Range, Sweep
from sim.errors import UserError

CLEAN = """\
title = "Étude"
replicates = 3

[[treatments]]
name = "Lexicase é"
task = { kind = "wall", engine = "fast", friction = 5.0 }
algorithm = { kind = "ga", selection = { kind = "lexicase", fuzz = 1.1 } }

[[sweeps]]
setting = "cases.count"
values = [1, 5]
"""


def read(tmp_path, content):
    (path := tmp_path / "design.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return Design.load(path)


@pytest.mark.parametrize("name", preset_names())
def test_presets_survive_a_round_trip(name):
    design = Design.load(name)
    assert Design.from_toml(design.to_toml()) == design


@given(st.text(min_size=1, max_size=40), st.floats(1e-6, 1e-3), st.integers(0, 2**63 - 1))
def test_any_name_number_and_seed_survive_a_round_trip(name, cfm, seed):
    treatment = Treatment(name=name, task={"kind": "wall", "cfm": cfm})
    sweeps = [Sweep(setting="network.layers", values=[(4,), (8, 2)], treatment=name)]
    design = Design(title=name, seed=seed, treatments=[treatment], sweeps=sweeps)
    assert Design.from_toml(design.to_toml()) == design


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("5.0", "5"),
        CLEAN.replace("= 3", "= 3.0").replace("[1, 5]", "[1.0, 5.0]"),
        CLEAN.replace('"fast"', '"FAST"').replace('"lexicase"', '"Lexicase"'),
        CLEAN.replace('"cases.count"', '"count"'),
    ],
)
def test_toml_as_people_save_it_gives_the_same_study(tmp_path, saved):
    assert read(tmp_path, saved).variants() == read(tmp_path, CLEAN).variants()


def test_a_swept_choice_is_named_the_same_in_any_letter_case():
    variants = Design(
        sweeps=[Sweep(setting="engine", values=["ODE"]), Sweep(setting="network", values=["RNN"])]
    ).variants()
    assert [(each.treatment.name, each.swept) for each in variants] == [
        ("Treatment, engine ode, network rnn", {"task.engine": "ode", "network": "rnn"})
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "fuzz = 1.1",
            "fuzz = 0.9",
            'treatment "Lexicase é": algorithm.selection: fuzz is 0.9, but must be at least 1',
        ),
        ("friction", "fricton", 'Did you mean "friction"?'),
        ("replicates", "replicate", 'Did you mean "replicates"?'),
        ("[[treatments]]", "[[treatment]]", 'Did you mean "treatments"?'),
        ("[[treatments]]", "[treatments]", "Write [[treatments]]"),
        ("cases.count", "cases.cuont", 'Did you mean "cases.count"?'),
        ("[1, 5]", "[1, 0]", "count is 0, but must be at least 1"),
        ("[1, 5]", "[5, 5]", "2 treatments are named"),
        ("[1, 5]", "[]", "either values or a range"),
        ("values", 'treatment = "Lexicase"\nvalues', 'Did you mean "Lexicase é"?'),
        ("= 3", "= 15000", "30,000 runs, but the limit is 20,000"),
        ("values = [1, 5]", "range = { first = 1, last = 1e300 }", "more than 1,000 values"),
        ('kind = "ga"', 'kind = "ga", population = 1000000000', "population is 1000000000, but must be"),
        ("name =", "network = { layers = [100000] }\nname =", "256"),
        ("= 3", "= ", "not valid TOML"),
        (CLEAN, "", "has no treatment"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    with pytest.raises(UserError, match=re.escape(message)):
        read(tmp_path, CLEAN.replace(old, new))


@pytest.mark.parametrize(
    ("content", "message"),
    [(CLEAN.encode("utf-16"), "UTF-8"), (b" " * (MAX_DOCUMENT_BYTES + 1), "limit"), (b"a = " + b"[" * 9_999, "TOML")],
    ids=["utf-16", "large", "deep"],
)
def test_what_is_no_design_file_is_refused(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, content)


def test_too_many_combinations_are_refused_before_any_is_made():
    sweep = "[[sweeps]]\nsetting = '{}'\nrange = {{ first = 1, last = 1000 }}\n"
    with pytest.raises(UserError, match="1,000,000,000 treatments"):
        Design.from_toml("[[treatments]]\n" + "".join(map(sweep.format, ("steps", "walls", "generations"))))


def test_a_range_has_no_rounding_error():
    assert Range(first=1, last=1.3, step=0.1).values() == (1.0, 1.1, 1.2, 1.3)
    assert Range(first=1, last=6, step=2).values() == (1, 3, 5)


def test_sweeps_of_one_treatment_multiply():
    sweeps = [
        Sweep(setting="fuzz", values=[1, 1.5], treatment="A"),
        Sweep(setting="count", range=Range(first=1, last=2), treatment="A"),
    ]
    lexicase = Treatment(name="A", algorithm={"selection": "lexicase"})
    design = Design(treatments=[lexicase, Treatment(name="B")], sweeps=sweeps, replicates=3)
    treatments = [variant.treatment for variant in design.variants()]
    assert [(t.name, t.algorithm.selection.fuzz, t.cases.count) for t in treatments[:4]] == [
        ("A, fuzz 1, count 1", 1, 1),
        ("A, fuzz 1, count 2", 1, 2),
        ("A, fuzz 1.5, count 1", 1.5, 1),
        ("A, fuzz 1.5, count 2", 1.5, 2),
    ]
    assert (treatments[4].name, design.run_count) == ("B", 15)


def test_sweeping_the_algorithm_brings_a_network_that_suits_it():
    variants = Design(sweeps=[Sweep(setting="algorithm", values=["ga", "neat"])]).variants()
    assert [variant.treatment.network.kind for variant in variants] == ["feedforward", "graph"]


def test_a_change_reaches_each_treatment_that_has_the_setting_and_ends_its_sweep():
    baselines = Design.load("wall-baselines")
    changed = baselines.changed({"fuzz": 1.3, "seed": 9})
    assert [getattr(t.algorithm.selection, "fuzz", None) for t in changed.treatments] == [None] * 4 + [1.3]
    assert changed.seed == 9
    swept = Design.from_toml(CLEAN)
    assert [variant.treatment.cases.count for variant in swept.changed({"count": 3}).variants()] == [3]
    assert swept.changed({"fuzz": 1.3}).sweeps == swept.sweeps


def test_a_change_may_name_a_setting_that_another_brings():
    (treatment,) = Design().changed({"sigma": 0.25, "algorithm": "es"}).treatments
    assert (treatment.algorithm.kind, treatment.algorithm.sigma) == ("es", 0.25)


def test_a_budget_in_generations_replaces_one_in_episodes():
    treatments = Design.load("lander-paper").changed({"generations": 7}).treatments
    assert {(treatment.total_generations, treatment.episodes) for treatment in treatments} == {(7, 0)}
    (variant,) = Design(sweeps=[Sweep(setting="episodes", values=[500, 900])]).changed({"generations": 7}).variants()
    assert variant.treatment.total_generations == 7


WHOLE = plain(Design.from_toml(CLEAN))
SCALARS = st.one_of(st.booleans(), st.integers(), st.floats(), st.text(max_size=5), st.dates())
JUNK = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["kind", "x"]), inner)
)
PLACES = [
    *((None, key) for key in WHOLE),
    *((part, path) for part in ("treatments", "sweeps") for path, _ in walk(WHOLE[part][0])),
    ("sweeps", "range"),
]


@settings(max_examples=100)
@given(st.sampled_from(PLACES), JUNK)
def test_any_value_in_any_place_gives_a_design_or_a_clear_error(place, junk):
    table, (part, path) = plain(WHOLE), place
    parent, _, key = path.rpartition(".")
    holder = table[part][0] if part else table
    (value_at(holder, parent) if parent else holder)[key] = junk
    try:
        design = Design.from_toml(tomli_w.dumps(table), "d.toml")
    except UserError as error:
        message = str(error)
    else:
        assert Design.from_toml(design.to_toml()) == design
        return
    assert message.startswith("d.toml")


@settings(max_examples=100)
@given(st.sampled_from([path for part, path in PLACES if part == "treatments"]), JUNK)
def test_any_value_swept_or_set_gives_a_design_or_a_clear_error(path, junk):
    with suppress(UserError):
        assert Design.from_table(WHOLE | {"sweeps": [{"setting": path, "values": [junk]}]}, "d").treatment_count == 1
    with suppress(UserError):
        assert Design.from_toml(CLEAN).changed({path: junk}).variants()


def test_a_kind_that_lacks_a_swept_setting_runs_once():
    sweeps = [{"setting": "selection", "values": ["tournament", "lexicase"]}, {"setting": "fuzz", "values": [1, 1.5]}]
    design = Design.from_table({"treatments": [{"name": "GA"}], "sweeps": sweeps}, "design")
    assert [variant.treatment.name for variant in design.variants()] == [
        *("GA, selection tournament", "GA, selection lexicase, fuzz 1", "GA, selection lexicase, fuzz 1.5")
    ]
    assert design.run_count == 3
    with pytest.raises(UserError, match='no setting "fuzz"'):
        Design.from_table({"treatments": [{}], "sweeps": [sweeps[0] | {"values": ["tournament"]}, sweeps[1]]}, "design")
