"""Formulas, judged by Python's own arithmetic."""

import math
from time import process_time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evolution.formulas import Formula, FormulaError

NAMES = ("fitness", "energy", "final_x")
VALUES = {"fitness": np.array([-0.5, 2.0]), "energy": np.array([40.0, 3.0]), "final_x": np.array([1.25, -1.0])}

arithmetic = st.recursive(
    st.sampled_from(NAMES) | st.floats(0.1, 9).map(repr),
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from(["+", " - ", "*", " < "]), inner).map(lambda parts: f"({''.join(parts)})"),
        st.tuples(inner, st.sampled_from(["+", "-", " * "]), inner).map("".join),
        st.tuples(st.sampled_from(["min", "max"]), inner, inner).map(lambda parts: "{}({}, {})".format(*parts)),
        inner.map("-tanh({})".format),
        inner.map("{}/(1 + abs(energy))**2".format),
    ),
    max_leaves=8,
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(arithmetic)
def test_a_formula_has_pythons_value_in_every_episode(text):
    expected = [eval(text, {"tanh": math.tanh}, {k: float(v[i]) for k, v in VALUES.items()}) for i in range(2)]
    np.testing.assert_allclose(np.broadcast_to(Formula(text, NAMES)(VALUES), 2), expected, rtol=1e-9, atol=1e-12)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.text(max_size=30) | st.lists(st.sampled_from([*NAMES, *"()[]{}*^+-,.:=<@é 19e\n", "if", "min"])).map("".join))
def test_any_text_is_arithmetic_or_is_refused_with_its_place(text):
    try:
        formula = Formula(text, NAMES)
    except FormulaError as error:
        first, end = error.span
    else:
        first, end = 0, 1
        assert np.asarray(formula(VALUES)).dtype == float
    assert 0 <= first < end <= len(text) + 1


@pytest.mark.parametrize("text", ["Fitness − 2×ENERGY^2", " fitness-2*energy**2\n", "fitness\u00a0– 2·(energy)^2"])
def test_it_may_be_typed_as_people_write_it(text):
    formula = Formula(text, NAMES)
    assert (formula(VALUES).tolist(), formula.names) == ([-3200.5, -16], ["fitness", "energy"])


@pytest.mark.parametrize(
    ("text", "marked", "words"),
    [
        ("fitness^2 - enrgy", "enrgy", 'Did you mean "energy"'),
        ("é + 1", "é", "no measure"),
        ("fitness - 0,05 * energy", "0,05", "decimals with a point"),
        ("fitness - 1,5 * energy", "1,5", "decimals with a point"),
        ("min(energy, 2,5)", "2,5", "one number or two"),
        ("fitness, energy", "fitness, energy", "semicolon"),
        ("2 * (fitness", "(", "never closed"),
        ("fitness -", "-", "ends too soon"),
        ("sqr(energy)", "sqr", "no function"),
        ("1 + min(energy)", "min", "at least 2 values"),
        ("fitness # - energy", "#", "no meaning"),
        ("1 + (2 if energy else 3)", "2 if energy else 3", "where("),
    ],
)
def test_a_mistake_is_pointed_at(text, marked, words):
    with pytest.raises(FormulaError) as caught:
        Formula(text, NAMES)
    assert text[slice(*caught.value.span)] == marked
    assert words in str(caught.value)


@pytest.mark.parametrize(
    "text",
    ["__import__(os)", "energy.__class__", "energy.tofile(1)", "(lambda: 1)()", "[1 for x in energy]", "energy[0]",
     "(x := 1)", "abs(energy, out=energy)", "abs(*energy)", "abs", "1 << 99999999", "f'{energy}'", "-" * 500 + "1",
     "(" * 290 + "1" + ")" * 290],
)  # fmt: skip
def test_nothing_but_arithmetic_gets_through(text):
    with pytest.raises(FormulaError):
        Formula(text, NAMES)


def test_no_power_can_hang_it():
    began = process_time()
    assert Formula("9**9**9**9**9 + " + "9" * 400, NAMES)(VALUES) == math.inf
    assert process_time() - began < 5
