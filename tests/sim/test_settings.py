import pytest

from sim.errors import UserError
from sim.networks.shapes import Lstm, Network
from sim.parsing import parse
from sim.task import Task
from sim.tasks.quadruped.task import WallTask


def test_a_part_is_chosen_by_name_in_any_case():
    assert parse(Network, "LSTM") == parse(Network, {"kind": " Lstm"}) == Lstm()
    assert parse(Task, {"kind": "wall", "engine": "ODE", "gravity": 2}) == WallTask(engine="ode", gravity=2.0)


def test_a_part_has_the_title_that_it_declares():
    assert Lstm.title == "LSTM"


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"gravty": 1}, 'there is no setting "gravty". Did you mean "gravity"?'),
        ({"gravity": -1}, "gravity is -1, but must be at least 0 and at most 10 m/s²."),
        ({"gravity": True}, "gravity is true, but must be a number."),
        ({"gravity": float("nan")}, "gravity is nan, but must be a finite number."),
        ({"body": {"head_mass": 0}}, "body: head_mass is 0, but must be at least 0.05 and at most 20 kg."),
        ({"engine": "bullet"}, "engine is 'bullet', but must be 'fast' or 'ode'."),
    ],
)
def test_a_bad_setting_is_named_with_its_valid_range(values, message):
    with pytest.raises(UserError) as raised:
        parse(Task, {"kind": "wall", **values}, "my.toml")
    assert str(raised.value) == f"my.toml: {message}"


def test_a_changed_copy_is_validated():
    with pytest.raises(ValueError, match="steps is 0"):
        WallTask().replace(steps=0)
