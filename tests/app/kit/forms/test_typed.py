import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from app.kit.forms.draft import TreatmentDraft
from app.kit.forms.typed import from_text, to_text
from evolution.runs.treatment import Treatment
from sim.errors import UserError

FIELDS = {field.path: field for field in TreatmentDraft(Treatment()).fields()}


@given(st.floats(1e-6, 1e-3))
def test_a_number_survives_being_shown_and_typed(value):
    assert from_text(FIELDS["task.cfm"], to_text(value)) == value


@pytest.mark.parametrize(
    ("path", "text", "value"),
    [
        ("generations", " 5,000 ", 5000),
        ("generations", "1e3", 1000),
        ("task.gravity", "5", 5.0),
        ("task.gravity", "1,5", 1.5),
        ("algorithm.selection.fuzz", "1,125", 1.125),
        ("generations", "5.000", 5000),
        ("target_fitness", "", None),
        ("target_fitness", "−0,25", -0.25),
        ("network.layers", "20, 25", [20, 25]),
        ("name", "007", "007"),
    ],
)
def test_values_are_read_as_people_type_them(path, text, value):
    assert from_text(FIELDS[path], text) == value


@pytest.mark.parametrize("text", ["1,5,5", "", "nan", "inf", "true", "11", "fast"])
def test_a_bad_number_names_the_field_and_its_range(text):
    with pytest.raises(UserError, match=r"Gravity is .*, but must be a number, at least 0 and at most 10 m/s²"):
        from_text(FIELDS["task.gravity"], text)


@pytest.mark.parametrize(
    ("path", "text", "points"),
    [
        ("algorithm.selection.fuzz", "1 to 1.3 step 0.1", (1, 1.1, 1.2, 1.3)),
        ("algorithm.selection.fuzz", "1,1.05,1.5", (1, 1.05, 1.5)),
        ("task.gravity", "0,0.5,1", (0, 0.5, 1)),
        ("cases.count", "1 to 3", (1, 2, 3)),
        ("network.layers", "[8], [20, 25]", ([8], [20, 25])),
        ("network.layers", "8, 16", ([8], [16])),
        ("network.activation", "Tanh, relu", ("tanh", "relu")),
        ("generations", "1,000", None),
        ("task.gravity", "1,5", None),
        ("task.gravity", "0,5 to 1,5 step 0,5", (0.5, 1, 1.5)),
        ("generations", "1,500, 2,500", (1500, 2500)),
        ("algorithm.selection.fuzz", "1,1; 1,2", (1.1, 1.2)),
        ("algorithm.selection.fuzz", "0.9, 1.1", None),
        ("cases.count", "1 to 3 step 0", None),
    ],
)
def test_a_sweep_is_a_list_or_a_range_and_never_a_guess(path, text, points):
    draft = TreatmentDraft(Treatment())
    draft.set_swept(FIELDS[path], True)
    draft.type(FIELDS[path], text)
    assert (None if draft.errors else draft.sweeps[path].points) == points


@settings(max_examples=15, phases=[Phase.generate])
@given(st.data())
def test_any_edits_leave_a_valid_treatment_or_a_reason_and_can_be_undone(data):
    draft = TreatmentDraft(Treatment())
    for _ in range(8):
        field = data.draw(st.sampled_from(draft.fields()))
        if field.choices and not field.is_list:
            draft.choose(field, data.draw(st.sampled_from(list(field.choices))))
        elif not field.choices and field.type is not bool:
            draft.type(field, data.draw(st.sampled_from(["0", "1", "3", "4999", "1e400", "[", "-", "9" * 5000])))
        assert set(draft.errors) <= {field.path for field in draft.fields()}
    for _ in range(20):
        if changed := [field for field in draft.fields() if field.value != field.default or field.path in draft.errors]:
            draft.reset(changed[0])
    assert (draft.errors, draft.settings) == ({}, Treatment(task=draft.settings.task.kind))
