import pytest

from evolution.studies.perturbations import read_case, save_case
from sim.cases import Case, Change
from sim.errors import UserError


@pytest.mark.parametrize("name", ["case.json", "case.toml"])
@pytest.mark.parametrize("case", [Case(), Case.of(7, wind=0.1).changed(Change(knob="gravity", value=5e-5, step=40))])
def test_a_case_reads_back_the_same(tmp_path, name, case):
    save_case(case, tmp_path / name)
    assert read_case(tmp_path / name) == case
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_misspelt_key_is_named(tmp_path):
    (path := tmp_path / "case.toml").write_text('changes = [{ knob = "wind", valeu = 1 }]')
    with pytest.raises(UserError, match='Did you mean "value"'):
        read_case(path)
